/* What each instruction of ARMv6 reads and writes, by the ARM Architecture Reference Manual (DDI
 * 0100I), chapter A3. Registers are named for their place: n at bit 16, d at 12, s at 8, m at 0. */
#include "arm11_decode.h"
#include "arm_effects.h"

typedef const struct arm11_instruction instruction;

#define N(op) arm_bits(op, 19, 16)
#define D(op) arm_bits(op, 15, 12)
#define S(op) arm_bits(op, 11, 8)
#define M(op) arm_bits(op, 3, 0)

/* In many places r15 means that there is no such operand. */
static slot optional(unsigned number) {
    return number == ARM_PC ? NO_SLOT : REGISTER(number);
}

static slot immediate(uint32_t op, bool sets_carry) {
    return arm_rotated_constant(rotated_right(op & 0xff, 2 * S(op)), sets_carry && S(op));
}

static slot shifted_register(uint32_t op, bool sets_carry) {
    enum arm_shift kind = arm_bits(op, 6, 5);
    if (arm_bit(op, 4))
        return arm_shift_by_register(arm_read(M(op)), kind, arm_read(S(op)), sets_carry);
    return arm_shift_by_constant(arm_read(M(op)), kind, arm_bits(op, 11, 7), sets_carry);
}

static void data_processing(uint32_t op) {
    enum arm_operation operation = arm_bits(op, 24, 21);
    bool sets_flags = arm_bit(op, 20), sets_carry = sets_flags && arm_is_logical(operation);
    slot second = arm_bit(op, 25) ? immediate(op, sets_carry) : shifted_register(op, sets_carry);
    arm_compute(operation, D(op), arm_read(N(op)), second, sets_flags);
}

static void word_multiply(uint32_t op) {
    unsigned opcode = arm_bits(op, 23, 21);
    slot m = REGISTER(M(op)), s = REGISTER(S(op));
    if (opcode < 2)
        arm_multiply(N(op), m, s, opcode ? REGISTER(D(op)) : NO_SLOT, arm_bit(op, 20));
    else if (opcode != 3)
        arm_multiply_long(D(op), N(op), m, s, opcode == 2 || opcode & 1, arm_bit(op, 20));
    else
        EFFECT(UNKNOWN);
}

static void halfword_multiply(uint32_t op) {
    unsigned opcode = arm_bits(op, 22, 21);
    slot m = REGISTER(M(op)), s = REGISTER(S(op));
    if (opcode == 2)
        arm_multiply_long(D(op), N(op), m, s, true, false);
    else if (opcode == 3 || (opcode == 1 && arm_bit(op, 5)))
        EFFECT(MIX, .to = REGISTER(N(op)), .a = m, .b = s);
    else
        arm_saturate(N(op), m, s, REGISTER(D(op)));
}

/* What a write-back adds to the base, kept apart from a register that the load may overwrite. */
static slot step_of(instruction *it, uint32_t op, slot offset) {
    if (!it->written_back)
        return NO_SLOT;
    if (arm_bit(op, 23))
        return EFFECT(COPY, .a = offset);
    return EFFECT(SUBTRACT, .b = offset, .c = effect_constant(1));
}

static void word_or_byte(instruction *it, uint32_t op) {
    slot step = NO_SLOT, data = it->common.access.hint ? DISCARDED : REGISTER(D(op));
    if (it->written_back)
        step = step_of(it, op,
                       arm_bit(op, 25) ? shifted_register(op, false) : effect_constant(op & 0xfff));
    arm_transfer(&it->common.access, &data, 1, false, step);
}

static void halfword_or_dual(instruction *it, uint32_t op) {
    slot offset = arm_bit(op, 22) ? effect_constant(S(op) << 4 | M(op)) : arm_read(M(op));
    slot data[] = {REGISTER(D(op)), REGISTER(D(op) + 1)};
    arm_transfer(&it->common.access, data, it->list ? 2 : 1, arm_bit(op, 20) && arm_bit(op, 6),
                 step_of(it, op, offset));
}

static void miscellaneous(uint32_t op) {
    unsigned opcode = arm_bits(op, 7, 4), variant = arm_bits(op, 22, 21);
    slot m = arm_read(M(op));
    if (opcode >= 8)
        halfword_multiply(op);
    else if (opcode == 0 && variant == 0)
        arm_read_status(D(op));
    else if (opcode == 0 && variant == 1)
        arm_write_status(m, arm_bit(op, 19), arm_bit(op, 18));
    else if (opcode == 5) /* QADD and its kin */
        arm_saturate(D(op), REGISTER(N(op)), m, NO_SLOT);
    else if (opcode == 1 && variant == 3) /* CLZ */
        EFFECT(MIX, .to = REGISTER(D(op)), .a = m);
    else if (opcode <= 3 && variant == 1) /* BX, BXJ, BLX */
        arm_jump(m, opcode == 3);
    else
        EFFECT(UNKNOWN);
}

static void pack_extend_or_reverse(uint32_t op) {
    unsigned first = arm_bits(op, 22, 20), second = arm_bits(op, 7, 5), d = D(op);
    unsigned rotation = 8 * arm_bits(op, 11, 10);
    slot n = optional(N(op)), m = REGISTER(M(op));
    if (first == 0 && second % 2 == 0)
        arm_pack(d, REGISTER(N(op)), m, arm_bit(op, 6), arm_bits(op, 11, 7));
    else if ((first & 2 && second % 2 == 0) || (first % 4 == 2 && second == 1))
        arm_saturate(d, m, NO_SLOT, NO_SLOT);
    else if (second == 3 && first % 4 == 0)
        arm_extend_halves(d, n, m, rotation, first == 0);
    else if (second == 3 && first & 2)
        arm_extend(d, n, m, rotation, first & 1 ? 16 : 8, first < 4);
    else if (first == 0 && second == 5) /* SEL */
        EFFECT(MIX, .to = REGISTER(d), .a = n, .b = m, .c = ARM_GE);
    else if (first == 3 && second == 1)
        arm_reverse(d, m);
    else if (first % 4 == 3 && second == 5)
        arm_reverse_halves(d, m, first == 7);
    else
        EFFECT(UNKNOWN);
}

static void media(uint32_t op) {
    unsigned group = arm_bits(op, 24, 23), opcode = arm_bits(op, 22, 20);
    slot m = REGISTER(M(op)), s = REGISTER(S(op));
    if (group == 0)
        arm_parallel(D(op), REGISTER(N(op)), m, opcode % 4 == 1);
    else if (group == 1)
        pack_extend_or_reverse(op);
    else if (group == 2 && opcode == 0) /* SMLAD and its kin */
        arm_saturate(N(op), m, s, optional(D(op)));
    else if (group == 2 && opcode == 4) /* SMLALD, SMLSLD */
        arm_multiply_long(D(op), N(op), m, s, true, false);
    else if ((group == 2 && opcode == 5) || (group == 3 && opcode == 0)) /* SMMLA, USADA8 */
        EFFECT(MIX, .to = REGISTER(N(op)), .a = m, .b = s, .c = optional(D(op)));
    else
        EFFECT(UNKNOWN);
}

static void multiple(instruction *it, uint32_t op) {
    const struct arm_access *access = &it->common.access;
    uint32_t step = arm_bit(op, 23) ? access->bytes : -access->bytes;
    arm_transfer_list(access, op & 0xffff, it->written_back ? effect_constant(step) : NO_SLOT);
}

static void classify(instruction *it, uint32_t op) {
    if (it->common.access.hint)
        word_or_byte(it, op);
    else if (it->common.refusal || op >> 28 == 15)
        EFFECT(UNKNOWN);
    else if ((op & 0x0f0000f0) == 0x00000090)
        word_multiply(op);
    else if ((op & 0x0e000090) == 0x00000090)
        halfword_or_dual(it, op);
    else if ((op & 0x0f900000) == 0x01000000)
        miscellaneous(op);
    else if ((op & 0x0ff00000) == 0x03200000) /* MSR of an immediate, or with no field a NOP */
        arm_write_status(immediate(op, false), arm_bit(op, 19), arm_bit(op, 18));
    else if ((op & 0x0f900000) == 0x03000000)
        EFFECT(UNKNOWN);
    else if ((op & 0x0c000000) == 0)
        data_processing(op);
    else if ((op & 0x0e000010) == 0x06000010)
        media(op);
    else if ((op & 0x0c000000) == 0x04000000)
        word_or_byte(it, op);
    else if ((op & 0x0e000000) == 0x08000000)
        multiple(it, op);
    else
        arm_jump(NO_SLOT, arm_bit(op, 24));
}

void arm_describe(uint32_t address, uint32_t word, unsigned context) {
    (void)context;
    instruction it = arm11_decode(address, word);
    arm_begin(&it.common, address + 8, it.common.condition);
    describing.is_slow |= it.cycles > 1;
    classify(&it, word);
}
