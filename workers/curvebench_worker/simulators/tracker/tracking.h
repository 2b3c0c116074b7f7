/* What the parts of the tracker share. */
#ifndef TRACKING_H
#define TRACKING_H

#include "driver.h"
#include "effects.h"
#include "tracker.h"

/* What one call has shown. */
extern struct tracked_call {
    uint32_t sources;  /* of all secrets so far */
    uint64_t revealed; /* a hash of all that declarations have revealed */
    bool learned;      /* something about a branch, which earlier calls could not use */
    bool lost;         /* it met an unknown instruction */
} tracked;

static inline uint64_t hashed(uint64_t hash, uint32_t word) {
    hash = (hash ^ word) * 0x9e3779b97f4a7c15u + 1;
    return hash << 29 | hash >> 35;
}

static inline uint64_t slot_set(slot member) {
    return member != NO_SLOT && member < LASTING_SLOTS ? 1ull << member : 0;
}

static inline uint64_t result_slots(void) {
    return slot_set(instruction_set.arguments[0][0]) | slot_set(instruction_set.arguments[0][1]);
}

static inline uint32_t slot_mask(slot lasting) {
    return lasting < FIRST_REGISTER ? 1 : UINT32_MAX >> (32 - instruction_set.register_bits);
}

/* tracker.c */
void steps_start(void);
void steps_finish(void);

/* effects.c */
struct instruction_effects {
    struct description description;
    uint8_t context;
    bool is_declared; /* it is the first of a function that a declaration names */
    struct effect effects[];
};
void effects_open(void);
const struct instruction_effects *effects_at(uint32_t address, unsigned context);

/* shadow.c: what is known of each byte of RAM. A region may reach beyond RAM. */
void shadow_open(void);
void shadow_learn(struct region region); /* it holds what the machine's RAM holds */
void shadow_mark(struct region region, uint32_t sources); /* as secret, or public if none */
bool shadow_reveal(struct region region);                 /* whether any of it was secret */
struct value shadow_load(uint32_t address, unsigned bytes, bool in_flash);
void shadow_store(uint32_t address, unsigned bytes, struct value value);
void shadow_check(void);
uint32_t shadow_reply(struct region region); /* each byte's secret bits; returns their sources */

/* call_stack.c. The operation's own frame is the first. */
extern struct call_frame {
    uint32_t call, entry; /* the call instruction, and where it led */
    uint32_t back, top;   /* the address and the stack's top after the return */
    uint64_t hash;        /* of all calls that lead here */
} call_frames[];
extern unsigned call_depth;
void call_stack_start(void);
void call_stack_call(uint32_t address, unsigned length);
void call_stack_arrive(uint32_t from, uint32_t address); /* after any jump, call or return */
struct call_trace *call_stack_trace(void);               /* a copy, for the caller to free */
void call_stack_reply(const struct call_trace *trace);

/* places.c */
enum place_kind { PLACE_BRANCH, PLACE_ADDRESS, PLACE_CONDITION, PLACE_DIVISION, PLACE_UNKNOWN };
enum trait {
    TOUCHES_RAM = 1,
    TOUCHES_FLASH = 2,
    TIME_VARIES = 4, /* with the secret, for all that the instruction set promises */
    BOTH_WAYS = 8,
    BALANCED = 16, /* both ways ran, and always took the same cycles */
    COMPUTED = 32, /* a jump that may have any number of ways */
};
struct place {
    uint32_t address, kind, traits;
    uint64_t least_cycles, most_cycles;
    uint8_t ways; /* a bit for each that ran */
    bool is_declared;
    bool is_unbounded; /* it may go a way whose cycles we don't know */
    struct branch *branch;
};
struct place *place_note(enum place_kind kind, uint32_t address, uint32_t sources);
void place_took(struct place *place, uint64_t cycles);
bool place_is_balanced(const struct place *place);
void places_reply(void);
void places_forget(void);

/* branches.c */
extern unsigned open_branches;
void branches_start(void);
void branch_forget(struct branch *branch);
void branch_open(struct place *place, uint32_t sources, uint64_t writes);
void branches_arrive(uint32_t address, const struct description *it);
void branches_note_store(uint32_t address, unsigned bytes);

/* declarations.c */
bool declarations_start_at(uint32_t address);
bool declarations_free(enum place_kind kind, uint32_t address);
void declarations_start(void);
void declarations_enter(uint32_t function);
void declarations_return(void); /* from all functions deeper than call_depth */
void declarations_reply(void);

#endif
