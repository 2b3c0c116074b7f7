/* The calls under way. */
#include "tracking.h"

enum { MAX_DEPTH = 65536 };

struct call_frame call_frames[MAX_DEPTH];
unsigned call_depth;

static struct call_frame announced;
static bool is_announced;

void call_stack_start(void) {
    call_depth = 0;
    announced = (struct call_frame){.back = image.exit, .top = UINT32_MAX};
    is_announced = true;
}

void call_stack_call(uint32_t address, unsigned length) {
    uint64_t hash = hashed(call_frames[call_depth - 1].hash, address);
    announced = (struct call_frame){address, 0, address + length, machine_stack_top(), hash};
    is_announced = true;
}

void call_stack_arrive(uint32_t address) {
    if (is_announced) {
        is_announced = false;
        announced.entry = address;
        announced.hash = hashed(announced.hash, address);
        /* A call of the next instruction only reserves stack, as AVR's `rcall .` does. */
        if (address != announced.back && call_depth < MAX_DEPTH)
            call_frames[call_depth++] = announced;
        return;
    }
    /* A function may also be left by dropping its part of the stack, as longjmp does. */
    while (address != call_frames[call_depth - 1].back &&
           machine_stack_top() > call_frames[call_depth - 1].top)
        call_depth--;
    if (address == call_frames[call_depth - 1].back && call_depth > 1)
        call_depth--;
}
