#include <stdint.h>
void f(uint8_t *o, const uint8_t *k, const uint8_t *b) {
    for (int i = 0; i < 16; i++)
        o[i] = k[i] ^ b[i];
}
