/* What each megaAVR instruction reads and writes, by the AVR Instruction Set Manual. */
#include <stdio.h>

#include "avr_decode.h"
#include "effects.h"

/* Beyond r31. SP and the peripherals are one slot each, and are never known. */
enum { SP = REGISTER(32), RAMPZ, EIND, PERIPHERALS };
enum { LOGIC = SETS_NZV | SETS_S, ARITHMETIC = LOGIC | SETS_H };
enum { WITH_BORROW = (ARITHMETIC & ~SETS_Z) | CLEARS_Z };

const struct instruction_set instruction_set = {
    .register_bits = 8,
    .general_registers = 32,
    .stack_pointer = SP,
    .arguments = {{REGISTER(24), REGISTER(25)},
                  {REGISTER(22), REGISTER(23)},
                  {REGISTER(20), REGISTER(21)},
                  {REGISTER(18), REGISTER(19)}},
    .preserved = REGISTERS(1, 17) | REGISTERS(28, 29),
};

const char *register_name(unsigned number) {
    static const char *const others[] = {"SP", "RAMPZ", "EIND", "I/O"};
    static char name[16];
    if (number >= 32)
        return REGISTER(number) <= PERIPHERALS ? others[number - 32] : NULL;
    snprintf(name, sizeof name, "r%u", number);
    return name;
}

/* The machine lets only direct addresses reach the peripherals, and those are described below. */
struct value peripheral_load(uint32_t address, uint32_t mask) {
    (void)address;
    return value_any(mask, slots[PERIPHERALS].sources);
}

void peripheral_store(uint32_t address, struct value value) {
    (void)address;
    slots[PERIPHERALS] = value_any(0xff, slots[PERIPHERALS].sources | value.sources);
}

static void set_flag(slot flag, bool value) {
    EFFECT(COPY, .to = flag, .a = effect_constant(value));
}

/* Returns the carry out of the pair. It touches no flag, so the carry takes a spare slot. */
static slot move_pointer(slot low, int step) {
    slot carry = DISCARDED;
    EFFECT(ADD, .to = low, .also = carry, .a = low, .b = effect_constant(step & 0xff));
    EFFECT(ADD, .to = low + 1, .also = carry, .a = low + 1, .c = carry,
           .b = effect_constant(step < 0 ? 0xff : 0));
    return carry;
}

static void through_pointer(const struct avr_instruction *it, slot data) {
    slot low = it->pointer == AVR_SPL ? SP : REGISTER(it->pointer);
    slot high = low == SP ? NO_SLOT : low + 1;
    if (it->step < 0 && low != SP)
        move_pointer(low, it->step);
    if (it->stores)
        EFFECT(STORE, .a = low, .b = high, .c = data, .amount = 1);
    else
        EFFECT(LOAD, .to = data, .a = low, .b = high, .amount = 1);
    if (it->step > 0 && low != SP)
        move_pointer(low, it->step);
}

static void read_flash(const struct avr_instruction *it, slot d) {
    bool has_operands = (it->opcode & 0xfe00) == 0x9000;
    slot low = REGISTER(AVR_Z), high = low + 1;
    if (it->kind == AVR_ELPM)
        high = EFFECT(MIX, .a = high, .b = RAMPZ);
    EFFECT(LOAD, .to = has_operands ? d : REGISTER(0), .a = low, .b = high, .amount = 1,
           .origin = FIRST_ADDRESS_IN_FLASH);
    if (!has_operands || !(it->opcode & 1))
        return;
    slot carry = move_pointer(low, 1);
    if (it->kind == AVR_ELPM)
        EFFECT(ADD, .to = RAMPZ, .a = RAMPZ, .c = carry);
}

static void access_status(bool stores, slot data) {
    for (unsigned bit = 0; bit < 8; bit++) {
        if (stores)
            effect_field(FLAG_C + bit, data, bit, 1);
        else
            effect_insert(data, bit ? data : NO_SLOT, FLAG_C + bit, bit, 1);
    }
}

static void access_directly(const struct avr_instruction *it, slot data) {
    slot own = it->direct == AVR_RAMPZ ? RAMPZ : it->direct == AVR_EIND ? EIND : NO_SLOT;
    slot shared = it->direct == AVR_SPL || it->direct == AVR_SPH ? SP : PERIPHERALS;
    if (it->direct >= image.ram.start && it->stores)
        EFFECT(STORE, .c = data, .amount = 1, .origin = ADDRESS_ZERO, .offset = it->direct);
    else if (it->direct >= image.ram.start)
        EFFECT(LOAD, .to = data, .amount = 1, .origin = ADDRESS_ZERO, .offset = it->direct);
    else if (it->direct == AVR_SREG)
        access_status(it->stores, data);
    else if (own)
        EFFECT(COPY, .to = it->stores ? own : data, .a = it->stores ? data : own);
    else
        EFFECT(MIX, .to = it->stores ? shared : data, .a = shared, .b = it->stores ? data : 0);
}

static void jump_or_call(const struct avr_instruction *it) {
    describing.changes_way = true;
    if (it->opcode >> 12 == 15) { /* brbs, brbc */
        EFFECT(BRANCH, .a = FLAG_C + (it->opcode & 7));
    } else if ((it->opcode & 0xfeef) == 0x9409) { /* ijmp, icall, and their extended forms */
        EFFECT(JUMP, .a = REGISTER(AVR_Z), .b = REGISTER(AVR_Z + 1),
               .c = it->opcode & 0x10 ? EIND : NO_SLOT);
    } else if ((it->opcode & 0xffef) == 0x9508) { /* ret, reti */
        EFFECT(JUMP, .a = EFFECT(LOAD, .a = SP, .amount = it->size));
        if (it->opcode & 0x10)
            set_flag(FLAG_I, true);
    }
    if (it->kind == AVR_CALL) {
        EFFECT(STORE, .a = SP, .c = PUBLIC_WORD, .amount = it->size);
        describing.calls = it->opcode != 0xd000; /* `rcall .` only reserves stack */
    }
}

static void skip(unsigned opcode, slot d, slot r) {
    if (opcode >> 12 == 1) /* cpse */
        EFFECT(BRANCH, .a = EFFECT(IS_ZERO, .a = EFFECT(XOR, .a = d, .b = r)));
    else if (opcode >> 12 == 15) /* sbrc, sbrs */
        EFFECT(BRANCH, .a = effect_field(NO_SLOT, d, opcode & 7, 1));
    else /* sbic, sbis */
        EFFECT(BRANCH, .a = PERIPHERALS);
}

/* r1 stands for the whole product in the flags, as it depends on no less than r0. */
static void multiply(slot a, slot b) {
    EFFECT(PRODUCT, .to = REGISTER(1), .also = REGISTER(0), .a = a, .b = b, .sets = SETS_Z);
    EFFECT(COPY, .to = FLAG_C, .a = REGISTER(1), .width = 1);
}

static void subtract(slot to, slot a, slot b, bool with_borrow) {
    EFFECT(BORROW, .to = to, .also = FLAG_C, .a = a, .b = b, .c = with_borrow ? FLAG_C : NO_SLOT,
           .sets = with_borrow ? WITH_BORROW : ARITHMETIC);
}

/* clang-format off */
enum operation { CPC = 1, SBC, ADD, CP = 5, SUB, ADC, AND, EOR, OR, MOV };

static void two_operands(enum operation operation, slot d, slot r) {
    switch (operation) {
    case CPC: subtract(NO_SLOT, d, r, true); break;
    case SBC: subtract(d, d, r, true); break;
    case CP:  subtract(NO_SLOT, d, r, false); break;
    case SUB: subtract(d, d, r, false); break;
    case ADD:
    case ADC: EFFECT(ADD, .to = d, .also = FLAG_C, .a = d, .b = r,
                     .c = operation == ADC ? FLAG_C : NO_SLOT, .sets = ARITHMETIC); break;
    case AND: EFFECT(AND, .to = d, .a = d, .b = r, .sets = LOGIC); break;
    case EOR: EFFECT(XOR, .to = d, .a = d, .b = r, .sets = LOGIC); break;
    case OR:  EFFECT(OR, .to = d, .a = d, .b = r, .sets = LOGIC); break;
    case MOV: EFFECT(COPY, .to = d, .a = r); break;
    }
}
/* clang-format on */

/* `ninth` is d with the bit above it that moves in. */
static void shift_right(slot d, slot ninth) {
    effect_field(FLAG_C, ninth, 0, 1);
    EFFECT(BITS, .to = d, .a = ninth, .amount = 1, .mask = 0xff, .sets = SETS_NZ);
    EFFECT(XOR, .to = FLAG_V, .a = FLAG_N, .b = FLAG_C);
    EFFECT(COPY, .to = FLAG_S, .a = FLAG_C);
}

/* 1001 010d dddd mmmm */
static void one_operand(unsigned opcode, slot d) {
    switch (opcode & 15) {
    case 0: /* com */
        EFFECT(XOR, .to = d, .a = d, .b = effect_constant(0xff), .sets = LOGIC);
        set_flag(FLAG_C, true);
        break;
    case 1: /* neg */
        subtract(d, NO_SLOT, d, false);
        break;
    case 2: /* swap */
        effect_field(d, effect_insert(NO_SLOT, d, d, 8, 8), 4, 8);
        break;
    case 3: /* inc */
        EFFECT(ADD, .to = d, .a = d, .b = effect_constant(1), .sets = LOGIC);
        break;
    case 5: /* asr */
        shift_right(d, EFFECT(SIGN_EXTEND, .a = d, .amount = 8, .width = 9));
        break;
    case 6: /* lsr */
        shift_right(d, d);
        break;
    case 7: /* ror */
        shift_right(d, effect_insert(NO_SLOT, d, FLAG_C, 8, 1));
        break;
    case 8:
        if ((opcode & 0xff0f) == 0x9408) /* bset, bclr */
            set_flag(FLAG_C + (opcode >> 4 & 7), !(opcode & 0x80));
        else if (opcode != 0x95a8) /* wdr */
            EFFECT(UNKNOWN);
        break;
    case 10: /* dec */
        EFFECT(BORROW, .to = d, .a = d, .b = effect_constant(1), .sets = LOGIC);
        break;
    default:
        EFFECT(UNKNOWN);
    }
}

/* adiw, sbiw */
static void add_to_pair(unsigned opcode) {
    slot low = REGISTER(24 + (opcode >> 3 & 6));
    struct effect half = {.kind = opcode & 0x100 ? EFFECT_BORROW : EFFECT_ADD, .also = FLAG_C};
    struct effect first = half, second = half;
    first.to = first.a = low;
    first.b = effect_constant((opcode >> 2 & 48) | (opcode & 15));
    first.sets = SETS_Z;
    second.to = second.a = low + 1;
    second.c = FLAG_C;
    second.sets = WITH_BORROW & ~SETS_H;
    effect_add(first);
    effect_add(second);
}

static void compute(unsigned opcode, slot d, slot r) {
    static const uint8_t with_immediate[] = {[3] = CP, SBC, SUB, OR, AND, [14] = MOV};
    unsigned group = opcode >> 12, high = opcode >> 4 & 15, low = opcode & 15;
    if (opcode >> 8 == 1) { /* movw */
        EFFECT(COPY, .to = REGISTER(2 * high), .a = REGISTER(2 * low));
        EFFECT(COPY, .to = REGISTER(2 * high + 1), .a = REGISTER(2 * low + 1));
    } else if (opcode >> 8 == 2) { /* muls */
        multiply(REGISTER(16 + high), REGISTER(16 + low));
    } else if (opcode >> 8 == 3) { /* mulsu, fmul, fmuls, fmulsu */
        multiply(REGISTER(16 + high % 8), REGISTER(16 + low % 8));
    } else if (group < 3) {
        two_operands(opcode >> 10, d, r);
    } else if (group < 8 || group == 14) {
        two_operands(with_immediate[group], REGISTER(16 + high),
                     effect_constant((opcode >> 4 & 0xf0) | low));
    } else if ((opcode & 0xfe00) == 0x9400) {
        one_operand(opcode, d);
    } else if ((opcode & 0xfe00) == 0x9600) {
        add_to_pair(opcode);
    } else if ((opcode & 0xfc00) == 0x9c00) {
        multiply(d, r);
    } else if ((opcode & 0xfe08) == 0xf800) { /* bld */
        effect_insert(d, d, FLAG_T, opcode & 7, 1);
    } else if ((opcode & 0xfe08) == 0xfa00) { /* bst */
        effect_field(FLAG_T, d, opcode & 7, 1);
    } else if ((opcode & 0xfd00) != 0x9800) { /* cbi and sbi leave the peripherals as secret */
        EFFECT(UNKNOWN);
    }
}

void describe_instruction(uint32_t address, unsigned context) {
    (void)context;
    struct avr_instruction it = avr_decode(address);
    unsigned opcode = it.opcode;
    slot d = REGISTER(opcode >> 4 & 31), r = REGISTER((opcode >> 5 & 16) | (opcode & 15));
    describing.length = it.length;
    if (it.kind >= AVR_INVALID)
        EFFECT(UNKNOWN);
    else if (it.kind == AVR_JUMP || it.kind == AVR_CALL)
        jump_or_call(&it);
    else if (it.kind == AVR_SKIP)
        skip(opcode, d, r);
    else if (it.kind == AVR_LPM || it.kind == AVR_ELPM)
        read_flash(&it, d);
    else if (it.pointer)
        through_pointer(&it, d);
    else if (it.direct)
        access_directly(&it, d);
    else if (opcode) /* but a nop */
        compute(opcode, d, r);
}
