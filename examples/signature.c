/* A toy signature scheme in the manner of Schnorr's. A signature is g^k, then k + e * secret. */
#include <curvebench_harness.h>
#include <stdbool.h>

#include "group.h"

static uint16_t challenge(uint32_t commitment, const uint8_t *message, size_t length) {
    for (size_t i = 0; i < length; i++) {
        commitment = (commitment ^ message[i]) * 16777619u;
    }
    return commitment >> 16;
}

void toy_sign(uint8_t *signature, const uint8_t *secret, const uint8_t *message, size_t length) {
    uint8_t random[7];
    cb_random_bytes(random, sizeof random);
    uint64_t nonce = load(random, sizeof random);
    uint32_t commitment = power(GENERATOR, nonce);
    store(signature, commitment, 4);
    store(signature + 4, nonce + challenge(commitment, message, length) * load(secret, 4), 8);
}

bool toy_verify(const uint8_t *signature, const uint8_t *key, const uint8_t *message,
                size_t length) {
    uint32_t commitment = load(signature, 4);
    uint32_t right =
        multiply(commitment, power(load(key, 4), challenge(commitment, message, length)));
    return commitment < PRIME && power(GENERATOR, load(signature + 4, 8)) == right;
}
