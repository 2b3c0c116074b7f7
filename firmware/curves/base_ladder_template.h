/* The public key of RFC 7748 by the ladder, which needs no table. */
#include "cb_curves.h"
#include "field.h"

void MONTGOMERY_BASE_MUL(uint8_t *out, const uint8_t *scalar) {
    fe u;
    fe_set(u, MONTGOMERY_BASE_U);
    MONTGOMERY_MUL(out, scalar, u);
}
