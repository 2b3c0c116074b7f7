/* Written by derive.py from generators/math/formulas.py. Don't edit it. */
/* clang-format off */

#define ADDITION_ENTRIES 9
#define ADDITION \
    MUL + P, D, A,       /* DA = dif3 sum2 */ \
    MUL + Q, C, B,       /* CB = sum3 dif2 */ \
    ADD + C, P, Q,       /* U = DA + CB */ \
    SUB + D, P, Q,       /* V = DA - CB */ \
    SQR + P, C, 1,       /* X3 = U^2 */ \
    SQR + D, D, 1,       /* VV = V^2 */ \
    MUL + Q, D, X1,      /* Z3 = VV x1 */ \
    ADD + C, P, Q,       /* S3 = X3 + Z3 */ \
    SUB + D, P, Q,       /* D3 = X3 - Z3 */ \
    END

#define DOUBLING_ENTRIES 10
#define DOUBLING \
    SQR + A, A, 1,       /* AA = A^2 */ \
    SQR + B, B, 1,       /* BB = B^2 */ \
    SUB + P, A, B,       /* E = AA - BB */ \
    SQR + A, A, 1,       /* A4 = AA^2 */ \
    SQR + B, B, 1,       /* B4 = BB^2 */ \
    SQR + P, P, 1,       /* EE = E^2 */ \
    MULC + Q, P, 0,      /* K = c EE */ \
    ADD + A, A, Q,       /* S2 = A4 + K - EE */ \
    SUB + A, A, P,       /* S2 = A4 + K - EE */ \
    SUB + B, B, Q,       /* D2 = B4 - K */ \
    END
