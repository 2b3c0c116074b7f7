/* Multiplies a point of an Edwards curve by the x-only ladder, and recovers the result from the
   ladder's two points. It needs no table. The field's header defines EDWARDS_A as for
   edwards_mul_template.h, and COFACTOR_BITS, which is at least 2.

   The ladder's curve is 4-isogenous to the Edwards curve. Mapping a point there and back
   multiplies it by 4. */
#include "edwards.h"
#include "ladder.h"

/* The isogeny is u = d x^2 y^2, which takes no inversion, to the curve with
   (A + 2) / 4 = c / (c - 1). Either result may have X and Z exchanged, which adds the point (0, 0)
   that the way back loses. Assembly may replace this, as it may the ladder of ladder.h. */
CB_REPLACEABLE void FIELD(product_ladder)(ladder_state *s, const uint8_t *scalar, unsigned top,
                                          unsigned bottom) {
    while (top-- > bottom) {
        ladder_swap(s, cb_bit(scalar, top));
        ladder_split(s);
        ladder_add(s);
        product_ladder_double_split(s);
        ladder_swap(s, cb_bit(scalar, top));
    }
}

/* Sets x1 to the u of an affine point, but for its sign. */
CB_INLINE void to_ladder(ladder_state *s, const point *p) {
    fe_mul(s->sum, p->x, p->y);
    fe_sqr(s->sum, s->sum);
    fe_mul_c_less_one(s->x1, s->sum);
}

/* Replaces a point (X : Z) of the ladder with the y of its image on the Edwards curve, as a
   fraction. With A = (X + Z)^2 and B = (X - Z)^2 that is (c A^2 - B^2) / ((c - 1) B^2 -
   c (A - B)^2). As the Edwards curve is complete, no point is an exception. */
static CB_NOINLINE void to_edwards_y(uint8_t *x, uint8_t *z, ladder_state *s) {
    uint8_t *a = s->sum, *b = s->difference, *e = s->x1;
    fe_add(a, x, z);
    fe_sub(b, x, z);
    fe_sqr(a, a);
    fe_sqr(b, b);
    fe_sub(e, a, b);
    fe_sqr(a, a);
    fe_sqr(b, b);
    fe_sqr(e, e);
    fe_mulc(x, a);
    fe_sub(x, x, b);
    fe_sub(e, b, e);
    fe_mulc(z, e);
    fe_sub(z, z, b);
}

/* Gives Q, from P and the y of Q and of Q + P, in the ladder's places. The addition law has Q's x
   as (y y2 - y3) / (x (a - d y y2 y3)), whose second factor can't vanish: a / d is no square. */
static CB_NOINLINE void recover(point *q, const point *p, ladder_state *s) {
    const uint8_t *y2 = s->x2, *z2 = s->z2, *y3 = s->x3, *z3 = s->z3;
    uint8_t *yy2 = s->sum, *zz2 = s->difference, *divisor = s->x1;
    fe_mul(yy2, p->y, y2);
    fe_mul(zz2, p->z, z2);
    fe_mul(q->h, yy2, y3);
    fe_mul_c_less_one(divisor, q->h);
    fe_mul(q->h, zz2, z3);
    fe_add(divisor, divisor, q->h);
    fe_mul(divisor, divisor, p->x);
    fe_mul(yy2, yy2, z3);
    fe_mul(zz2, zz2, y3);
    fe_sub(q->e, EDWARDS_A > 0 ? yy2 : zz2, EDWARDS_A > 0 ? zz2 : yy2);
    fe_mul(q->e, q->e, p->z);
    fe_copy(q->h, y2);
    fe_copy(q->x, z2);
    fe_copy(q->z, divisor);
    point_from_fractions(q);
}

/* Multiplies an affine p by the scalar, less its bits below the cofactor. */
static CB_NOINLINE cb_stack_mark mul_high_bits(point *p, const uint8_t *scalar) {
    ladder_state s;
    point q;
    to_ladder(&s, p);
    fe_set(s.x2, 1);
    fe_set(s.z2, 0);
    fe_set(s.z3, 1);
    if (EDWARDS_A > 0) {
        fe_sub(s.x1, s.z2, s.x1);
    }
    fe_copy(s.x3, s.x1);
    FIELD(product_ladder)(&s, ladder_scalar(q.x, scalar), 8 * FIELD_BYTES, COFACTOR_BITS);
    to_edwards_y(s.x2, s.z2, &s);
    to_edwards_y(s.x3, s.z3, &s);

    /* The images differ by four times the input. If that has x = 0, the cofactor takes the input
       to the identity, and the result is that too. */
    edwards_point_double(p);
    edwards_point_double(p);
    recover(&q, p, &s);
    point_cswap(p, &q, fe_is_zero(p->x) ^ 1u);
    for (cb_count i = 2; i < COFACTOR_BITS; i++) {
        edwards_point_double(p);
    }
    return fe_stack_below(2, 0);
}

cb_stack_mark edwards_mul(point *p, const uint8_t *scalar, const uint8_t *coordinates) {
    point_set_affine(p, coordinates);
    cb_stack_mark mark = mul_high_bits(p, scalar);
    return cb_deeper(mark, edwards_add_low_bits(p, scalar, COFACTOR_BITS, coordinates));
}
