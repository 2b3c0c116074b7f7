/* Follows Unicorn from instruction to instruction, and tells the observer and the timing model. */
#ifndef ARM_FOLLOW_H
#define ARM_FOLLOW_H

#include <stdbool.h>
#include <stdint.h>
#include <unicorn/unicorn.h>

#include "tracker.h"

/* Where a Cortex-M start-up enables the FPU. */
enum { SYSTEM_CONTROL_SIZE = 0x1000 };
#define SYSTEM_CONTROL_START 0xe000e000u

void follow_attach(uc_engine *unicorn);

/* Decode these bytes of flash afresh when they next run. */
void follow_forget(uint32_t address, uint32_t size);

/* Run from `start` until the next instruction is at `goal` or the observer says stop. */
void follow(uint32_t start, uint32_t goal, bool booting);

/* The instruction that is being observed, as the tracker needs it. */
struct step follow_upcoming(uint32_t address);

#endif
