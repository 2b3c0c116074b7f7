/* What the tracker knows of a value, bit by bit, and how each kind of operation carries it on.
 *
 * A bit is in one of three states:
 *   known    the same for all inputs that take this path, so its value may be relied on
 *   public   it may change with a public input, or the tracker has not worked it out
 *   secret   it may change with a secret
 * Only a known bit ever masks a secret one. So what one call shows holds for every input, public or
 * secret, that takes the same path. */
#ifndef VALUE_H
#define VALUE_H

#include <stdint.h>

#define VALUE_RULE static inline __attribute__((always_inline))

struct value {
    uint32_t bits;    /* the known bits' values, and 0 elsewhere */
    uint32_t unknown; /* the public and the secret bits */
    uint32_t secret;
    uint32_t sources; /* a bit for each input that the secret bits came from */
};

VALUE_RULE struct value value_of(uint32_t bits, uint32_t unknown, uint32_t secret,
                                 uint32_t sources) {
    secret &= unknown;
    return (struct value){bits & ~unknown, unknown, secret, secret ? sources : 0};
}

VALUE_RULE struct value value_known(uint32_t bits) {
    return (struct value){bits, 0, 0, 0};
}

/* Any value within the mask. It is secret if there are sources, and public otherwise. */
VALUE_RULE struct value value_any(uint32_t mask, uint32_t sources) {
    return (struct value){0, mask, sources ? mask : 0, sources};
}

VALUE_RULE struct value value_masked(struct value a, uint32_t mask) {
    return value_of(a.bits & mask, a.unknown & mask, a.secret, a.sources);
}

VALUE_RULE struct value value_not(struct value a, uint32_t mask) {
    return value_of(~a.bits & mask, a.unknown & mask, a.secret, a.sources);
}

VALUE_RULE struct value value_bit(struct value a, unsigned position) {
    return value_of(a.bits >> position & 1, a.unknown >> position & 1, a.secret >> position,
                    a.sources);
}

VALUE_RULE uint32_t rotated_right(uint32_t word, unsigned count) {
    return word >> (count & 31) | word << (-count & 31);
}

VALUE_RULE struct value value_rotated_right(struct value a, unsigned count) {
    return (struct value){rotated_right(a.bits, count), rotated_right(a.unknown, count),
                          rotated_right(a.secret, count), a.sources};
}

VALUE_RULE struct value value_sign_extended(struct value a, unsigned width) {
    unsigned spare = 32 - width;
    return value_of((int32_t)(a.bits << spare) >> spare, (int32_t)(a.unknown << spare) >> spare,
                    (int32_t)(a.secret << spare) >> spare, a.sources);
}

VALUE_RULE struct value value_and(struct value a, struct value b) {
    uint32_t may_be_set = (a.bits | a.unknown) & (b.bits | b.unknown);
    return value_of(a.bits & b.bits, (a.unknown | b.unknown) & may_be_set, a.secret | b.secret,
                    a.sources | b.sources);
}

VALUE_RULE struct value value_or(struct value a, struct value b) {
    return value_of(a.bits | b.bits, (a.unknown | b.unknown) & ~(a.bits | b.bits),
                    a.secret | b.secret, a.sources | b.sources);
}

VALUE_RULE struct value value_xor(struct value a, struct value b) {
    return value_of(a.bits ^ b.bits, a.unknown | b.unknown, a.secret | b.secret,
                    a.sources | b.sources);
}

/* One bit that is known to be set settles it. */
VALUE_RULE struct value value_is_zero(struct value a) {
    return value_of(!a.bits, !a.bits && a.unknown, a.secret != 0, a.sources);
}

/* One of two values, as a secret from `sources` decides. */
VALUE_RULE struct value value_either(struct value a, struct value b, uint32_t sources) {
    uint32_t may_differ = (a.bits ^ b.bits) | a.unknown | b.unknown;
    return value_of(a.bits, may_differ, may_differ, sources | a.sources | b.sources);
}

struct sum {
    struct value result;
    struct value carries; /* out of each bit */
};

/* A carry can only rise with the operands. So it is known if it is the same with all unknown bits
 * clear as with all of them set. An unknown carry is secret if a secret bit or a secret carry went
 * into its position; a third addition runs that rule along the word. */
VALUE_RULE struct sum value_add(struct value a, struct value b, struct value carry) {
    uint64_t least = (uint64_t)a.bits + b.bits + carry.bits;
    uint64_t most = least + a.unknown + b.unknown + carry.unknown;
    uint64_t least_carries = least ^ a.bits ^ b.bits;
    uint64_t unknown_carries = least_carries ^ most ^ (a.bits | a.unknown) ^ (b.bits | b.unknown);
    uint64_t passes_on = unknown_carries >> 1, starts = (a.secret | b.secret) & passes_on;
    uint64_t secret_carries = (passes_on + starts + carry.secret) ^ passes_on ^ starts;
    uint32_t sources = a.sources | b.sources | carry.sources;
    return (struct sum){
        value_of(least, a.unknown | b.unknown | unknown_carries,
                 a.secret | b.secret | secret_carries, sources),
        value_of(least_carries >> 1, unknown_carries >> 1, secret_carries >> 1, sources),
    };
}

/* A value added to itself is only shifted. */
VALUE_RULE struct sum value_doubled(struct value a, struct value carry) {
    return (struct sum){value_or(value_masked(value_rotated_right(a, 31), ~1u), carry), a};
}

/* The bits of a product that can change with the `changing` bits of one factor. */
VALUE_RULE uint32_t reach_in_product(uint32_t changing, struct value other) {
    uint32_t may_be_set = other.bits | other.unknown;
    return -((changing & -changing) * (may_be_set & -may_be_set));
}

/* The low word of a product. */
VALUE_RULE struct value value_multiply(struct value a, struct value b) {
    return value_of(
        a.bits * b.bits, reach_in_product(a.unknown, b) | reach_in_product(b.unknown, a),
        reach_in_product(a.secret, b) | reach_in_product(b.secret, a), a.sources | b.sources);
}

#endif
