/* The encodings are those of the ARMv7-M Architecture Reference Manual, chapter A6. Moves are
 * exact, since integer code parks its values in the FPU's registers. */
#include "thumb_float_effects.h"

#include "arm_effects.h"

enum { FLOAT_REGISTERS = 32 };

/* The number of the first single register, from a field of four bits and one of one. */
static unsigned number_at(uint32_t op, unsigned four, unsigned one, bool is_double) {
    return 2 * arm_bits(op, four + 3, four) + (arm_bit(op, one) << (is_double ? 5 : 0));
}

static void move(slot core, unsigned number, bool to_core) {
    slot own = ARM_FIRST_FLOAT + number;
    if (number < FLOAT_REGISTERS && core != REGISTER(ARM_PC))
        EFFECT(COPY, .to = to_core ? core : own, .a = to_core ? own : core);
    else
        EFFECT(UNKNOWN);
}

static void transfer(const struct thumb_instruction *it, uint32_t op) {
    const struct arm_access *access = &it->common.access;
    unsigned first = number_at(op, 12, 22, arm_bit(op, 8)), count = access->bytes / 4;
    uint32_t step = arm_bit(op, 23) ? access->bytes : -access->bytes;
    if (!count || first + count > FLOAT_REGISTERS || (arm_bit(op, 8) && count % 2)) {
        EFFECT(UNKNOWN);
        return;
    }
    slot data[FLOAT_REGISTERS];
    for (unsigned index = 0; index < count; index++)
        data[index] = ARM_FIRST_FLOAT + first + index;
    arm_transfer(access, data, count, false, it->written_back ? effect_constant(step) : NO_SLOT);
}

/* VMRS, VMSR */
static void move_status(unsigned core, bool to_core) {
    if (!to_core) {
        for (slot part = ARM_FLOAT_COMPARISON; part <= ARM_FLOAT_MODE; part++)
            EFFECT(MIX, .to = part, .a = REGISTER(core));
    } else if (core == ARM_PC) {
        for (slot flag = FLAG_C; flag <= FLAG_V; flag++)
            EFFECT(MIX, .to = flag, .a = ARM_FLOAT_COMPARISON, .width = 1);
    } else {
        EFFECT(MIX, .to = REGISTER(core), .a = ARM_FLOAT_COMPARISON, .b = ARM_FLOAT_EXCEPTIONS,
               .c = ARM_FLOAT_MODE);
    }
}

static void move_one(uint32_t op) {
    unsigned core = arm_bits(op, 15, 12), opcode = arm_bits(op, 23, 21);
    bool is_half = arm_bit(op, 8), to_core = arm_bit(op, 20);
    if ((opcode == 0 || (opcode == 1 && is_half)) && !arm_bits(op, 6, 5))
        move(REGISTER(core), number_at(op, 16, 7, is_half) + opcode, to_core);
    else if (opcode == 7 && !is_half && arm_bits(op, 19, 16) == 1)
        move_status(core, to_core);
    else
        EFFECT(UNKNOWN);
}

/* The rounding mode goes into every result, and every result into the exception flags. */
static void calculate(slot to, slot a, slot b, slot c) {
    EFFECT(MIX, .to = to, .a = EFFECT(MIX, .a = a, .b = b, .c = c), .b = ARM_FLOAT_MODE);
    EFFECT(MIX, .to = ARM_FLOAT_EXCEPTIONS, .a = ARM_FLOAT_EXCEPTIONS, .b = to);
}

static void one_operand(uint32_t op, slot d, slot m) {
    unsigned opcode = arm_bits(op, 19, 16);
    if (!arm_bit(op, 6)) { /* VMOV of an immediate */
        EFFECT(MIX, .to = d);
    } else if (opcode == 0) { /* VMOV, VABS */
        effect_field(d, m, 0, 32 - arm_bit(op, 7));
    } else if (opcode == 1 && !arm_bit(op, 7)) { /* VNEG */
        EFFECT(XOR, .to = d, .a = m, .b = effect_constant(1u << 31));
    } else if (opcode == 1) { /* VSQRT */
        EFFECT(DIVIDE, .a = m);
        calculate(d, m, NO_SLOT, NO_SLOT);
    } else if (opcode == 4 || opcode == 5) { /* VCMP */
        calculate(ARM_FLOAT_COMPARISON, d, opcode == 4 ? m : NO_SLOT, NO_SLOT);
    } else if (opcode == 2 || opcode == 8 || opcode == 12 || opcode == 13) { /* VCVT */
        calculate(d, m, NO_SLOT, NO_SLOT);
    } else if (opcode == 3) { /* to half precision, into half of d */
        calculate(d, d, m, NO_SLOT);
    } else if ((opcode & 10) == 10) { /* to and from fixed point */
        calculate(d, d, NO_SLOT, NO_SLOT);
    } else {
        EFFECT(UNKNOWN);
    }
}

static void data_processing(uint32_t op) {
    unsigned opcode = arm_bit(op, 23) << 2 | arm_bits(op, 21, 20);
    slot d = ARM_FIRST_FLOAT + number_at(op, 12, 22, false);
    slot n = ARM_FIRST_FLOAT + number_at(op, 16, 7, false);
    slot m = ARM_FIRST_FLOAT + number_at(op, 0, 5, false);
    if (opcode == 7) {
        one_operand(op, d, m);
        return;
    }
    if (opcode == 4) /* the manual gives VDIV 14 cycles, but doesn't say for all operands */
        EFFECT(DIVIDE, .a = n, .b = m);
    calculate(d, n, m, opcode >= 2 && opcode <= 4 ? NO_SLOT : d);
}

void thumb_describe_float(const struct thumb_instruction *it) {
    uint32_t op = it->common.encoding;
    if (it->kind == THUMB_MOVE_PAIR) {
        unsigned first = number_at(op, 0, 5, arm_bit(op, 8));
        move(REGISTER(arm_bits(op, 15, 12)), first, arm_bit(op, 20));
        move(REGISTER(arm_bits(op, 19, 16)), first + 1, arm_bit(op, 20));
    } else if (!arm_bit(op, 25)) {
        transfer(it, op);
    } else if (!arm_bit(op, 24) && arm_bit(op, 4)) {
        move_one(op);
    } else if (!arm_bit(op, 24) && !arm_bit(op, 8)) {
        data_processing(op);
    } else {
        EFFECT(UNKNOWN);
    }
}
