/* A toy AEAD behind NIST's API, with a 32-bit state and a 4-byte tag. It offers no security. */
#include <stddef.h>
#include <stdint.h>

typedef unsigned long long length_t;

static uint32_t mix(uint32_t state, uint8_t byte) {
    state = (state ^ byte) * 2654435761u;
    return (state << 13 | state >> 19) + 1;
}

static uint32_t absorb(uint32_t state, const uint8_t *bytes, size_t length) {
    while (length--) {
        state = mix(state, *bytes++);
    }
    return mix(state, 0x80);
}

int crypto_aead_encrypt(uint8_t *c, length_t *clen, const uint8_t *m, length_t mlen,
                        const uint8_t *ad, length_t adlen, const uint8_t *nsec, const uint8_t *npub,
                        const uint8_t *k) {
    (void)nsec;
    uint32_t state = absorb(absorb(absorb(0, k, 8), npub, 4), ad, adlen);
    for (size_t i = 0; i < mlen; i++) {
        c[i] = m[i] ^ state;
        state = mix(state, c[i]);
    }
    state = absorb(state, k, 8);
    for (int i = 0; i < 4; i++) {
        c[mlen + i] = state >> 8 * i;
    }
    *clen = mlen + 4;
    return 0;
}

int crypto_aead_decrypt(uint8_t *m, length_t *mlen, uint8_t *nsec, const uint8_t *c, length_t clen,
                        const uint8_t *ad, length_t adlen, const uint8_t *npub, const uint8_t *k) {
    (void)nsec;
    if (clen < 4) {
        return -1;
    }
    size_t length = *mlen = clen - 4;
    uint32_t state = absorb(absorb(absorb(0, k, 8), npub, 4), ad, adlen);
    for (size_t i = 0; i < length; i++) {
        m[i] = c[i] ^ state;
        state = mix(state, c[i]);
    }
    state = absorb(state, k, 8);
    for (int i = 0; i < 4; i++) {
        state ^= (uint32_t)c[length + i] << 8 * i;
    }
    return -(int)((state | (0 - state)) >> 31);
}
