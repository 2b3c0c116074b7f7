/* What the harness offers the code under test, besides malloc, calloc, realloc and free. */
#ifndef CURVEBENCH_HARNESS_H
#define CURVEBENCH_HARNESS_H

#include <stddef.h>
#include <stdint.h>

/* Predictable random bytes: those of the vector or its seed, if the operation has any, or else one
   sequence that restarts with each input. */
void cb_random_bytes(uint8_t *out, size_t length);

#endif
