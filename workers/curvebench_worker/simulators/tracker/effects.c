/* Collects an instruction's effects when it first runs, and keeps them. */
#include <stdlib.h>
#include <string.h>

#include "tracking.h"

enum { MAX_EFFECTS = 48, SMALL_CONSTANTS = 256 };

struct value slots[SLOTS];
struct description describing;

static struct effect effects[MAX_EFFECTS];
static slot next_temporary;
static unsigned next_constant;
static struct instruction_effects **described; /* by halfword of flash */

static uint32_t low_bits(unsigned count) {
    return (1ull << count) - 1;
}

/* Once the slots run out, a constant is merely public. */
slot effect_constant(uint32_t value) {
    if (value < SMALL_CONSTANTS)
        return FIRST_CONSTANT + value;
    if (next_constant == SLOTS)
        return PUBLIC_WORD;
    slots[next_constant] = value_known(value);
    return next_constant++;
}

/* With one register as both operands, the result depends on less of it, or on none. */
static void simplify_equal_operands(struct effect *effect) {
    if (effect->kind == EFFECT_ADD)
        effect->kind = EFFECT_DOUBLE;
    if (effect->kind == EFFECT_XOR || effect->kind == EFFECT_SUBTRACT ||
        effect->kind == EFFECT_BORROW)
        effect->a = effect->b = NO_SLOT;
}

static uint64_t written_by(const struct effect *effect) {
    static const slot flags[] = {FLAG_Z, FLAG_N, FLAG_V, FLAG_S, FLAG_H, FLAG_Z};
    uint64_t written = slot_set(effect->to) | slot_set(effect->also);
    for (unsigned bit = 0; bit < sizeof flags / sizeof *flags; bit++)
        if (effect->sets >> bit & 1)
            written |= slot_set(flags[bit]);
    return written;
}

slot effect_add(struct effect effect) {
    if (describing.effect_count == MAX_EFFECTS)
        bench_failure("an instruction has too many effects");
    if (!effect.to)
        effect.to = next_temporary++;
    if (!effect.also)
        effect.also = DISCARDED;
    if (!effect.width)
        effect.width = instruction_set.register_bits;
    if (effect.kind != EFFECT_BITS && effect.kind != EFFECT_LOAD && effect.kind != EFFECT_STORE)
        effect.mask = low_bits(effect.width);
    if (effect.a == effect.b && effect.a != PUBLIC_WORD)
        simplify_equal_operands(&effect);
    describing.changes_way |= effect.kind == EFFECT_BRANCH || effect.kind == EFFECT_JUMP;
    describing.writes |= written_by(&effect);
    if (effect.kind == EFFECT_LOAD)
        describing.loads |= slot_set(effect.to);
    effects[describing.effect_count++] = effect;
    return effect.to;
}

slot effect_field(slot to, slot from, unsigned low, unsigned count) {
    return EFFECT(BITS, .to = to, .a = from, .amount = low, .mask = low_bits(count));
}

slot effect_insert(slot to, slot rest, slot from, unsigned low, unsigned count) {
    return EFFECT(BITS, .to = to, .a = from, .c = rest, .amount = -low & 31,
                  .mask = low_bits(count) << low);
}

void effects_open(void) {
    described = allocate(image.flash.size / 2 * sizeof *described);
    slots[PUBLIC_WORD] = value_any(UINT32_MAX, 0);
    for (unsigned value = 0; value < SMALL_CONSTANTS; value++)
        slots[FIRST_CONSTANT + value] = value_known(value);
    next_constant = FIRST_CONSTANT + SMALL_CONSTANTS;
}

static __attribute__((noinline)) struct instruction_effects *describe(uint32_t address,
                                                                      unsigned context) {
    describing = (struct description){0};
    next_temporary = FIRST_TEMPORARY;
    describe_instruction(address, context);
    size_t size = describing.effect_count * sizeof *effects;
    struct instruction_effects *it = allocate(sizeof *it + size);
    it->description = describing;
    it->context = context;
    it->is_declared = declarations_start_at(address);
    memcpy(it->effects, effects, size);
    return it;
}

const struct instruction_effects *effects_at(uint32_t address, unsigned context) {
    struct instruction_effects **entry = &described[(address - image.flash.start) / 2];
    if (unlikely(!*entry || (*entry)->context != context)) {
        free(*entry);
        *entry = describe(address, context);
    }
    return *entry;
}

void tracker_forget(struct region changed) {
    uint32_t first = (changed.start - image.flash.start) / 2;
    for (uint32_t index = first; described && index < first + changed.size / 2; index++) {
        free(described[index]);
        described[index] = NULL;
    }
    places_forget();
}
