/* Key agreement by the Frobenius map. The peer's point P may have even order, but 2P hasn't, so
   [k]P is [floor(k / 2)] 2P, plus P if k is odd. */
#include "tower_affine.h"

/* r = a / theta, which undoes cb_subfield_times_generator. 1 / (alpha + 2) is 137 + 34 alpha. */
static void over_theta(uint8_t *r, const uint8_t *a) {
    for (cb_count n = TOWER_DEGREE / 2; n > 1; n /= 2) {
        tower_copy(r, a + n, n);
        r += n;
    }
    r[0] = f239_reduce(137u * a[0] + 34u * (uint8_t)(F239 - a[1]));
    r[1] = f239_reduce(34u * a[0] + 171u * a[1]);
}

/* r = a^(2^squarings + 1). r is not a. */
static void power_of_two_plus_one(uint8_t *r, const uint8_t *a, cb_count squarings) {
    cb_fq32_quick_sqr(r, a);
    while (--squarings) {
        cb_fq32_quick_sqr(r, r);
    }
    cb_fq32_quick_mul(r, r, a);
}

/* r = factor * a^(239^times). r is neither operand. */
static CB_NOINLINE void times_conjugate(uint8_t *r, const uint8_t *factor, const uint8_t *a,
                                        cb_count times) {
    fq x;
    fq_times_theta(x, a);
    while (times--) {
        cb_tower_frobenius_x(x);
    }
    over_theta(r, x);
    cb_fq32_quick_mul(r, r, factor);
}

/* Returns 1 / sqrt(square) modulo 239, for a square that is stored times TOWER_RADIX. It tries each
   root in turn, and steps from one root^2 square to the next by adding odd multiples. */
static uint8_t inverse_root(uint8_t square) {
    uint8_t root = 1, product = square, step = square, twice = f239_add(square, square);
    for (; product != TOWER_SCALED(1); root++) {
        step = f239_add(step, twice);
        product = f239_add(product, step);
    }
    return root;
}

/* Let w be a root of f = x^3 + A theta x^2 + delta x.
   Then ratio = f^119 is w^239 / w, and multiplying such ratios up gives each
   conjugate of w, over w. The 32nd is 1 exactly if w is in the field and not zero. Their sum, with
   weights that are the conjugates of any b, is Tr(b w) / w, and the trace's square is a number
   modulo 239, whose root a search finds. Some b in the basis has a trace that isn't zero. */
static CB_NOINLINE int find_y(tower_point *peer) {
    fq f, ratio, term, sum;
    tower_copy(f, peer->x, sizeof f);
    f[TOWER_THETA] = f239_add(f[TOWER_THETA], TOWER_SCALED(TOWER_A));
    cb_fq32_quick_mul(f, f, peer->x);
    f[TOWER_DELTA] = f239_add(f[TOWER_DELTA], TOWER_SCALED(1));
    cb_fq32_quick_mul(f, f, peer->x);
    cb_count basis = 0;
    do {
        power_of_two_plus_one(term, f, 1);
        cb_fq32_quick_sqr(term, term);
        cb_fq32_quick_mul(term, term, f);
        power_of_two_plus_one(ratio, term, 4); /* 119 = 7 * 17 */
        fq_set(sum, 0);
        sum[basis++] = 1;
        for (cb_count summed = 1; summed < TOWER_DEGREE; summed *= 2) {
            times_conjugate(term, ratio, sum, summed);
            fq_add(sum, sum, term);
            times_conjugate(term, ratio, ratio, summed);
            tower_copy(ratio, term, sizeof(fq));
        }
        if (ratio[0] != TOWER_SCALED(1)) { /* it is 1, 0 or -1 */
            return -1;
        }
    } while (cb_fq32_is_zero(sum));
    cb_fq32_quick_mul(peer->y, sum, f);
    cb_fq32_quick_mul(term, peer->y, sum);
    fq_scale(peer->y, peer->y, inverse_root(term[0]));
    return 0;
}

static CB_NOINLINE void enter(tower_table table, cb_count index, const tower_point *point) {
    for (cb_count i = 0; i < sizeof *point; i++) {
        table[i][index] = ((const uint8_t *)point)[i];
    }
}

/* Fills the table with the multiples of 2P. */
CB_INLINE void fill_table(tower_table table, tower_sum *s, const tower_point *peer) {
    cb_tower_double(&s->q, peer);
    enter(table, 0, &s->q);
    cb_tower_double(&s->p, &s->q);
    enter(table, 1, &s->p);
    for (cb_count i = 2; i < TOWER_MULTIPLES; i++) {
        cb_tower_chord(&s->result, &s->p, &s->q);
        tower_copy(&s->p, &s->result, sizeof s->p);
        enter(table, i, &s->p);
    }
}

static CB_NOINLINE cb_stack_mark multiply_peer(uint8_t *out, const uint8_t *scalar,
                                               const tower_point *peer) {
    uint16_t digits[TOWER_DEGREE];
    tower_table table;
    tower_point upper;
    tower_sum s;
    uint8_t *half = upper.x, above = 0;
    for (cb_count i = TOWER_DEGREE; i-- > 0;) {
        half[i] = (uint8_t)(scalar[i] >> 1 | above << 7);
        above = scalar[i];
    }
    cb_tower_recode(digits, half);

    fill_table(table, &s, peer);
    cb_tower_horner(&s, digits, 1, table);
    cb_tower_double(&s.q, &s.p);
    cb_tower_double(&s.p, &s.q);
    cb_tower_double(&s.q, &s.p);
    cb_tower_double(&upper, &s.q);
    cb_stack_mark mark = cb_tower_horner(&s, digits, 0, table);
    tower_copy(&s.q, &upper, sizeof upper);
    cb_tower_add(&s);

    /* For an even scalar y becomes 0, which makes the addend neutral. */
    tower_copy(s.q.x, peer->x, sizeof(fq));
    fq_scale(s.q.y, peer->y, (uint8_t)cb_bit(scalar, 0));
    cb_tower_add(&s);
    fq_scale(out, s.p.x, TOWER_OVER_RADIX);
    return mark;
}

int cb_tower_xmul(uint8_t *out, const uint8_t *scalar, const uint8_t *x) {
    tower_point peer;
    fq_scale(peer.x, x, TOWER_RADIX);
    if (find_y(&peer) != 0) {
        fq_set(out, 0);
        return -1;
    }
    cb_wipe_stack(multiply_peer(out, scalar, &peer));
    return 0;
}
