/* The terms in which an instruction set says what its instructions read and write.
 *
 * A description is a short list of effects on slots. A slot is a flag, a register, a constant or a
 * temporary. An effect that is stated exactly keeps known and public bits apart from secret ones.
 * Where that is not worth having, MIX is always safe. The tracker checks its known bits against the
 * machine's RAM after every call, so a description that computes the wrong value is noticed. */
#ifndef EFFECTS_H
#define EFFECTS_H

#include "machine.h"
#include "value.h"

typedef uint16_t slot;

/* clang-format off */
enum {
    NO_SLOT, /* it reads as zero */
    FLAG_C, FLAG_Z, FLAG_N, FLAG_V, FLAG_S, FLAG_H, /* in the order of AVR's status register */
    FLAG_T, FLAG_I,
    FIRST_REGISTER,
    FLAG_Q = FLAG_T, /* ARM's */
    LASTING_SLOTS = 64, /* flags and registers; a set of them fits a uint64_t */
    PUBLIC_WORD = LASTING_SLOTS, /* public, of a value that doesn't matter */
    DISCARDED,
    FIRST_TEMPORARY,
    FIRST_CONSTANT = 128,
    SLOTS = 65536,
};
/* clang-format on */

#define REGISTER(number) ((slot)(FIRST_REGISTER + (number)))
#define REGISTERS(first, last) ((2ull << REGISTER(last)) - (1ull << REGISTER(first)))

extern struct value slots[SLOTS];

enum effect_kind {
    EFFECT_COPY,        /* a */
    EFFECT_BITS,        /* a, rotated right by `amount`, within `mask`; c outside it */
    EFFECT_SIGN_EXTEND, /* the low `amount` bits of a */
    EFFECT_SHIFT,       /* a by the low byte of b, as `amount` says; `also` is the carry, once c */
    EFFECT_AND,
    EFFECT_OR,
    EFFECT_XOR,
    EFFECT_IS_ZERO,
    EFFECT_ADD,      /* a + b + c; `also` is the carry */
    EFFECT_DOUBLE,   /* what ADD becomes if a is b */
    EFFECT_SUBTRACT, /* a + ~b + c, where a carry means that nothing was borrowed */
    EFFECT_BORROW,   /* a - b - c, where a carry means that something was */
    EFFECT_MULTIPLY, /* the low word of a * b */
    EFFECT_PRODUCT,  /* like MIX of a and b, but zero if either is */
    EFFECT_MIX,      /* every bit of `to` and `also` may depend on every bit of a, b and c */
    EFFECT_LOAD,     /* `amount` bytes, at an address that depends on a and b */
    EFFECT_STORE,    /* likewise, of c */
    EFFECT_BRANCH,   /* it goes one of two ways, by a, b and c */
    EFFECT_JUMP,     /* it goes to an address that depends on a, b and c */
    EFFECT_DIVIDE,   /* its time depends on a and b */
    EFFECT_UNKNOWN,  /* it may do anything */
};

enum shift_kind { SHIFT_LEFT, SHIFT_RIGHT, SHIFT_RIGHT_SIGNED, SHIFT_ROTATE };

/* The flags that an effect sets from its result. Only sums overflow, so other effects clear V. */
enum {
    SETS_Z = 1,
    SETS_N = 2,
    SETS_V = 4,
    SETS_S = 8,    /* N xor V */
    SETS_H = 16,   /* the carry out of bit 3 */
    CLEARS_Z = 32, /* if the result is not zero; otherwise Z stays */
    SETS_NZ = SETS_N | SETS_Z,
    SETS_NZV = SETS_NZ | SETS_V,
};

/* Where a load or store goes: `offset` bytes from one of these. */
enum origin { FIRST_ADDRESS, SECOND_ADDRESS, ADDRESS_ZERO, FIRST_ADDRESS_IN_FLASH };

struct effect {
    uint8_t kind;  /* enum effect_kind */
    uint8_t width; /* of the result, in bits; 0 means a register's */
    uint8_t amount, sets;
    uint8_t origin;    /* enum origin */
    uint8_t alignment; /* the bits of an address that decide how long the access takes */
    slot to;           /* NO_SLOT asks for a new temporary */
    slot also, a, b, c;
    union {
        uint32_t mask, offset;
    };
};

/* Add an effect to the description under way, and return its destination. */
slot effect_add(struct effect effect);
#define EFFECT(name, ...) effect_add((struct effect){.kind = EFFECT_##name, __VA_ARGS__})

slot effect_constant(uint32_t value);
slot effect_field(slot to, slot from, unsigned low, unsigned count);
/* `rest`, with the low `count` bits of `from` in place of its own at `low`. */
slot effect_insert(slot to, slot rest, slot from, unsigned low, unsigned count);

struct description {
    uint64_t writes;   /* the lasting slots that it may change */
    uint64_t loads;    /* those of them that it fills from memory */
    slot condition[3]; /* the flags that decide whether it takes effect at all */
    uint8_t length;    /* in bytes */
    uint8_t effect_count;
    bool is_slow;     /* whether it may take longer when its condition holds than when it fails */
    bool changes_way; /* a branch, jump, call or return */
    bool calls;
};

/* The description under way. */
extern struct description describing;

/* The rest is what each instruction set supplies. */

extern const struct instruction_set {
    unsigned register_bits;
    unsigned general_registers; /* those that machine_register can read */
    slot stack_pointer;
    slot arguments[4][2]; /* the low and the high part of each; the first is the result's too */
    uint64_t preserved;   /* what a function gives back as it found it */
} instruction_set;

/* Describe the instruction at `address`. `context` is what machine_track gave with it. */
void describe_instruction(uint32_t address, unsigned context);

/* What a report calls a register, or NULL if it holds nothing between instructions. */
const char *register_name(unsigned number);

/* Loads and stores outside RAM and flash. */
struct value peripheral_load(uint32_t address, uint32_t mask);
void peripheral_store(uint32_t address, struct value value);

#endif
