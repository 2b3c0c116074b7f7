/* Points of Edwards curves, in the extended coordinates of Hisil, Wong, Carter and Dawson (2008).

   Additions are cheapest with a = -1, on a "twisted" curve. Ted37919 and Ed25519 have that form.
   The curves with a = 1 and d = 1 - c, for the ladder's constant c, reach the one with a = -1 and
   d = -c by a 4-isogeny (Hamburg, "Twisting Edwards curves with isogenies", 2014). Its image has
   prime order, so no formula here meets an exception. */
#ifndef CB_EDWARDS_H
#define CB_EDWARDS_H

#include "field.h"

/* (x / z, y / z). The fourth coordinate is t = e * h, which only an addition multiplies out. */
typedef struct {
    fe x, y, z, e, h;
} point;

/* A twisted point ready to be added: y - x, y + x, 2 d t and 2 z. */
typedef struct {
    fe minus, plus, t, z;
} addend;

/* The same, scaled so that the last is 1. */
typedef struct {
    fe minus, plus, t;
} affine_addend;

#define point_set_identity FIELD(point_set_identity)
#define point_set_affine FIELD(point_set_affine)
#define point_cswap FIELD(point_cswap)
#define point_to_affine FIELD(point_to_affine)

void point_set_identity(point *p);
/* Takes x then y, which may be those of p. */
void point_set_affine(point *p, const uint8_t *coordinates);
void point_cswap(point *p, point *q, unsigned swap);
/* Gives the canonical x and y, which may be p->x and p->y, and destroys p. */
void point_to_affine(uint8_t *x, uint8_t *y, point *p);

#define twisted_point_double FIELD(twisted_point_double)
#define twisted_point_add FIELD(twisted_point_add)
#define twisted_comb_add FIELD(twisted_comb_add)
#define twisted_prepare FIELD(twisted_prepare)
#define twisted_mul FIELD(twisted_mul)
#define twisted_comb FIELD(twisted_comb)

/* Assembly may replace these three, and then counts as a kernel for fe_kernel_stack. */
void twisted_point_double(point *p);
/* Adds an affine_addend, or an addend by whose z the caller has multiplied p->z. To subtract it,
   exchange `minus` and `plus` and pass 1. */
void twisted_point_add(point *p, const uint8_t *minus, const uint8_t *plus, const uint8_t *t,
                       unsigned negate);
/* p = p + q, or -(p + q) if negate is 1. */
void twisted_comb_add(point *p, const affine_addend *q, unsigned negate);

void twisted_prepare(addend *q, const point *p);

CB_INLINE void twisted_add_prepared(point *p, const addend *q) {
    fe_mul(p->z, p->z, q->z);
    twisted_point_add(p, q->minus, q->plus, q->t, 0);
}

/* Multiplies p by the scalar's bits from `bottom` up. */
cb_stack_mark twisted_mul(point *p, const uint8_t *scalar, unsigned bottom);
/* p = [scalar] of the base point of the curve's table. */
cb_stack_mark twisted_comb(point *p, const uint8_t *scalar);

/* On the curve itself, whichever its a. The addition is complete, and q is not p. */
#define edwards_point_double FIELD(edwards_point_double)
#define edwards_point_add FIELD(edwards_point_add)
#define edwards_add_low_bits FIELD(edwards_add_low_bits)
#define edwards_mul FIELD(edwards_mul)

void edwards_point_double(point *p);
void edwards_point_add(point *p, const point *q);
/* Adds the multiple of (x, y) that so many of the scalar's lowest bits give. */
cb_stack_mark edwards_add_low_bits(point *p, const uint8_t *scalar, cb_count bits,
                                   const uint8_t *coordinates);
/* p = [scalar] of (x, y). */
cb_stack_mark edwards_mul(point *p, const uint8_t *scalar, const uint8_t *coordinates);

/* The isogeny from a = 1, and its dual. Applying both multiplies a point by 4. */
#define edwards_to_twisted FIELD(edwards_to_twisted)
#define edwards_from_twisted FIELD(edwards_from_twisted)

void edwards_to_twisted(point *p);
void edwards_from_twisted(point *p);

/* r = a * (c - 1). r is not a. */
CB_INLINE void fe_mul_c_less_one(uint8_t *r, const uint8_t *a) {
    fe_mulc(r, a);
    fe_sub(r, r, a);
}

#include "edwards_formulas.h"

#endif
