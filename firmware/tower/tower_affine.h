/* Scalar multiplication on the research-only tower curve by its Frobenius map psi, in affine
   coordinates: an inversion in this field costs little more than a multiplication.

   The curve is the quadratic twist of one over F(239), so psi, which raises coordinates to the
   power 239 on that one, is nearly free and satisfies psi^2 + 12 psi + 239 = 0 and psi^32 = -1.
   A scalar becomes 32 digits in base psi, each of them 16 h + l. The sums over h and over l take
   31 additions each. */
#ifndef CB_TOWER_AFFINE_H
#define CB_TOWER_AFFINE_H

#include "flash.h"
#include "tower_inverse.h"

/* Coordinates are held times TOWER_RADIX, as Montgomery's multiplication wants them.
   The neutral point has y = 0 and any x, so the points of order 2 can be results only. */
typedef struct {
    fq x, y;
} tower_point;

#define TOWER_SCALED(constant) (uint8_t)((constant)*TOWER_RADIX % F239)
#define TOWER_OVER_RADIX (TOWER_OVER_256 * TOWER_OVER_256 % F239)

/* A table holds [1]P to [8]P, byte by byte, so that a scan reads it in order. */
#define TOWER_MULTIPLES 8
typedef uint8_t tower_table[sizeof(tower_point)][TOWER_MULTIPLES];

/* Each digit is stored plus this, which makes it 16 h + l for h from 0 to 16 and l from 0 to 15. */
#define TOWER_DIGIT_BIAS (16 * TOWER_MULTIPLES + TOWER_MULTIPLES)

/* Writes a scalar of 32 bytes in base psi, with digits from -132 to 132. */
void cb_tower_recode(uint16_t *digits, const uint8_t *scalar);

/* In assembly: what psi does to each coordinate. */
void cb_tower_frobenius_x(uint8_t *a);
void cb_tower_frobenius_y(uint8_t *a);

/* The most stack that any function in assembly takes. tables.kernel_stack writes it. */
size_t cb_fq32_kernel_stack(void);

/* r = p + q, for points with different x, neither of them neutral. r is neither. */
void cb_tower_chord(tower_point *r, const tower_point *p, const tower_point *q);
/* r = 2p. r is not p. */
void cb_tower_double(tower_point *r, const tower_point *p);

/* The operands of a sum, and room for their chord or tangent. */
typedef struct {
    tower_point p, q, result;
} tower_sum;

/* In assembly, and reading every candidate: r = [index + 1]P, or zeros for an index over 7; and
   s->p = the point at that place of s, or zeros for TAKE_ZEROS. */
enum { TAKE_P, TAKE_Q, TAKE_RESULT, TAKE_ZEROS };
void cb_tower_lookup(tower_point *r, tower_table table, cb_limb index);
void cb_tower_take(tower_sum *s, cb_limb place);
/* In assembly: r->x loses the x of p and of q, and then r->y = p->x - r->x. */
void cb_tower_third_x(tower_point *r, const tower_point *p, const tower_point *q);

/* p = p + q, for any points. A neutral result is all zeros. */
void cb_tower_add(tower_sum *s);

/* s->p = the sum of [l] psi^i P over the digits, or of [h] psi^i P if `upper`. P has odd order. */
cb_stack_mark cb_tower_horner(tower_sum *s, const uint16_t *digits, int upper, tower_table table);

cb_limb cb_fq32_is_zero(const uint8_t *a);

CB_INLINE void tower_copy(void *r, const void *a, size_t bytes) {
    cb_limbs_copy(r, a, CB_LIMBS(bytes));
}

#endif
