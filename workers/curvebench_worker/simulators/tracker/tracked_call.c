/* The beginning and the end of a tracked call: which bytes are secret, and which are left so. */
#include <string.h>

#include "tracking.h"

enum { MAX_SECRETS = 256 };

struct tracked_call tracked;

static struct {
    struct region buffers;
    uint32_t returns_value, count;
    struct {
        uint32_t offset, size, sources;
    } secrets[MAX_SECRETS];
    bool has_begun; /* the set-up has run */
} call;

void tracker_receive_secrets(uint32_t buffer_bytes) {
    call.buffers = (struct region){image.buffers, buffer_bytes};
    call.returns_value = receive_word();
    call.count = receive_word();
    if (call.count > MAX_SECRETS)
        bench_failure("more than %d secret ranges", MAX_SECRETS);
    receive(call.secrets, call.count * sizeof *call.secrets);
    call.has_begun = false;
    tracked = (struct tracked_call){0};
}

/* Static data and the heap keep what a set-up put there. The driver has renewed the rest. */
void tracker_enter(void) {
    shadow_learn(call.has_begun ? (struct region){heap_end(), image.ram.size} : image.ram);
    call.has_begun = true;
    shadow_mark(call.buffers, 0);
    for (unsigned index = 0; index < call.count; index++) {
        uint32_t start = image.buffers + call.secrets[index].offset;
        shadow_mark((struct region){start, call.secrets[index].size}, call.secrets[index].sources);
    }
    for (slot each = FLAG_C; each < LASTING_SLOTS; each++)
        slots[each] = value_any(slot_mask(each), 0);
    for (unsigned number = 0; number < instruction_set.general_registers; number++)
        slots[REGISTER(number)] = value_known(machine_register(number));
    steps_start();
}

void tracker_leave(void) {
    if (observer.stopped)
        return;
    steps_finish();
    if (!tracked.lost)
        shadow_check();
}

/* What the operation returns is no residue. */
static uint32_t reply_registers(void) {
    uint32_t sources = 0;
    for (slot each = FLAG_C; each < LASTING_SLOTS; each++) {
        if (!slots[each].secret || (call.returns_value && result_slots() & slot_set(each)))
            continue;
        const char *name = each < FIRST_REGISTER ? "flags" : register_name(each - FIRST_REGISTER);
        if (!name)
            continue;
        reply_word(slots[each].secret);
        reply_word(strlen(name));
        reply(name, strlen(name));
        sources |= slots[each].sources;
    }
    reply_word(0);
    return sources;
}

void tracker_reply(void) {
    reply(&tracked.revealed, sizeof tracked.revealed);
    reply_word(tracked.learned);
    reply_word(tracked.sources);
    shadow_reply(call.buffers);
    struct region stack = {observer.lowest_top, observer.entry_top - observer.lowest_top};
    uint32_t sources = shadow_reply(stack);
    sources |= reply_registers();
    reply_word(sources);
}

void tracker_reply_findings(void) {
    places_reply();
    declarations_reply();
}
