/* Ed448's multiplications by a Montgomery ladder and no table, as in Anastasova et al. (2022).

   The ladder runs on u = (1 + y) / (1 - y), on the curve that is birational to Ed448 and has
   (A + 2) / 4 = 1 / c. Its two results then give x back. */
#include "ed448.h"
#include "ladder.h"

static CB_NOINLINE void ed448_ladder_step(ladder_state *s, unsigned swap) {
    ladder_swap(s, swap);
    ladder_split(s);
    ladder_add(s);
    reciprocal_ladder_double_split(s);
}

/* From P = (x, y), and y2 and y3 of Q and Q + P, the addition law gives Q's x as
   (y y2 - y3) / (x (1 - d y y2 y3)). The second factor can't vanish, as d is not a square. */
static void recover(point *q, ladder_state *s, const uint8_t *x, const uint8_t *y) {
    uint8_t *y2 = q->h, *z2 = s->sum, *y3 = s->x2, *z3 = s->z2;
    uint8_t *yy2 = s->x3, *divisor = s->z3, *t = s->difference;
    fe_sub(y2, s->x2, s->z2);
    fe_add(z2, s->x2, s->z2);
    fe_sub(y3, s->x3, s->z3);
    fe_add(z3, s->x3, s->z3);

    fe_mul(yy2, y, y2);
    fe_mul(t, yy2, y3);
    fe_mul_c_less_one(divisor, t);
    fe_mul(t, z2, z3);
    fe_add(divisor, divisor, t);
    fe_mul(divisor, divisor, x);
    fe_mul(q->e, yy2, z3);
    fe_mul(t, y3, z2);
    fe_sub(q->e, q->e, t);

    fe_mul(q->x, q->e, z2);
    fe_mul(q->y, y2, divisor);
    fe_mul(q->z, z2, divisor);
}

/* Multiplies the point whose x, y and u are in p->x, p->y and p->z. x is not zero. */
static CB_NOINLINE cb_stack_mark ladder_mul(point *p, const uint8_t *scalar) {
    ladder_state s;
    fe_set(s.x2, 1);
    fe_set(s.z2, 0);
    fe_copy(s.x3, p->z);
    fe_set(s.z3, 1);
    fe_copy(s.x1, p->z);
    cb_limb swapped = 0;
    for (unsigned i = FIELD_BITS; i-- > 0;) {
        cb_limb bit = cb_bit(scalar, i);
        ed448_ladder_step(&s, swapped ^ bit);
        swapped = bit;
    }
    ladder_swap(&s, swapped);
    recover(p, &s, p->x, p->y);
    return fe_stack_below(1, 0);
}

cb_stack_mark cb_ed448_base_mul(point *p, const uint8_t *scalar) {
    cb_flash_copy(p, cb_ed448_base, sizeof cb_ed448_base);
    return ladder_mul(p, scalar);
}

int cb_ed448_equation_holds(const cb_limb *s, const cb_limb *k, const uint8_t *r,
                            const uint8_t *a) {
    point sum, term;
    point_set_affine(&sum, a);
    /* With x = 0, A is of order 1 or 2, and the cofactor will clear it as it is. */
    if (!fe_is_zero(sum.x)) {
        fe_sub(sum.e, sum.z, sum.y);
        fe_add(sum.z, sum.z, sum.y);
        fe_inv(sum.e, sum.e);
        fe_mul(sum.z, sum.z, sum.e);
        ladder_mul(&sum, (const uint8_t *)k);
    }
    point_set_affine(&term, r);
    edwards_point_add(&sum, &term);
    cb_ed448_base_mul(&term, (const uint8_t *)s);
    fe_neg(term.x, term.x);
    fe_neg(term.e, term.e);
    edwards_point_add(&sum, &term);
    edwards_point_double(&sum);
    edwards_point_double(&sum);
    return (int)fe_is_zero(sum.x);
}
