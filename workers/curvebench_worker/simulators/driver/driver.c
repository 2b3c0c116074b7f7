/* Loads one image, boots it, and serves calls until its standard input closes. */
#include <stdio.h>
#include <string.h>

#include "driver.h"
#include "tracker.h"

enum { COMMAND_CALL = 1, COMMAND_DIFFERENCE = 2, COMMAND_REPROGRAM = 3, COMMAND_INTERRUPTED = 4 };
enum { COMMAND_DECLARE = 5, COMMAND_TRACK = 6, COMMAND_FINDINGS = 7 };
enum { MAX_BOOT_CYCLES = 100000000 };
/* What free RAM holds, as on a board. Zeros would hide a wipe that goes too far. */
enum { FILLING = 0xa5 };

struct call {
    uint64_t max_cycles;
    uint32_t profile, argument_count, arguments[MAX_ARGUMENTS], size;
    uint8_t *buffers, *setup_buffers;
    bool interrupted, interrupts_enabled, tracked;
};

static uint8_t *ram_when_ready;
static struct observer after_boot;

static void say_where_it_failed(const char *stage) {
    size_t length = strlen(observer.cause);
    snprintf(observer.cause + length, sizeof observer.cause - length, ", in %s", stage);
}

static void boot(void) {
    image_attach_ram(machine_open());
    observer_start(MAX_BOOT_CYCLES, false, false);
    machine_boot();
    if (observer.stopped) {
        say_where_it_failed("start-up");
    } else {
        image.heap_start = read_variable(image.heap_break);
        uint32_t free_bytes = image.ram.start + image.ram.size - image.heap_start;
        memset(ram_at(image.heap_start, free_bytes), FILLING, free_bytes);
    }
    after_boot = observer;
    ram_when_ready = allocate(image.ram.size);
    memcpy(ram_when_ready, ram_at(image.ram.start, image.ram.size), image.ram.size);
}

static void receive_call(struct call *call) {
    receive(&call->max_cycles, sizeof call->max_cycles);
    call->profile = receive_word();
    call->argument_count = receive_word();
    if (call->argument_count > MAX_ARGUMENTS)
        bench_failure("more than %d arguments", MAX_ARGUMENTS);
    receive(call->arguments, call->argument_count * sizeof *call->arguments);
    call->size = receive_word();
    ram_at(image.buffers, call->size);
    receive(call->buffers, call->size);
    uint32_t setup_size = receive_word();
    if (setup_size > call->size)
        bench_failure("the set-up's buffers are larger than the operation's");
    receive(call->setup_buffers, setup_size);
    memset(call->setup_buffers + setup_size, 0, call->size - setup_size);
}

static void check_untouched(uint32_t start, uint32_t size) {
    const uint8_t *now = ram_at(start, size), *before = ram_when_ready + (start - image.ram.start);
    if (!memcmp(now, before, size))
        return;
    uint32_t offset = 0;
    while (now[offset] == before[offset])
        offset++;
    observe_fault("wrote to 0x%04x, outside its buffers, static data, heap and stack; seen on "
                  "the return",
                  start + offset);
}

static int32_t run_function(uint32_t function, const struct call *call) {
    if (call->tracked)
        observer_track();
    machine_restore();
    if (observer.interrupting)
        interrupts_start(call->interrupts_enabled);
    int32_t returned = machine_call(function, call->arguments, call->argument_count);
    if (observer.interrupting)
        interrupts_finish(call->interrupts_enabled);
    check_untouched(image.sealed.start, image.sealed.size);
    observer_finish();
    if (!observer.stopped)
        check_untouched(heap_end(), observer.lowest_top - heap_end());
    if (observer.tracking)
        tracker_leave();
    return returned;
}

static uint32_t stack_depth(void) {
    return observer.entry_top - observer.lowest_top;
}

static int32_t run_call(const struct call *call, bool comparing) {
    if (after_boot.stopped) {
        observer = after_boot;
        return 0;
    }
    memcpy(ram_at(image.ram.start, image.ram.size), ram_when_ready, image.ram.size);
    uint8_t *buffers = ram_at(image.buffers, call->size);
    struct observer after_setup = {0};
    if (image.setup) {
        memcpy(buffers, call->setup_buffers, call->size);
        observer_start(call->max_cycles, false, false);
        run_function(image.setup, call);
        if (!observer.stopped && memcmp(buffers, call->setup_buffers, call->size))
            observe_fault("wrote to the output or an input");
        if (observer.stopped) {
            say_where_it_failed("the set-up function");
            return 0;
        }
        after_setup = observer;
        /* What the set-up left on the stack is not the operation's residue. */
        memset(ram_at(observer.lowest_top, stack_depth()), FILLING, stack_depth());
    }
    memcpy(buffers, call->buffers, call->size);
    bool is_plain = !comparing && !call->interrupted && !call->tracked;
    observer_start(call->max_cycles, call->profile && is_plain, comparing);
    observer.hazard = after_setup.hazard;
    observer.trace = after_setup.trace;
    if (call->interrupted)
        observer_interrupt();
    return run_function(image.operation, call);
}

static void run_comparing(const struct call *call) {
    run_call(call, true);
}

static void reply_cause(uint32_t address, const char *cause) {
    reply_word(address);
    reply_word(strlen(cause));
    reply(cause, strlen(cause));
}

static void serve_call(const struct call *call) {
    int32_t returned = run_call(call, false);
    reply_word(observer.status);
    if (observer.status != STATUS_RETURNED) {
        reply_cause(observer.fault_address, observer.cause);
        return;
    }
    reply(&observer.cycles, sizeof observer.cycles);
    reply(&observer.instructions, sizeof observer.instructions);
    reply(&observer.trace, sizeof observer.trace);
    reply_word(returned);
    reply_word(read_variable(image.heap_peak));
    reply(ram_at(image.buffers, call->size), call->size);
    reply_word(stack_depth());
    reply(ram_at(observer.lowest_top, stack_depth()), stack_depth());
    profile_reply();
    reply_cause(observer.hazard.address, observer.hazard.cause ? observer.hazard.cause : "");
}

static void serve_tracked(const struct call *call) {
    tracker_receive_secrets(call->size);
    run_call(call, false);
    if (observer.stopped)
        bench_failure("a call failed while it was tracked: %s", observer.cause);
    tracker_reply();
}

static void reprogram(void) {
    for (uint32_t segments = receive_word(); segments; segments--) {
        struct region changed = image_receive_segment();
        machine_reprogram(changed);
        tracker_forget(changed);
    }
}

int main(void) {
    static struct call first, second;
    protocol_open();
    image_receive();
    boot();
    first.buffers = allocate(image.ram.size);
    second.buffers = allocate(image.ram.size);
    first.setup_buffers = allocate(image.ram.size);
    second.setup_buffers = allocate(image.ram.size);

    for (uint32_t command; receive_command(&command); reply_done()) {
        if (command == COMMAND_REPROGRAM) {
            reprogram();
            continue;
        }
        if (command == COMMAND_DECLARE) {
            tracker_receive_declarations();
            continue;
        }
        if (command == COMMAND_FINDINGS) {
            tracker_reply_findings();
            continue;
        }
        receive_call(&first);
        first.interrupted = command == COMMAND_INTERRUPTED;
        first.tracked = command == COMMAND_TRACK;
        if (command == COMMAND_CALL) {
            serve_call(&first);
        } else if (command == COMMAND_TRACK) {
            serve_tracked(&first);
        } else if (command == COMMAND_INTERRUPTED) {
            first.interrupts_enabled = receive_word();
            serve_call(&first);
            reply(&interruptions, sizeof interruptions);
        } else if (command == COMMAND_DIFFERENCE) {
            receive_call(&second);
            struct difference found = first_difference(run_comparing, &first, &second);
            reply(&found, sizeof found);
        } else {
            bench_failure("unknown command %u", command);
        }
    }
    return 0;
}
