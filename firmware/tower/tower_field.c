/* The linear operations of the tower's top field, and the curve's equation. */
#include "tower_field.h"

void fq_add(uint8_t *r, const uint8_t *a, const uint8_t *b) {
    cb_f239_add(r, a, b, TOWER_DEGREE);
}

void fq_sub(uint8_t *r, const uint8_t *a, const uint8_t *b) {
    cb_f239_sub(r, a, b, TOWER_DEGREE);
}

void fq_mulc(uint8_t *r, const uint8_t *a) {
    fq_scale(r, a, (TOWER_A + 2) / 4);
}

void fq_set(uint8_t *r, uint8_t value) {
    cb_limbs_clear((cb_limb *)r, CB_LIMBS(TOWER_DEGREE));
    r[0] = value;
}

void cb_tower_cswap(uint8_t *a, uint8_t *b, cb_count n, cb_limb swap) {
    uint8_t mask = (uint8_t)cb_mask(swap);
    do {
        uint8_t first = *a, second = *b, change = (first ^ second) & mask;
        *a++ = first ^ change;
        *b++ = second ^ change;
    } while (--n);
}

/* With g the generator, (a0 + a1 g) g = a1 g^2 + a0 g, and g^2 generates the level below. */
CB_REPLACEABLE void cb_subfield_times_generator(uint8_t *r, const uint8_t *a, cb_count n) {
    while ((n /= 2) > 1) {
        uint8_t *upper = r + n;
        cb_count pairs = n / 2;
        do {
            *upper++ = *a++;
            *upper++ = *a++;
        } while (--pairs);
    }
    f239_times_beta_squared(r, a);
}

void fq_curve_side(uint8_t *r, const uint8_t *x) {
    fq_set(r, 0);
    r[TOWER_THETA] = TOWER_A;
    fq_add(r, r, x);
    fq_mul(r, r, x);
    r[TOWER_DELTA] = f239_add(r[TOWER_DELTA], 1);
    fq_mul(r, r, x);
}
