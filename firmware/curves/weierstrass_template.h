/* Scalar multiplication on y^2 = x^3 - 3x + b, of prime order, by a regular signed window. The
   field's header defines WEIERSTRASS_MUL as the entry point's name, and WEIERSTRASS_B, whose
   magnitude is below 2^24. */
#include "cb_curves.h"
#include "field.h"
#include "lookup.h"
#include "signed_digit.h"

/* Points keep w = 2y, which saves additions in both formulas. */
typedef struct {
    fe x, w;
} affine_point;

/* Jacobian: (x / z^2, w / z^3). At infinity z is zero. */
typedef struct {
    fe x, w, z;
} point;

#include "jacobian_formulas.h"

#define jacobian_double FIELD(jacobian_double)
#define jacobian_add FIELD(jacobian_add)

/* Assembly may replace these two, and then counts as a kernel for fe_kernel_stack. */

CB_REPLACEABLE void jacobian_double(point *p) {
    double_jacobian(p);
}

/* r is not p. jacobian_formulas.h lists the exceptional cases. */
CB_REPLACEABLE void jacobian_add(point *r, uint8_t *ratio, const point *p, const affine_point *q) {
    add_jacobian(r, ratio, p, q);
}

static void set_affine(point *p, const affine_point *q) {
    fe_copy(p->x, q->x);
    fe_copy(p->w, q->w);
    fe_set(p->z, 1);
}

static CB_NOINLINE void swap_points(point *p, point *q, cb_limb swap) {
    fe_cswap(p->x, q->x, swap);
    fe_cswap(p->w, q->w, swap);
    fe_cswap(p->z, q->z, swap);
}

/* r = (x s^2, w s^3). */
static CB_NOINLINE void rescale(affine_point *r, const uint8_t *x, const uint8_t *w,
                                const uint8_t *s) {
    fe power;
    fe_sqr(power, s);
    fe_mul(r->x, x, power);
    fe_mul(power, power, s);
    fe_mul(r->w, w, power);
}

/* [1]P to [16]P. Each z is a known multiple of the one before, so one inverse gives them all. */
static CB_NOINLINE void fill_table(affine_point *table, const uint8_t *coordinates) {
    fe ratios[WINDOW_ENTRIES - 2];
    point p, next;
    fe_copy(table[0].x, coordinates);
    fe_add(table[0].w, coordinates + FIELD_BYTES, coordinates + FIELD_BYTES);
    set_affine(&p, &table[0]);
    jacobian_double(&p);
    for (cb_count i = 1; i < WINDOW_ENTRIES; i++) {
        if (i > 1) {
            jacobian_add(&next, ratios[i - 2], &p, &table[0]);
            swap_points(&p, &next, 1);
        }
        fe_copy(table[i].x, p.x);
        fe_copy(table[i].w, p.w);
    }
    fe_inv(p.z, p.z);
    for (cb_count i = WINDOW_ENTRIES - 1; i > 0; i--) {
        rescale(&table[i], table[i].x, table[i].w, p.z);
        if (i > 1) {
            fe_mul(p.z, p.z, ratios[i - 2]);
        }
    }
}

/* Before the last digit, p is 32 s P for an s from 0 to about 2^FIELD_BITS / 32^2, which is far
   below the order. So p is infinity only if all digits so far were zero, and it is never equal or
   opposite to an entry. At the last digit it may be. Opposite points rightly give infinity, and for
   equal points the sum is replaced by a doubling. */
static CB_NOINLINE cb_stack_mark add_digit(point *p, const affine_point *table, signed_digit digit,
                                           cb_limb at_infinity, int is_last) {
    affine_point q;
    point sum, other;
    cb_window_lookup(&q, table, sizeof q, (cb_limb)(digit.magnitude - 1u));
    fe_set(other.w, 0);
    fe_sub(other.w, other.w, q.w);
    fe_cswap(q.w, other.w, digit.negative);
    jacobian_add(&sum, other.z, p, &q);
    if (is_last) {
        set_affine(&other, &q);
        jacobian_double(&other);
        swap_points(&sum, &other, fe_is_zero(sum.x) & fe_is_zero(sum.z));
    }
    set_affine(&other, &q);
    swap_points(&sum, &other, at_infinity);
    swap_points(p, &sum, cb_is_zero(digit.magnitude) ^ 1u);
    return cb_deeper(fe_stack_below(1, 2), cb_stack_below(CB_LOOKUP_STACK_BYTES));
}

static CB_NOINLINE cb_stack_mark weierstrass_mul(uint8_t *out, const uint8_t *scalar,
                                                 const uint8_t *coordinates) {
    affine_point table[WINDOW_ENTRIES];
    fill_table(table, coordinates);
    cb_window_close(table, sizeof *table);
    point p;
    cb_limbs_clear((cb_limb *)&p, 3 * FIELD_LIMBS);
    cb_limb at_infinity = 1;
    cb_stack_mark mark;
    for (unsigned position = top_window(0, 8 * FIELD_BYTES);; position -= WINDOW_BITS) {
        signed_digit digit = digit_at(scalar, 0, 8 * FIELD_BYTES, position, WINDOW_BITS);
        mark = add_digit(&p, table, digit, at_infinity, position == 0);
        at_infinity &= cb_is_zero(digit.magnitude);
        if (position == 0) {
            break;
        }
        for (cb_count i = 0; i < WINDOW_BITS; i++) {
            jacobian_double(&p);
        }
    }
    /* x / z^2 and w / (2 z^3) are 4x and 4w, rescaled by 1 / (2z). Infinity gives zeros. */
    for (cb_count i = 0; i < 2; i++) {
        fe_add(p.x, p.x, p.x);
        fe_add(p.w, p.w, p.w);
    }
    fe_add(p.z, p.z, p.z);
    fe_inv(p.z, p.z);
    rescale(table, p.x, p.w, p.z);
    fe_store(out, table->x, p.x);
    fe_store(out + FIELD_BYTES, table->w, p.x);
    return mark;
}

static void set_b(uint8_t *b) {
    const uint32_t magnitude = WEIERSTRASS_B < 0 ? -WEIERSTRASS_B : WEIERSTRASS_B;
    fe_set(b, (uint8_t)magnitude);
    b[1] = (uint8_t)(magnitude >> 8);
    b[2] = (uint8_t)(magnitude >> 16);
    if (WEIERSTRASS_B < 0) {
        fe_neg(b, b);
    }
}

static CB_NOINLINE int is_on_curve(const uint8_t *coordinates) {
    fe sum, term;
    fe_sqr(sum, coordinates);
    fe_set(term, 3);
    fe_sub(sum, sum, term);
    fe_mul(sum, sum, coordinates);
    set_b(term);
    fe_add(sum, sum, term);
    fe_sqr(term, coordinates + FIELD_BYTES);
    fe_sub(sum, sum, term);
    return (int)fe_is_zero(sum);
}

static int is_infinity(const uint8_t *coordinates) {
    uint8_t any = 0;
    for (cb_count i = 0; i < 2 * FIELD_BYTES; i++) {
        any |= coordinates[i];
    }
    return any == 0;
}

int WEIERSTRASS_MUL(uint8_t *out, const uint8_t *scalar, const uint8_t *input) {
    uint8_t room[2 * FIELD_BYTES] CB_ALIGNED;
    const uint8_t *coordinates = cb_bytes_aligned(room, input, sizeof room);
    if (!is_on_curve(coordinates)) {
        int status = is_infinity(coordinates) ? 0 : -1;
        cb_bytes_clear(out, 2 * FIELD_BYTES);
        return status;
    }
    cb_wipe_stack(weierstrass_mul(out, scalar, coordinates));
    return 0;
}
