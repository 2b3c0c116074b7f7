/* Inverses and squareness, by taking norms down the tower to a number modulo 239. */
#include "tower_field.h"

uint8_t cb_f239_power(uint8_t base, uint8_t exponent) {
    uint8_t result = 1;
    for (; exponent > 0; exponent /= 2) {
        if (exponent % 2) {
            result = f239_mul(result, base);
        }
        base = f239_mul(base, base);
    }
    return result;
}

/* Leaves (a0 + a1 g) (a0 - a1 g) in the first n / 2 of 2n bytes of scratch. */
static void take_norm(const uint8_t *a, cb_count n, uint8_t *scratch) {
    const cb_count half = n / 2;
    uint8_t *high = scratch + half, *rest = scratch + n;
    cb_subfield_sqr(scratch, a + half, half, rest);
    cb_subfield_times_generator(high, scratch, half);
    cb_subfield_sqr(scratch, a, half, rest);
    cb_f239_sub(scratch, scratch, high, half);
}

/* Takes the norm down the last two levels at once. a times the cofactor is that norm. */
static uint8_t norm_of_four(uint8_t *cofactor, const uint8_t *a) {
    uint8_t product[4];
    cofactor[0] = a[0];
    cofactor[1] = a[1];
    cofactor[2] = f239_sub(0, a[2]);
    cofactor[3] = f239_sub(0, a[3]);
    cb_f239_mul4(product, a, cofactor);
    product[0] = f239_add(product[0], product[1]); /* alpha's conjugate is 1 - alpha */
    product[1] = f239_sub(0, product[1]);
    cb_f239_mul4(cofactor, cofactor, product);
    cb_f239_mul4(product, a, cofactor);
    return product[0];
}

static void invert(uint8_t *r, const uint8_t *a, cb_count n, uint8_t *scratch) {
    if (n == 4) {
        uint8_t norm = norm_of_four(scratch, a);
        cb_f239_scale(r, scratch, cb_f239_power(norm, F239 - 2), n);
        return;
    }
    const cb_count half = n / 2;
    uint8_t *norm = scratch, *rest = scratch + half;
    take_norm(a, n, scratch);
    invert(norm, norm, half, rest);
    cb_subfield_mul(r, a, norm, half, rest);
    cb_f239_scale(norm, norm, F239 - 1, half);
    cb_subfield_mul(r + half, a + half, norm, half, rest);
}

CB_REPLACEABLE void fq_inv(uint8_t *r, const uint8_t *a) {
    uint8_t scratch[2 * TOWER_DEGREE];
    invert(r, a, TOWER_DEGREE, scratch);
}

/* An element is a square exactly when its norm is one. */
int fq_is_nonzero_square(const uint8_t *a) {
    uint8_t scratch[2 * TOWER_DEGREE], *rest = scratch;
    for (cb_count n = TOWER_DEGREE; n > 4; n /= 2) {
        take_norm(a, n, rest);
        a = rest;
        rest += n / 2;
    }
    return cb_f239_power(norm_of_four(rest, a), (F239 - 1) / 2) == 1;
}
