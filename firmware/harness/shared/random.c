#include "curvebench_harness.h"

/* Marsaglia's xorshift32, counted from a fixed seed so that cleared RAM is its start. */
#define SEED 0x9e3779b9UL
uint32_t cb_random_state;

void cb_random_bytes(uint8_t *out, size_t length) {
    uint32_t state = cb_random_state ^ SEED;
    while (length--) {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
        *out++ = (uint8_t)(state >> 24);
    }
    cb_random_state = state ^ SEED;
}
