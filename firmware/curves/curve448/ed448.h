/* What the files of Ed448 share. L is the order of the base point B. A scalar takes 56 bytes. */
#ifndef CB_ED448_H
#define CB_ED448_H

#include "fp448.h"

#include "edwards.h"
#include "flash.h"

/* The length of a secret key, an encoded point or an encoded scalar. */
#define ED448_BYTES EDDSA_BYTES
/* The length of a hash, and the limbs of a buffer that holds one. */
#define ED448_HASH_BYTES (2 * ED448_BYTES)
#define ED448_WIDE_LIMBS CB_LIMBS(ED448_HASH_BYTES)

/* In flash, from the generator tables.ed448_constants. */
extern const uint8_t cb_ed448_order[FIELD_BYTES] CB_ALIGNED;
/* 2^448 mod L. */
extern const uint8_t cb_ed448_order_fold[32] CB_ALIGNED;
/* x, y and (1 + y) / (1 - y). */
extern const uint8_t cb_ed448_base[3][FIELD_BYTES] CB_ALIGNED;

CB_INLINE void ed448_clamp(uint8_t *scalar) {
    scalar[0] &= 0x100 - (1 << CLEARED_BITS);
    scalar[FIELD_BYTES - 1] |= 0x80;
}

/* Reduces a number below 2^912 modulo L, in place. */
cb_stack_mark cb_ed448_scalar_reduce(cb_limb wide[ED448_WIDE_LIMBS]);
/* wide = (wide + a b) mod L, where wide starts below 2^448. */
cb_stack_mark cb_ed448_scalar_mul_add(cb_limb wide[ED448_WIDE_LIMBS], const cb_limb *a,
                                      const cb_limb *b);
/* For a public k below L, finds r and t below 2^223 with t > 0, and r = t k modulo L if it returns
   0, or r = -t k if it returns 1. Both take a whole scalar's room. */
cb_limb cb_ed448_scalar_split(cb_limb *r, cb_limb *t, const cb_limb *k);

/* Gives x then y, or returns 0 if the public bytes aren't the one encoding of a point. */
int cb_ed448_decode_point(uint8_t *coordinates, const uint8_t *encoded);
/* p = [scalar]B, with a = 1. */
cb_stack_mark cb_ed448_base_mul(point *p, const uint8_t *scalar);
/* Whether [4s]B = [4]R + [4k]A, for public scalars below L and points given as x then y. */
int cb_ed448_equation_holds(const cb_limb *s, const cb_limb *k, const uint8_t *r, const uint8_t *a);

/* The arguments of RFC 8032's dom4. */
typedef struct {
    uint8_t prehashed;
    uint8_t context_length;
    const uint8_t *context;
} ed448_domain;

/* wide = SHAKE256(dom4 || first || second || message) mod L. `first` and `second` take ED448_BYTES
   each, and `second` may be null. */
cb_stack_mark cb_ed448_hash_to_scalar(cb_limb wide[ED448_WIDE_LIMBS], const ed448_domain *domain,
                                      const uint8_t *first, const uint8_t *second,
                                      const uint8_t *message, size_t length);

#endif
