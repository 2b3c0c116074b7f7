#include <stdint.h>
#include <string.h>
void check(uint8_t *ok, const uint8_t *k, const uint8_t *m, const uint8_t *tag) {
    uint8_t t[8];
    for (volatile uint32_t i = 0; i < 250000; i++) {
    } /* stands for a slow cipher */
    for (int i = 0; i < 8; i++)
        t[i] = (uint8_t)((k[i] ^ m[i]) * 167 + k[(i + 1) & 7] + 13);
    unsigned d = (unsigned)memcmp(t, tag, 8); /* ends at the first difference */
    ok[0] = (uint8_t)((d | -d) >> (8 * sizeof d - 1)) ^ 1;
}
