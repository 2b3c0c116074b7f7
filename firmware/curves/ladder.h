/* The state of a Montgomery ladder, and the formulas on it. */
#ifndef CB_LADDER_H
#define CB_LADDER_H

#include "field.h"

/* Two points as (X : Z), which differ by the point (x1 : 1). Assembly relies on this order. */
typedef struct {
    fe x2, z2, x3, z3, x1;
    fe sum, difference; /* scratch, or the first point as X + Z and X - Z */
} ladder_state;

/* Assembly may replace either of these two, and then counts as a kernel for fe_kernel_stack. */

/* Exchanges the two points if swap is 1. Then the second becomes their sum, and the first is
   doubled. */
void FIELD(ladder_step)(ladder_state *s, unsigned swap);

/* Takes [k]P and [k + 1]P through the scalar's bits from top - 1 down to bottom, which turns k
   into 2k + bit each time. The scalar comes from ladder_scalar. */
void FIELD(ladder)(ladder_state *s, const uint8_t *scalar, unsigned top, unsigned bottom);

/* ARM's assembly reads the scalar in words, so there it is copied into `room`. */
CB_INLINE const uint8_t *ladder_scalar(uint8_t *room, const uint8_t *scalar) {
    return CB_LIMB_BITS == 32 ? cb_bytes_aligned(room, scalar, FIELD_BYTES) : scalar;
}

CB_INLINE void ladder_swap(ladder_state *s, unsigned swap) {
    fe_cswap(s->x2, s->x3, swap);
    fe_cswap(s->z2, s->z3, swap);
}

#include "ladder_formulas.h"

#endif
