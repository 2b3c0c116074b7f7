#include "tower_affine.h"

#define HALF (TOWER_DEGREE / 2)

cb_limb cb_fq32_is_zero(const uint8_t *a) {
    uint8_t bits = 0;
    for (cb_count i = 0; i < TOWER_DEGREE; i++) {
        bits |= a[i];
    }
    return cb_is_zero(bits);
}

/* r = p + q, where the line through them has the slope r->y / conj(r->x). */
static CB_NOINLINE void follow_line(tower_point *r, const tower_point *p, const tower_point *q) {
    fq slope;
    cb_fq32_over_norm(r->x, TOWER_SCALED(256));
    cb_fq32_quick_mul(slope, r->y, r->x);
    cb_fq32_quick_sqr(r->x, slope);
    r->x[TOWER_THETA] = f239_sub(r->x[TOWER_THETA], TOWER_SCALED(TOWER_A));
    cb_tower_third_x(r, p, q);
    cb_fq32_quick_mul(r->y, r->y, slope);
    fq_sub(r->y, r->y, p->y);
}

CB_INLINE void chord_slope(tower_point *r, const tower_point *p, const tower_point *q) {
    cb_f239_sub(r->x, q->x, p->x, HALF);
    cb_f239_sub(r->x + HALF, p->x + HALF, q->x + HALF, HALF);
    fq_sub(r->y, q->y, p->y);
}

/* The tangent's slope is ((3x + 2 A theta) x + delta) / 2y. */
static void tangent_slope(tower_point *r, const tower_point *p) {
    fq_scale(r->y, p->x, 3);
    r->y[TOWER_THETA] = f239_add(r->y[TOWER_THETA], TOWER_SCALED(2 * TOWER_A));
    cb_fq32_quick_mul(r->y, r->y, p->x);
    r->y[TOWER_DELTA] = f239_add(r->y[TOWER_DELTA], TOWER_SCALED(1));
    fq_add(r->x, p->y, p->y);
    cb_f239_negate(r->x + HALF, 0xff, HALF);
}

CB_NOINLINE void cb_tower_chord(tower_point *r, const tower_point *p, const tower_point *q) {
    chord_slope(r, p, q);
    follow_line(r, p, q);
}

/* The neutral point gets the slope 0, and so keeps y = 0. */
void cb_tower_double(tower_point *r, const tower_point *p) {
    tangent_slope(r, p);
    follow_line(r, p, p);
}

static CB_NOINLINE cb_limb choose(cb_limb bit, cb_limb if_set, cb_limb if_clear) {
    return if_clear ^ (cb_mask(bit) & (if_set ^ if_clear));
}

/* Says where the sum is: it is the computed result, unless p or q is the neutral point. */
CB_INLINE cb_limb sum_of(cb_limb p_is_neutral, cb_limb q_is_neutral) {
    return choose(p_is_neutral, TAKE_Q, choose(q_is_neutral, TAKE_P, TAKE_RESULT));
}

void cb_tower_add(tower_sum *s) {
    tower_point tangent;
    tangent_slope(&tangent, &s->p);
    chord_slope(&s->result, &s->p, &s->q);
    cb_limb same_x = cb_fq32_is_zero(s->result.x), same_y = cb_fq32_is_zero(s->result.y);
    cb_tower_cswap((uint8_t *)&s->result, (uint8_t *)&tangent, sizeof tangent, same_x);
    follow_line(&s->result, &s->p, &s->q);

    cb_limb p_is_neutral = cb_fq32_is_zero(s->p.y), q_is_neutral = cb_fq32_is_zero(s->q.y);
    cb_limb opposite = same_x & ~(same_y | p_is_neutral | q_is_neutral);
    cb_tower_take(s, choose(opposite | (p_is_neutral & q_is_neutral), TAKE_ZEROS,
                            sum_of(p_is_neutral, q_is_neutral)));
}

/* No chord here is vertical, unless one of its points is neutral. That would take a number
   z = psi w +- m that annihilates P, with 0 < m <= 8 and at most 32 digits of at most 8. As
   |psi| = sqrt(239), the norm of z is below 74 * 239^31, which is less than twice P's order r. The
   annihilators are the multiples of (psi^32 + 1) / 2, whose norm is r, so z is 0 or +- that. But
   modulo psi those are 0 and +-119, while z is +-m.

   For the same reason, the sum is neutral only as long as all digits were zero. */
cb_stack_mark cb_tower_horner(tower_sum *s, const uint16_t *digits, int upper, tower_table table) {
    cb_limb is_neutral = 1;
    for (cb_count i = TOWER_DEGREE; i-- > 0;) {
        uint8_t multiple = (uint8_t)((upper ? digits[i] / 16u : digits[i] % 16u) - TOWER_MULTIPLES);
        uint8_t negative = (uint8_t)cb_mask(multiple >> 7);
        uint8_t size = (uint8_t)((multiple ^ negative) - negative);
        cb_tower_lookup(&s->q, table, (uint8_t)(size - 1));
        cb_f239_negate(s->q.y, negative, TOWER_DEGREE);
        if (i == TOWER_DEGREE - 1) {
            tower_copy(&s->p, &s->q, sizeof s->p);
        } else {
            cb_tower_frobenius_x(s->p.x);
            cb_tower_frobenius_y(s->p.y);
            cb_tower_chord(&s->result, &s->p, &s->q);
            cb_tower_take(s, sum_of(is_neutral, cb_is_zero(size)));
        }
        is_neutral &= cb_is_zero(size);
    }
    /* This also covers cb_tower_add, with its tangent and slope, called from the same function. */
    return cb_stack_below(3 * sizeof(fq) + 2 * CB_FRAME_BYTES + cb_fq32_kernel_stack());
}
