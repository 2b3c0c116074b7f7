/* Multiplies any point of an Edwards curve. The field's header defines EDWARDS_MUL as the entry
   point's name, and EDWARDS_A: 1 for the curve with d = 1 - c, or -1 for the one with d = c - 1. */
#include "cb_curves.h"
#include "edwards.h"

CB_NOINLINE void twisted_prepare(addend *q, const point *p) {
    fe_mul(q->z, p->e, p->h);
    fe_add(q->z, q->z, q->z);
#if EDWARDS_A > 0
    /* The twisted curve has d = -c. */
    fe_mulc(q->t, q->z);
    fe_set(q->z, 0);
    fe_sub(q->t, q->z, q->t);
#else
    fe_mul_c_less_one(q->t, q->z);
#endif
    fe_sub(q->minus, p->y, p->x);
    fe_add(q->plus, p->y, p->x);
    fe_add(q->z, p->z, p->z);
}

/* Whether y^2 + a (x^2 + (c - 1) x^2 y^2) = 1. */
static CB_NOINLINE int is_on_curve(const uint8_t *coordinates) {
    fe xx, yy, product, sum;
    fe_sqr(xx, coordinates);
    fe_sqr(yy, coordinates + FIELD_BYTES);
    fe_mul(product, xx, yy);
    fe_mul_c_less_one(sum, product);
    fe_add(sum, sum, xx);
    (EDWARDS_A > 0 ? fe_add : fe_sub)(sum, yy, sum);
    fe_set(product, 1);
    fe_sub(sum, sum, product);
    return (int)fe_is_zero(sum);
}

CB_NOINLINE void edwards_point_double(point *p) {
#if EDWARDS_A > 0
    double_untwisted(p);
#else
    double_twisted(p);
#endif
}

CB_NOINLINE void edwards_point_add(point *p, const point *q) {
#if EDWARDS_A > 0
    add_untwisted(p, q);
#else
    add_twisted(p, q);
#endif
}

CB_NOINLINE cb_stack_mark edwards_add_low_bits(point *p, const uint8_t *scalar, cb_count bits,
                                               const uint8_t *coordinates) {
    point multiple, chosen;
    for (cb_count i = 0; i < bits; i++) {
        point_set_affine(&multiple, coordinates);
        for (cb_count doublings = i; doublings > 0; doublings--) {
            edwards_point_double(&multiple);
        }
        point_set_identity(&chosen);
        point_cswap(&chosen, &multiple, cb_bit(scalar, i));
        edwards_point_add(p, &chosen);
    }
    return fe_stack_below(1, 1);
}

CB_REPLACEABLE cb_stack_mark edwards_mul(point *p, const uint8_t *scalar,
                                         const uint8_t *coordinates) {
    point_set_affine(p, coordinates);
#if EDWARDS_A > 0
    /* The isogenies multiply by 4 and lose any component of small order. */
    edwards_to_twisted(p);
    cb_stack_mark mark = twisted_mul(p, scalar, 2);
    edwards_from_twisted(p);
    return cb_deeper(mark, edwards_add_low_bits(p, scalar, 2, coordinates));
#else
    return twisted_mul(p, scalar, 0);
#endif
}

static CB_NOINLINE cb_stack_mark affine_mul(uint8_t *out, const uint8_t *scalar,
                                            const uint8_t *coordinates) {
    point p;
    cb_stack_mark mark = edwards_mul(&p, scalar, coordinates);
    point_to_affine(p.x, p.y, &p);
    cb_bytes_copy(out, (uint8_t *)&p, 2 * FIELD_BYTES);
    return mark;
}

int EDWARDS_MUL(uint8_t *out, const uint8_t *scalar, const uint8_t *input) {
    uint8_t room[2 * FIELD_BYTES] CB_ALIGNED;
    const uint8_t *coordinates = cb_bytes_aligned(room, input, sizeof room);
    if (!is_on_curve(coordinates)) {
        cb_bytes_clear(out, 2 * FIELD_BYTES);
        return -1;
    }
    cb_wipe_stack(affine_mul(out, scalar, coordinates));
    return 0;
}
