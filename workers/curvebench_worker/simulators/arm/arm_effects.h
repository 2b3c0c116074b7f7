/* The effects that the ARM and Thumb instruction sets share. Each has only its encodings to add. */
#ifndef ARM_EFFECTS_H
#define ARM_EFFECTS_H

#include "arm_core.h"
#include "effects.h"

/* Beyond the core's registers. */
enum {
    ARM_FIRST_FLOAT = REGISTER(16),
    ARM_GE = ARM_FIRST_FLOAT + 32,
    ARM_SYSTEM, /* all the special registers in one */
    ARM_FLOAT_COMPARISON,
    ARM_FLOAT_EXCEPTIONS,
    ARM_FLOAT_MODE,
};

/* In the order of ARM's opcodes. */
/* clang-format off */
enum arm_operation {
    ARM_AND, ARM_EOR, ARM_SUB, ARM_RSB, ARM_ADD, ARM_ADC, ARM_SBC, ARM_RSC,
    ARM_TST, ARM_TEQ, ARM_CMP, ARM_CMN, ARM_ORR, ARM_MOV, ARM_BIC, ARM_MVN,
    ARM_ORN, ARM_UNDEFINED,
};
/* clang-format on */

/* Each instruction set's own part. `word` is the four bytes at `address`. */
void arm_describe(uint32_t address, uint32_t word, unsigned context);

/* Call this first. `pc` is what the instruction reads from r15. */
void arm_begin(const struct arm_instruction *it, uint32_t pc, unsigned condition);

slot arm_read(unsigned number);

/* Whether an operation that sets flags takes the carry from its shifter. */
bool arm_is_logical(enum arm_operation operation);
void arm_compute(enum arm_operation operation, unsigned d, slot a, slot b, bool sets_flags);

/* `amount` is as encoded, where 0 may mean 32 or a rotation through the carry. */
slot arm_shift_by_constant(slot a, enum arm_shift kind, unsigned amount, bool sets_carry);
slot arm_shift_by_register(slot a, enum arm_shift kind, slot amount, bool sets_carry);
/* An immediate that the encoding has rotated. */
slot arm_rotated_constant(uint32_t value, bool sets_carry);

/* Loads or stores `count` registers, then adds `step` to the base unless that is NO_SLOT. */
void arm_transfer(const struct arm_access *access, const slot *data, unsigned count, bool is_signed,
                  slot step);
void arm_transfer_list(const struct arm_access *access, uint16_t list, slot step);

void arm_jump(slot target, bool links); /* NO_SLOT for a fixed target */

/* `addend` and `n` may be NO_SLOT. */
void arm_multiply(unsigned d, slot a, slot b, slot addend, bool sets_flags);
void arm_multiply_long(unsigned low, unsigned high, slot a, slot b, bool adds, bool sets_flags);
void arm_extend(unsigned d, slot n, slot m, unsigned rotation, unsigned bits, bool is_signed);
void arm_extend_halves(unsigned d, slot n, slot m, unsigned rotation, bool is_signed);
void arm_pack(unsigned d, slot n, slot m, bool top_from_n, unsigned shift);
void arm_reverse(unsigned d, slot m);
void arm_reverse_halves(unsigned d, slot m, bool is_signed);
void arm_parallel(unsigned d, slot n, slot m, bool sets_ge);
void arm_saturate(unsigned d, slot a, slot b, slot c); /* any operation that may set Q */
void arm_read_status(unsigned d);
void arm_write_status(slot from, bool flags, bool ge);

#endif
