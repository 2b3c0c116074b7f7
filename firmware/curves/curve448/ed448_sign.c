/* Key generation and signing, as in sections 5.2.5 and 5.2.6 of RFC 8032. */
#include "cb_curves.h"
#include "cb_shake256.h"
#include "ed448.h"
#include "keccak.h"

/* The way back from the twisted curve multiplies by 4, so the comb's table is that of B / 4. */
CB_REPLACEABLE cb_stack_mark cb_ed448_base_mul(point *p, const uint8_t *scalar) {
    cb_stack_mark mark = twisted_comb(p, scalar);
    edwards_from_twisted(p);
    return mark;
}

/* Leaves the secret scalar in the first 56 bytes, and the prefix in the last 57. */
static CB_NOINLINE cb_stack_mark expand(uint8_t *expanded, const uint8_t *secret) {
    cb_shake256 sponge;
    cb_shake256_start(&sponge);
    cb_shake256_absorb(&sponge, secret, ED448_BYTES);
    cb_shake256_finish(&sponge, expanded, ED448_HASH_BYTES);
    ed448_clamp(expanded);
    return cb_stack_below(CB_KECCAK_STACK_BYTES + 3 * CB_FRAME_BYTES);
}

static CB_NOINLINE cb_stack_mark encode_multiple(uint8_t *encoded, const uint8_t *scalar) {
    point p;
    cb_stack_mark mark = cb_ed448_base_mul(&p, scalar);
    point_to_affine(p.x, p.y, &p);
    cb_bytes_copy(encoded, p.y, FIELD_BYTES);
    encoded[FIELD_BYTES] = (uint8_t)(p.x[0] << 7);
    return mark;
}

static CB_NOINLINE cb_stack_mark keygen(uint8_t *public_key, const uint8_t *secret) {
    uint8_t expanded[ED448_HASH_BYTES] CB_ALIGNED;
    cb_stack_mark mark = expand(expanded, secret);
    return cb_deeper(mark, encode_multiple(public_key, expanded));
}

void cb_ed448_keygen(uint8_t *public_key, const uint8_t *secret) {
    cb_wipe_stack(keygen(public_key, secret));
}

/* The copy lets the secret lie anywhere in the keypair. */
static CB_NOINLINE cb_stack_mark make_keypair(uint8_t *keypair, const uint8_t *secret) {
    uint8_t copy[ED448_BYTES];
    cb_bytes_copy(copy, secret, ED448_BYTES);
    cb_bytes_copy(keypair, copy, ED448_BYTES);
    return keygen(keypair + ED448_BYTES, copy);
}

void cb_ed448_keypair(uint8_t *keypair, const uint8_t *secret) {
    cb_wipe_stack(make_keypair(keypair, secret));
}

/* The signature may overwrite an input, so until the end R is kept where the prefix was. */
static CB_NOINLINE cb_stack_mark sign(uint8_t *signature, const uint8_t *keypair,
                                      const uint8_t *message, size_t length,
                                      const ed448_domain *domain) {
    uint8_t expanded[ED448_HASH_BYTES] CB_ALIGNED;
    cb_limb sum[ED448_WIDE_LIMBS], challenge[ED448_WIDE_LIMBS];
    uint8_t *prefix = expanded + ED448_BYTES, *r = prefix;
    const uint8_t *public_key = keypair + ED448_BYTES;

    cb_stack_mark mark = expand(expanded, keypair);
    mark = cb_deeper(mark, cb_ed448_hash_to_scalar(sum, domain, prefix, NULL, message, length));
    mark = cb_deeper(mark, encode_multiple(r, (uint8_t *)sum));
    cb_ed448_hash_to_scalar(challenge, domain, r, public_key, message, length);
    mark = cb_deeper(mark, cb_ed448_scalar_mul_add(sum, challenge, (cb_limb *)expanded));
    cb_bytes_copy(signature, r, ED448_BYTES);
    cb_bytes_copy(signature + ED448_BYTES, (uint8_t *)sum, ED448_BYTES);
    return mark;
}

void cb_ed448_sign(uint8_t *signature, const uint8_t *keypair, const uint8_t *message,
                   size_t length) {
    ed448_domain domain = {0, 0, NULL};
    cb_wipe_stack(sign(signature, keypair, message, length, &domain));
}

static int sign_in_context(uint8_t *signature, const uint8_t *keypair, const uint8_t *message,
                           size_t length, const uint8_t *context, size_t context_length,
                           uint8_t prehashed) {
    if (context_length > UINT8_MAX) {
        cb_bytes_clear(signature, CB_ED448_SIGNATURE_BYTES);
        return -1;
    }
    ed448_domain domain = {prehashed, (uint8_t)context_length, context};
    cb_wipe_stack(sign(signature, keypair, message, length, &domain));
    return 0;
}

int cb_ed448_sign_context(uint8_t *signature, const uint8_t *keypair, const uint8_t *message,
                          size_t length, const uint8_t *context, size_t context_length) {
    return sign_in_context(signature, keypair, message, length, context, context_length, 0);
}

int cb_ed448ph_sign(uint8_t *signature, const uint8_t *keypair, const uint8_t *digest,
                    const uint8_t *context, size_t context_length) {
    return sign_in_context(signature, keypair, digest, CB_ED448PH_DIGEST_BYTES, context,
                           context_length, 1);
}
