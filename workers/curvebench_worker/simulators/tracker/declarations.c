/* Functions at which values become public or secret: the harness's, and those that the manifest
 * names. Each is caught at its first instruction, where the ABI says where the arguments are. */
#include "tracking.h"

enum { MAX_AWAITED = 1024, MAX_USES = 4096 };

/* As tracking.py sends them. */
enum action {
    REVEAL_RESULT,
    REVEAL_ARGUMENT,
    REVEAL_INPUT,  /* the memory at the argument, on entry */
    REVEAL_OUTPUT, /* the same, on return */
    MARK_OUTPUT,   /* as secret, on return */
    FREE_BRANCHES,
    FREE_ADDRESSES,
};
static struct declaration {
    uint32_t action, function;
    uint32_t argument; /* from 0 */
    uint32_t bytes;    /* or 0 if the next argument says how many */
    uint32_t sources;
} * declarations;
static unsigned declaration_count;

/* A declaration, as one call stack reaches it. */
static struct use {
    uint32_t declaration, most_bytes, has_freed;
    uint64_t stack_hash;
    struct call_trace *trace;
} * uses;
static unsigned use_count;

static struct awaited {
    unsigned use, depth;
    struct region memory;
} awaited[MAX_AWAITED];
static unsigned awaited_count;

void tracker_receive_declarations(void) {
    if (declarations)
        bench_failure("a session takes one list of declarations");
    declaration_count = receive_word();
    declarations = allocate((declaration_count + 1) * sizeof *declarations);
    receive(declarations, declaration_count * sizeof *declarations);
    uses = allocate((MAX_USES + declaration_count) * sizeof *uses);
    effects_open();
    shadow_open();
}

bool declarations_start_at(uint32_t address) {
    for (unsigned index = 0; index < declaration_count; index++)
        if (declarations[index].function == address && declarations[index].action < FREE_BRANCHES)
            return true;
    return false;
}

bool declarations_free(enum place_kind kind, uint32_t address) {
    if (kind == PLACE_DIVISION || kind == PLACE_UNKNOWN)
        return false;
    enum action action = kind == PLACE_ADDRESS ? FREE_ADDRESSES : FREE_BRANCHES;
    for (unsigned index = 0; index < declaration_count; index++)
        if (declarations[index].action == action &&
            declarations[index].function == function_at(address).start)
            return true;
    return false;
}

void declarations_start(void) {
    awaited_count = 0;
}

static uint32_t argument(unsigned index) {
    const slot *parts = instruction_set.arguments[index];
    uint32_t value = machine_register(parts[0] - FIRST_REGISTER);
    if (parts[1])
        value |= machine_register(parts[1] - FIRST_REGISTER) << instruction_set.register_bits;
    return value;
}

static bool reveal_argument(unsigned index) {
    const slot *parts = instruction_set.arguments[index];
    bool was_secret = false;
    for (int part = 0; part < 2 && parts[part]; part++) {
        struct value *value = &slots[parts[part]];
        uint32_t bits = machine_register(parts[part] - FIRST_REGISTER);
        was_secret |= value->secret != 0;
        tracked.revealed = hashed(tracked.revealed, bits & value->secret);
        value->secret = value->sources = 0;
    }
    return was_secret;
}

static void apply(struct use *use, struct region memory) {
    const struct declaration *declaration = &declarations[use->declaration];
    if (memory.size > use->most_bytes)
        use->most_bytes = memory.size;
    if (declaration->action == MARK_OUTPUT)
        shadow_mark(memory, declaration->sources);
    else if (declaration->action <= REVEAL_ARGUMENT)
        use->has_freed |= reveal_argument(declaration->argument);
    else
        use->has_freed |= shadow_reveal(memory);
}

/* The last instruction counts too, as it may be a tail call. Past the limit, further call stacks
 * are counted with another. */
static unsigned use_of(unsigned declaration) {
    uint64_t stack_hash = hashed(call_frames[call_depth - 1].hash, observer.address);
    unsigned other = use_count;
    for (unsigned index = 0; index < use_count; index++) {
        if (uses[index].declaration != declaration)
            continue;
        if (uses[index].stack_hash == stack_hash)
            return index;
        other = index;
    }
    if (use_count >= MAX_USES && other != use_count)
        return other;
    uses[use_count] = (struct use){declaration, 0, false, stack_hash, call_stack_trace()};
    return use_count++;
}

void declarations_enter(uint32_t function) {
    for (unsigned index = 0; index < declaration_count; index++) {
        const struct declaration *declaration = &declarations[index];
        if (declaration->function != function || declaration->action >= FREE_BRANCHES)
            continue;
        unsigned use = use_of(index);
        struct region memory = {0, 0};
        if (declaration->action >= REVEAL_INPUT) {
            memory.start = argument(declaration->argument);
            memory.size = declaration->bytes ?: argument(declaration->argument + 1);
        }
        if (declaration->action == REVEAL_ARGUMENT || declaration->action == REVEAL_INPUT)
            apply(&uses[use], memory);
        else if (awaited_count < MAX_AWAITED)
            awaited[awaited_count++] = (struct awaited){use, call_depth, memory};
        else
            bench_failure("declared functions are nested more than %d deep", MAX_AWAITED);
    }
}

void declarations_return(void) {
    while (awaited_count && awaited[awaited_count - 1].depth > call_depth) {
        const struct awaited *returned = &awaited[--awaited_count];
        apply(&uses[returned->use], returned->memory);
    }
}

void declarations_reply(void) {
    reply_word(use_count);
    for (const struct use *use = uses; use < uses + use_count; use++) {
        reply_word(use->declaration);
        reply_word(use->most_bytes);
        reply_word(use->has_freed);
        call_stack_reply(use->trace);
    }
}
