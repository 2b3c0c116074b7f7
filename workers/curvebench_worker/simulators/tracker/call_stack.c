/* The calls under way. */
#include "tracking.h"

enum { MAX_DEPTH = 65536, MAX_TRACED = 32 };

struct call_trace {
    uint32_t depth;
    uint32_t frames[][2]; /* call and entry, innermost first */
};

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

/* A recursive function may branch to its own return address. A helper in assembly may return with
 * something left on the stack. */
static bool returns(uint32_t from, uint32_t address) {
    const struct call_frame *frame = &call_frames[call_depth - 1];
    return address == frame->back &&
           (machine_stack_top() >= frame->top || !region_holds(function_at(address), from, 1));
}

void call_stack_arrive(uint32_t from, uint32_t address) {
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
    if (call_depth > 1 && returns(from, address))
        call_depth--;
}

struct call_trace *call_stack_trace(void) {
    unsigned depth = call_depth < MAX_TRACED ? call_depth : MAX_TRACED;
    struct call_trace *trace = allocate(sizeof *trace + depth * sizeof *trace->frames);
    trace->depth = depth;
    for (unsigned index = 0; index < depth; index++) {
        trace->frames[index][0] = call_frames[call_depth - 1 - index].call;
        trace->frames[index][1] = call_frames[call_depth - 1 - index].entry;
    }
    return trace;
}

void call_stack_reply(const struct call_trace *trace) {
    reply_word(trace->depth);
    reply(trace->frames, trace->depth * sizeof *trace->frames);
}
