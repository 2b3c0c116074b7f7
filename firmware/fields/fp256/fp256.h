/* Written by derive.py from generators/math/curves.py. Don't edit it. */
#ifndef CB_FP256_H
#define CB_FP256_H

/* The field modulo 2^256 - 189. */
#define FIELD(name) cb_fp256_##name
#define FIELD_BYTES 32
#define FIELD_BITS 256
#define FIELD_OFFSET 189
#define FIELD_LADDER_CONSTANT 15343
#define FIELD_INTEGER(name) cb_int256_##name

/* v^2 = u^3 + A u^2 + u, where (A + 2) / 4 is FIELD_LADDER_CONSTANT. */
#define MONTGOMERY_MUL cb_nums256_xmul

/* a x^2 + y^2 = 1 + d x^2 y^2 */
#define EDWARDS_MUL cb_nums256_mul
#define EDWARDS_A 1
#define COFACTOR_BITS 2

/* y^2 = x^3 - 3x + b */
#define WEIERSTRASS_MUL cb_nums256_wmul
#define WEIERSTRASS_B 152961L

#include "field.h"

#endif
