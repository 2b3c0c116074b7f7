/* What the harness offers the code under test, besides malloc, calloc, realloc and free. */
#ifndef CURVEBENCH_HARNESS_H
#define CURVEBENCH_HARNESS_H

#include <stddef.h>
#include <stdint.h>

/* Predictable random bytes: those of the vector or its seed, if the operation has any, or else one
   sequence that restarts with each input. */
void cb_random_bytes(uint8_t *out, size_t length);

/* From here on these bytes are public, or secret. Copies that were made earlier are not affected.
   Each use costs the call of an empty function. */
#define CB_DECLASSIFY(address, length) CB_NEVER_A_TAIL_CALL(cb_declassify(address, length))
#define CB_SECRET(address, length) CB_NEVER_A_TAIL_CALL(cb_secret(address, length))

#define CB_NEVER_A_TAIL_CALL(call)                                                                 \
    __extension__({                                                                                \
        call;                                                                                      \
        __asm__ volatile("");                                                                      \
    })

void cb_declassify(const volatile void *address, size_t length);
void cb_secret(const volatile void *address, size_t length);

#endif
