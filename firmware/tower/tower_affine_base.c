#include "tower_affine.h"

/* The tables of multiples of the base point P, and of [16]P. */
extern const tower_table cb_tower_base_multiples[2] CB_ALIGNED;

/* A table is scanned 32 times, which is faster in RAM even counting the copy. */
static CB_NOINLINE cb_stack_mark sum_digits(tower_sum *s, const uint16_t *digits, int upper) {
    tower_table table;
    cb_flash_read(table, CB_FLASH_ELEMENT(cb_tower_base_multiples, upper), sizeof table);
    return cb_tower_horner(s, digits, upper, table);
}

static CB_NOINLINE cb_stack_mark multiply_base(uint8_t *out, const uint8_t *scalar) {
    uint16_t digits[TOWER_DEGREE];
    tower_point upper;
    tower_sum s;
    cb_tower_recode(digits, scalar);
    sum_digits(&s, digits, 1);
    tower_copy(&upper, &s.p, sizeof upper);
    cb_stack_mark mark = sum_digits(&s, digits, 0);
    tower_copy(&s.q, &upper, sizeof upper);
    cb_tower_add(&s);
    fq_scale(out, s.p.x, TOWER_OVER_RADIX);
    return mark;
}

void cb_tower_base(uint8_t *out, const uint8_t *scalar) {
    cb_wipe_stack(multiply_base(out, scalar));
}
