/* A toy KEM in the manner of ElGamal's. A decapsulation key is the exponent, then the public key.
 */
#include <curvebench_harness.h>

#include "group.h"

void toy_encapsulate(uint8_t *ciphertext, uint8_t *shared, const uint8_t *public_key) {
    uint8_t random[4];
    cb_random_bytes(random, sizeof random);
    uint32_t key = load(public_key, 4);
    store(ciphertext, power(GENERATOR, load(random, 4)), 4);
    store(shared, power(key, load(random, 4)) ^ key, 4);
}

void toy_decapsulate(uint8_t *shared, const uint8_t *ciphertext, const uint8_t *secret_key) {
    store(shared, power(load(ciphertext, 4), load(secret_key, 4)) ^ load(secret_key + 4, 4), 4);
}
