/* Written by derive.py from generators/math/curves.py. Don't edit it. */
#ifndef CB_FP379_H
#define CB_FP379_H

/* The field modulo 2^379 - 19. */
#define FIELD(name) cb_fp379_##name
#define FIELD_BYTES 48
#define FIELD_BITS 379
#define FIELD_OFFSET 19
#define FIELD_LADDER_CONSTANT 143306
#define FIELD_INTEGER(name) cb_int384_##name

/* v^2 = u^3 + A u^2 + u, where (A + 2) / 4 is FIELD_LADDER_CONSTANT. */
#define MONTGOMERY_MUL cb_ted379_xmul

/* a x^2 + y^2 = 1 + d x^2 y^2 */
#define EDWARDS_MUL cb_ted379_mul
#define EDWARDS_A (-1)
#define COFACTOR_BITS 3

#include "field.h"

#endif
