/* A toy group for the examples: powers of 7 modulo 2^31 - 1. It offers no security. */
#ifndef GROUP_H
#define GROUP_H

#include <stdint.h>

#define PRIME 0x7fffffffu
#define GENERATOR 7u

static inline uint32_t multiply(uint32_t a, uint32_t b) {
    uint64_t product = (uint64_t)a * b;
    uint32_t sum = (uint32_t)(product & PRIME) + (uint32_t)(product >> 31);
    return (sum & PRIME) + (sum >> 31);
}

/* It multiplies for every bit, and keeps the product by a mask. */
static inline uint32_t power(uint32_t base, uint64_t exponent) {
    uint32_t result = 1;
    for (int bit = 0; bit < 64; bit++, exponent >>= 1) {
        uint32_t mask = 0 - (uint32_t)(exponent & 1);
        result ^= mask & (result ^ multiply(result, base));
        base = multiply(base, base);
    }
    return result;
}

static inline uint64_t load(const uint8_t *bytes, int count) {
    uint64_t value = 0;
    while (count--) {
        value = value << 8 | bytes[count];
    }
    return value;
}

static inline void store(uint8_t *bytes, uint64_t value, int count) {
    for (int i = 0; i < count; i++, value >>= 8) {
        bytes[i] = (uint8_t)value;
    }
}

#endif
