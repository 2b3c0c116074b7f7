/* A simulator's tracker acts when one of these is called. They differ in their operands only so
   that the compiler can't merge them. */
#include "curvebench_harness.h"

void cb_declassify(const volatile void *address, size_t length) {
    (void)length;
    __asm__ volatile("" : : "r"(address));
}

void cb_secret(const volatile void *address, size_t length) {
    __asm__ volatile("" : : "r"(address), "r"(length));
}
