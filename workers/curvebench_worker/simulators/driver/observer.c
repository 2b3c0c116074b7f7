/* Limits, faults and the depth of the stack. */
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

#include "driver.h"
#include "tracker.h"

struct observer observer;

void observer_start(uint64_t max_cycles, bool profiling, bool comparing) {
    observer = (struct observer){
        .max_cycles = max_cycles,
        .quiet = {0, profiling || comparing ? 0 : UINT32_MAX},
        .profiling = profiling,
        .comparing = comparing,
    };
    if (profiling)
        profile_start();
}

void observer_interrupt(void) {
    observer.interrupting = true;
    observer.quiet.size = 0;
}

void observer_track(void) {
    observer.tracking = true;
    observer.quiet.size = 0;
}

void observer_stop(void) {
    observer.stopped = true;
    observer.quiet.size = observer.counted.size = 0;
}

void observe_fault(const char *format, ...) {
    if (observer.stopped)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(observer.cause, sizeof observer.cause, format, arguments);
    va_end(arguments);
    observer.status = STATUS_CRASH;
    observer.fault_address = observer.address;
    observer_stop();
}

static void time_out(void) {
    observe_fault("no return within %" PRIu64 " cycles", observer.max_cycles);
    observer.status = STATUS_TIMEOUT;
}

bool observer_attend(uint32_t address) {
    if (observer.stopped)
        return false;
    if (observer.cycles >= observer.max_cycles)
        time_out();
    else if (observer.tracking)
        machine_track(address);
    else if (observer.comparing)
        difference_event(EVENT_INSTRUCTION, address);
    else if (observer.profiling)
        profile_step(address);
    else if (observer.interrupting)
        interrupts_step();
    return !observer.stopped;
}

void observe_entry(uint32_t top) {
    observer.entry_top = top;
    observer.address = image.ready;
    observer_deepen(top);
    if (observer.tracking)
        tracker_enter();
}

/* The deepest stack must clear the largest heap, whenever each came about. That covers every
 * moment between, and a board judges it in the same way. */
void observer_deepen(uint32_t top) {
    uint64_t data_end = heap_end();
    observer.lowest_top = top;
    if (top < data_end)
        observe_fault("the stack ran into data, %u bytes deep: it reached 0x%04x, and data end at "
                      "0x%04" PRIx64,
                      observer.entry_top - top, top, data_end);
}

void observer_finish(void) {
    if (!observer.stopped && observer.cycles > observer.max_cycles)
        time_out();
    if (!observer.stopped)
        observer_deepen(observer.lowest_top); /* the heap may have grown since */
}
