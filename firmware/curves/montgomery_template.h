/* x-only scalar multiplication on v^2 = u^3 + A u^2 + u or its twist, by Montgomery's ladder.
   The field's header defines MONTGOMERY_MUL as the entry point's name. For a function of RFC 7748
   it also defines CLEARED_BITS, the number of low scalar bits that count as zero. */
#include "cb_curves.h"
#include "ladder.h"

CB_REPLACEABLE void FIELD(ladder_step)(ladder_state *s, unsigned swap) {
    ladder_swap(s, swap);
    ladder_split(s);
    ladder_add(s);
    ladder_double_split(s);
}

CB_REPLACEABLE void FIELD(ladder)(ladder_state *s, const uint8_t *scalar, unsigned top,
                                  unsigned bottom) {
    cb_limb swapped = 0;
    while (top-- > bottom) {
        cb_limb bit = cb_bit(scalar, top);
        FIELD(ladder_step)(s, swapped ^ bit);
        swapped = bit;
    }
    ladder_swap(s, swapped);
}

#ifdef CLEARED_BITS

static CB_NOINLINE void ladder_double(ladder_state *s) {
    ladder_split(s);
    ladder_double_split(s);
}

/* The top bit counts as 1 and the lowest as 0, so each of them takes only a doubling. */
CB_INLINE void run_ladder(ladder_state *s, const uint8_t *scalar) {
    fe_copy(s->x2, s->x1);
    fe_set(s->z2, 1);
    fe_copy(s->x3, s->x1);
    ladder_double(s);
    ladder_swap(s, 1);
    FIELD(ladder)(s, scalar, FIELD_BITS - 1, CLEARED_BITS);
    for (cb_count i = 0; i < CLEARED_BITS; i++) {
        ladder_double(s);
    }
}

#else

CB_INLINE void run_ladder(ladder_state *s, const uint8_t *scalar) {
    fe_set(s->x2, 1);
    fe_set(s->z2, 0);
    fe_copy(s->x3, s->x1);
    FIELD(ladder)(s, scalar, 8 * FIELD_BYTES, 0);
}

#endif

static CB_NOINLINE cb_stack_mark montgomery_mul(uint8_t *out, const uint8_t *scalar,
                                                const uint8_t *u) {
    ladder_state s;
    fe room;
    fe_load(s.x1, u);
#if defined(CLEARED_BITS) && FIELD_BITS % 8 != 0
    s.x1[FIELD_BYTES - 1] = u[FIELD_BYTES - 1] & ((1u << FIELD_BITS % 8) - 1);
#endif
    fe_set(s.z3, 1);
    run_ladder(&s, ladder_scalar(room, scalar));
    fe_inv(s.z2, s.z2);
    fe_mul(s.x2, s.x2, s.z2);
    fe_store(out, s.x2, s.z2);
    return fe_stack_below(2, 0);
}

#ifdef CLEARED_BITS

CB_REPLACEABLE int MONTGOMERY_MUL(uint8_t *out, const uint8_t *scalar, const uint8_t *u) {
    cb_stack_mark mark = montgomery_mul(out, scalar, u);
    int status = cb_refuse_zeros(out, FIELD_BYTES);
    cb_wipe_stack(mark);
    return status;
}

#else

CB_REPLACEABLE void MONTGOMERY_MUL(uint8_t *out, const uint8_t *scalar, const uint8_t *u) {
    cb_wipe_stack(montgomery_mul(out, scalar, u));
}

#endif
