/* Written by derive.py from generators/math/curves.py. Don't edit it. */
#ifndef CB_FP384_H
#define CB_FP384_H

/* The field modulo 2^384 - 317. */
#define FIELD(name) cb_fp384_##name
#define FIELD_BYTES 48
#define FIELD_BITS 384
#define FIELD_OFFSET 317
#define FIELD_LADDER_CONSTANT 11557
#define FIELD_INTEGER(name) cb_int384_##name

/* v^2 = u^3 + A u^2 + u, where (A + 2) / 4 is FIELD_LADDER_CONSTANT. */
#define MONTGOMERY_MUL cb_nums384_xmul

/* a x^2 + y^2 = 1 + d x^2 y^2 */
#define EDWARDS_MUL cb_nums384_mul
#define EDWARDS_A 1
#define COFACTOR_BITS 2

/* y^2 = x^3 - 3x + b */
#define WEIERSTRASS_MUL cb_nums384_wmul
#define WEIERSTRASS_B (-34568L)

#include "field.h"

#endif
