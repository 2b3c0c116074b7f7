/* Applies each instruction's effects, just before the machine executes it. */
#include "tracking.h"

/* The instruction under way, and what it leaves for the next one to settle. */
static struct {
    uint32_t address;
    uint32_t condition_sources; /* of the secret that decides whether it takes effect, if any */
    struct place *conditional;
    uint64_t writes;
    bool is_unsettled, has_jumped, has_called, reveals_way;
    struct place *timed;
    uint64_t start_cycles;
} current;

static void note_branch(uint32_t sources, bool has_two_ways) {
    struct place *place = place_note(PLACE_BRANCH, current.address, sources);
    place->traits |= TIME_VARIES;
    current.reveals_way = place->is_declared;
    if (has_two_ways)
        branch_open(place, sources, current.writes);
    else
        place->traits |= COMPUTED;
}

static void time_instruction(struct place *place) {
    place->traits |= TIME_VARIES;
    current.timed = place;
    current.start_cycles = observer.cycles;
    current.is_unsettled = true;
}

static enum trait memory_of(const struct effect *access, uint32_t address) {
    bool in_flash = access->origin == FIRST_ADDRESS_IN_FLASH ||
                    (!region_holds(image.ram, address, 1) && region_holds(image.flash, address, 1));
    return in_flash ? TOUCHES_FLASH : TOUCHES_RAM;
}

static __attribute__((noinline)) void note_address(const struct effect *access, uint32_t address) {
    const struct value *a = &slots[access->a], *b = &slots[access->b];
    struct place *place = place_note(PLACE_ADDRESS, current.address, a->sources | b->sources);
    place->traits |= memory_of(access, address);
    if ((a->secret | b->secret) & access->alignment)
        time_instruction(place);
    if (place->is_declared)
        tracked.revealed = hashed(tracked.revealed, address);
}

/* The verdict is lost, so there is no need to raise further alarms from here. */
static void note_unknown(void) {
    place_note(PLACE_UNKNOWN, current.address, tracked.sources)->traits |= TIME_VARIES;
    for (slot each = FLAG_C; each < LASTING_SLOTS; each++)
        slots[each] = value_any(slot_mask(each), slots[each].sources);
    tracked.lost = true;
}

static inline uint32_t address_of(const struct effect *access, const struct step *step) {
    uint32_t origin = access->origin == ADDRESS_ZERO ? 0 : step->data[access->origin == 1];
    uint32_t address = origin + access->offset;
    if (unlikely(slots[access->a].secret | slots[access->b].secret))
        note_address(access, address);
    if (unlikely(current.conditional != NULL))
        current.conditional->traits |= memory_of(access, address);
    return address;
}

/* What is found or put at a secret address is secret too. */
static inline struct value through_address(const struct effect *access, struct value data) {
    uint32_t sources = slots[access->a].sources | slots[access->b].sources;
    if (unlikely(sources))
        return value_any(UINT32_MAX >> (32 - 8 * access->amount), sources | data.sources);
    return data;
}

static inline struct value load(const struct effect *access, const struct step *step) {
    bool in_flash = access->origin == FIRST_ADDRESS_IN_FLASH;
    return through_address(access, shadow_load(address_of(access, step), access->amount, in_flash));
}

static inline void store(const struct effect *access, const struct step *step) {
    uint32_t address = address_of(access, step);
    struct value data = through_address(access, slots[access->c]);
    if (unlikely(current.condition_sources))
        data = value_either(data, shadow_load(address, access->amount, false),
                            current.condition_sources);
    if (unlikely(open_branches))
        branches_note_store(address, access->amount);
    shadow_store(address, access->amount, data);
}

static inline void set_flags(const struct effect *effect, struct value result,
                             struct value overflow) {
    struct value negative = value_bit(result, effect->width - 1);
    if (effect->sets & SETS_Z)
        slots[FLAG_Z] = value_is_zero(result);
    if (effect->sets & CLEARS_Z)
        slots[FLAG_Z] = value_and(slots[FLAG_Z], value_is_zero(result));
    if (effect->sets & SETS_N)
        slots[FLAG_N] = negative;
    if (effect->sets & SETS_V)
        slots[FLAG_V] = overflow;
    if (effect->sets & SETS_S)
        slots[FLAG_S] = value_xor(negative, overflow);
}

/* Most sums in cryptographic code are secret through and through, and so are their flags. */
static inline bool add_secrets(const struct effect *effect) {
    const struct value *a = &slots[effect->a], *b = &slots[effect->b], *c = &slots[effect->c];
    uint32_t secret = c->secret ? a->secret | b->secret : a->secret & b->secret;
    if ((secret & effect->mask) != effect->mask || effect->kind == EFFECT_DOUBLE)
        return false;
    uint32_t sources = a->sources | b->sources | c->sources;
    struct value flag = {0, 1, 1, sources};
    slots[effect->to] = (struct value){0, effect->mask, effect->mask, sources};
    slots[effect->also] = flag;
    if (effect->sets & SETS_Z)
        slots[FLAG_Z] = flag;
    if (effect->sets & CLEARS_Z)
        slots[FLAG_Z] = value_and(slots[FLAG_Z], flag);
    if (effect->sets & SETS_N)
        slots[FLAG_N] = flag;
    if (effect->sets & SETS_V)
        slots[FLAG_V] = flag;
    if (effect->sets & SETS_S)
        slots[FLAG_S] = flag;
    if (effect->sets & SETS_H)
        slots[FLAG_H] = flag;
    return true;
}

static void add(const struct effect *effect) {
    uint32_t mask = effect->mask;
    bool borrows = effect->kind == EFFECT_BORROW;
    struct value a = value_masked(slots[effect->a], mask), carry = slots[effect->c];
    struct value b = borrows || effect->kind == EFFECT_SUBTRACT
                         ? value_not(slots[effect->b], mask)
                         : value_masked(slots[effect->b], mask);
    struct sum sum = effect->kind == EFFECT_DOUBLE
                         ? value_doubled(a, carry)
                         : value_add(a, b, borrows ? value_not(carry, 1) : carry);
    struct value result = value_masked(sum.result, mask);
    struct value carries = borrows ? value_not(sum.carries, mask) : sum.carries;
    carry = value_bit(carries, effect->width - 1);
    slots[effect->to] = result;
    slots[effect->also] = carry;
    if (effect->sets)
        set_flags(effect, result, value_xor(carry, value_bit(carries, effect->width - 2)));
    if (effect->sets & SETS_H)
        slots[FLAG_H] = value_bit(carries, 3);
}

/* As ARM's barrel shifter does it, for 32 bits. */
static struct value shift(const struct effect *effect) {
    struct value a = slots[effect->a], by = value_masked(slots[effect->b], 0xff);
    struct value *carry = &slots[effect->also];
    unsigned count = by.bits;
    if (by.unknown) {
        *carry = value_any(1, a.sources | by.sources | slots[effect->c].sources);
        return value_any(UINT32_MAX, a.sources | by.sources);
    }
    if (!count) {
        *carry = slots[effect->c];
        return a;
    }
    if (effect->amount == SHIFT_ROTATE) {
        *carry = value_bit(a, (count - 1) % 32);
        return value_rotated_right(a, count);
    }
    if (effect->amount == SHIFT_RIGHT_SIGNED) {
        *carry = value_bit(a, count < 32 ? count - 1 : 31);
        count = count < 32 ? count : 31;
        return value_sign_extended(value_rotated_right(a, count), 32 - count);
    }
    if (count > 32)
        return *carry = value_known(0);
    if (effect->amount == SHIFT_LEFT) {
        *carry = value_bit(a, 32 - count);
        return value_masked(value_rotated_right(a, -count), (uint64_t)UINT32_MAX << count);
    }
    *carry = value_bit(a, count - 1);
    return value_masked(value_rotated_right(a, count), (uint64_t)UINT32_MAX >> count);
}

static inline bool is_known_zero(const struct value *value) {
    return !(value->bits | value->unknown);
}

static inline __attribute__((always_inline)) void apply(const struct effect *effect,
                                                        const struct step *step) {
    const struct value *a = &slots[effect->a], *b = &slots[effect->b], *c = &slots[effect->c];
    uint32_t mask = effect->mask;
    struct value result;
    switch ((enum effect_kind)effect->kind) {
    case EFFECT_COPY:
        result = value_masked(*a, mask);
        break;
    case EFFECT_BITS:
        result = value_or(value_masked(value_rotated_right(*a, effect->amount), mask),
                          value_masked(*c, ~mask));
        break;
    case EFFECT_SIGN_EXTEND:
        result = value_masked(value_sign_extended(*a, effect->amount), mask);
        break;
    case EFFECT_SHIFT:
        result = shift(effect);
        break;
    case EFFECT_AND:
        result = value_masked(value_and(*a, *b), mask);
        break;
    case EFFECT_OR:
        result = value_masked(value_or(*a, *b), mask);
        break;
    case EFFECT_XOR:
        result = value_masked(value_xor(*a, *b), mask);
        break;
    case EFFECT_IS_ZERO:
        result = value_is_zero(*a);
        break;
    case EFFECT_ADD:
    case EFFECT_DOUBLE:
    case EFFECT_SUBTRACT:
    case EFFECT_BORROW:
        if (!add_secrets(effect))
            add(effect);
        return;
    case EFFECT_MULTIPLY:
        result = value_masked(value_multiply(*a, *b), mask);
        break;
    case EFFECT_PRODUCT:
        result = is_known_zero(a) || is_known_zero(b) ? value_known(0)
                                                      : value_any(mask, a->sources | b->sources);
        slots[effect->also] = result;
        break;
    case EFFECT_MIX:
        result = slots[effect->also] = value_any(mask, a->sources | b->sources | c->sources);
        break;
    case EFFECT_LOAD:
        result = load(effect, step);
        break;
    case EFFECT_STORE:
        store(effect, step);
        return;
    case EFFECT_BRANCH:
    case EFFECT_JUMP:
        if (unlikely(a->secret | b->secret | c->secret))
            note_branch(a->sources | b->sources | c->sources, effect->kind == EFFECT_BRANCH);
        return;
    case EFFECT_DIVIDE:
        if (a->secret | b->secret)
            time_instruction(place_note(PLACE_DIVISION, current.address, a->sources | b->sources));
        return;
    default:
        note_unknown();
        return;
    }
    slots[effect->to] = result;
    if (effect->sets)
        set_flags(effect, result, value_known(0));
}

static void apply_all(const struct instruction_effects *it, const struct step *step) {
    const struct effect *end = it->effects + it->description.effect_count;
    for (const struct effect *effect = it->effects; effect < end; effect++)
        apply(effect, step);
}

/* For some secrets it takes effect and for others not, so its results may be the old or the new. */
static __attribute__((noinline)) void apply_on_secret(const struct instruction_effects *it,
                                                      const struct step *step, uint32_t sources) {
    struct place *place = place_note(PLACE_CONDITION, step->address, sources);
    place->ways |= 1 << step->fails;
    if (it->description.is_slow)
        time_instruction(place);
    if (place->is_declared && it->description.is_slow)
        tracked.revealed = hashed(tracked.revealed, step->fails);

    struct value before[LASTING_SLOTS];
    for (uint64_t left = it->description.writes; left; left &= left - 1)
        before[__builtin_ctzll(left)] = slots[__builtin_ctzll(left)];
    current.condition_sources = sources;
    current.conditional = place;
    apply_all(it, step);
    current.condition_sources = 0;
    current.conditional = NULL;
    for (uint64_t left = it->description.writes; left; left &= left - 1) {
        slot each = __builtin_ctzll(left);
        slots[each] = value_either(slots[each], before[each], sources);
    }
}

/* Control has reached `address`, so the last instruction's way and cycles are known. */
static void settle(uint32_t address) {
    if (current.timed)
        place_took(current.timed, observer.cycles - current.start_cycles);
    if (current.reveals_way)
        tracked.revealed = hashed(tracked.revealed, address);
    if (current.has_jumped)
        call_stack_arrive(current.address, address);
    current.timed = NULL;
    current.is_unsettled = current.has_jumped = current.reveals_way = false;
}

/* A loop may start at a function's first instruction, and then enters nothing. */
static bool enters_function(uint32_t address) {
    return current.has_called || !region_holds(function_at(address), current.address, 1);
}

void tracker_step(const struct step *step) {
    const struct instruction_effects *it = effects_at(step->address, step->context);
    const struct description *description = &it->description;
    if (current.is_unsettled) {
        settle(step->address);
        if (open_branches)
            branches_arrive(step->address, description);
        declarations_return();
    } else if (unlikely(open_branches)) {
        branches_arrive(step->address, description);
    }
    if (unlikely(it->is_declared) && enters_function(step->address))
        declarations_enter(step->address);
    current.address = step->address;
    current.writes = description->writes;
    current.has_called = false;

    if (description->changes_way)
        current.is_unsettled = current.has_jumped = true;
    if (description->condition[0]) {
        const slot *flags = description->condition;
        uint32_t sources =
            slots[flags[0]].sources | slots[flags[1]].sources | slots[flags[2]].sources;
        if (sources && !description->changes_way) {
            apply_on_secret(it, step, sources);
            return;
        }
        if (sources)
            note_branch(sources, true);
        if (step->fails)
            return;
    }
    if (description->calls) {
        call_stack_call(step->address, description->length);
        current.has_called = true;
    }
    apply_all(it, step);
}

void steps_start(void) {
    current = (typeof(current)){.is_unsettled = true, .has_jumped = true, .has_called = true};
    call_stack_start();
    branches_start();
    declarations_start();
}

void steps_finish(void) {
    settle(image.exit);
    call_depth = 0;
    branches_arrive(image.exit, &(struct description){0});
    declarations_return();
}
