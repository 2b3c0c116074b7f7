/* Times the two ways of a branch on a secret, from the branch to where they join.
 *
 * The first time that each way runs, its trail of instructions is recorded. The join is the first
 * instruction that both trails share. From then on, every run of the branch is timed to the join.
 *
 * If the ways take the same cycles, the branch itself is harmless, but what they leave behind tells
 * which of them ran. So at the join that becomes secret. */
#include <stdlib.h>
#include <string.h>

#include "tracking.h"

enum { MAX_TRAIL = 1024, MAX_OPEN = 256 };
#define RETURNED UINT32_MAX /* in place of an address: the branch's function has returned */

/* Without the instructions of the functions that it calls. */
struct trail {
    bool is_complete;
    unsigned length;
    uint32_t addresses[MAX_TRAIL];
    uint64_t cycles[MAX_TRAIL];
};

struct branch {
    uint32_t targets[2];
    struct trail *trails[2];
    bool is_learned;
    uint32_t join; /* or 0 if the trails never met */
    /* A slot tells nothing if both ways always add the same to it, as to a loop's counter. */
    bool has_steps;
    uint32_t steps[LASTING_SLOTS];
    uint64_t telling;
};

/* One run of a branch, not yet at its join. */
static struct open_branch {
    struct place *place;
    struct trail *trail; /* if it is being recorded */
    uint64_t start_cycles, serial;
    uint64_t written, written_by_callee;
    uint32_t sources, lowest_store, highest_store;
    unsigned depth;
    bool has_way;
    struct value before[LASTING_SLOTS];
} opened[MAX_OPEN];
unsigned open_branches;

static uint64_t newest_serial, *stored_under; /* by byte of RAM: the newest serial at the time */

void branches_start(void) {
    open_branches = 0;
    if (!stored_under)
        stored_under = allocate(image.ram.size * sizeof *stored_under);
}

void branch_forget(struct branch *branch) {
    for (int way = 0; branch && !branch->is_learned && way < 2; way++)
        free(branch->trails[way]);
    free(branch);
}

void branch_open(struct place *place, uint32_t sources, uint64_t writes) {
    if (!place->branch)
        place->branch = allocate(sizeof *place->branch);
    if (place->branch->is_learned && !place->branch->join)
        return;
    if (open_branches == MAX_OPEN) {
        place->is_unbounded = true;
        return;
    }
    struct open_branch *open = &opened[open_branches++];
    open->place = place;
    open->trail = NULL;
    open->start_cycles = observer.cycles;
    open->written = writes;
    open->written_by_callee = 0;
    open->serial = ++newest_serial;
    open->sources = sources;
    open->lowest_store = UINT32_MAX;
    open->highest_store = 0;
    open->depth = call_depth;
    open->has_way = false;
    if (place_is_balanced(place))
        memcpy(open->before, slots, sizeof open->before);
}

void branches_note_store(uint32_t address, unsigned bytes) {
    if (!region_holds(image.ram, address, bytes))
        return;
    for (unsigned index = 0; index < bytes; index++)
        stored_under[address - image.ram.start + index] = newest_serial;
    for (struct open_branch *open = opened; open < opened + open_branches; open++) {
        if (address < open->lowest_store)
            open->lowest_store = address;
        if (address + bytes - 1 > open->highest_store)
            open->highest_store = address + bytes - 1;
    }
}

static void find_join(struct place *place) {
    struct branch *branch = place->branch;
    const struct trail *first = branch->trails[0], *second = branch->trails[1];
    unsigned nearest = 2 * MAX_TRAIL, in_first = 0;
    for (unsigned i = 0; i < first->length && i < nearest; i++)
        for (unsigned j = 0; j < second->length && i + j < nearest; j++)
            if (first->addresses[i] == second->addresses[j])
                nearest = i + j, in_first = i;
    if (nearest < 2 * MAX_TRAIL) {
        branch->join = first->addresses[in_first];
        place_took(place, first->cycles[in_first]);
        place_took(place, second->cycles[nearest - in_first]);
    }
    branch->is_learned = true;
    tracked.learned |= place_is_balanced(place) && !place->is_declared;
    for (int way = 0; way < 2; way++)
        free(branch->trails[way]);
}

static void find_telling_slots(const struct open_branch *open) {
    struct branch *branch = open->place->branch;
    uint64_t telling = 0;
    for (slot each = FLAG_C; each < LASTING_SLOTS; each++) {
        bool is_written = (open->written | open->written_by_callee) >> each & 1;
        uint32_t step = (slots[each].bits - open->before[each].bits) & slot_mask(each);
        if (!is_written)
            step = 0;
        if ((is_written && slots[each].unknown | open->before[each].unknown) ||
            (branch->has_steps && step != branch->steps[each]))
            telling |= slot_set(each);
        branch->steps[each] = step;
    }
    branch->has_steps = true;
    telling &= ~slot_set(instruction_set.stack_pointer);
    tracked.learned |= (telling & ~branch->telling) != 0;
    branch->telling |= telling;
}

static void mark_what_tells(const struct open_branch *open) {
    find_telling_slots(open);
    for (slot each = FLAG_C; each < LASTING_SLOTS; each++)
        if (open->place->branch->telling >> each & 1)
            slots[each] = value_any(slot_mask(each), slots[each].sources | open->sources);
    for (uint64_t at = open->lowest_store; at <= open->highest_store; at++)
        if (stored_under[at - image.ram.start] >= open->serial)
            shadow_store(at, 1, value_any(0xff, shadow_load(at, 1, false).sources | open->sources));
}

/* Return whether there is anything to learn from following it. */
static bool take_way(struct open_branch *open, uint32_t target) {
    struct place *place = open->place;
    struct branch *branch = place->branch;
    if (call_depth < open->depth)
        target = RETURNED;
    int way = place->ways && target != branch->targets[0];
    branch->targets[way] = target;
    place->ways |= 1 << way;
    open->has_way = true;
    if (branch->is_learned)
        return true;
    if (branch->trails[way])
        return false;
    open->trail = branch->trails[way] = allocate(sizeof *open->trail);
    return true;
}

/* Return whether it goes on. */
static bool extend_trail(struct open_branch *open, uint32_t address, bool is_last) {
    struct trail *trail = open->trail, **trails = open->place->branch->trails;
    trail->addresses[trail->length] = address;
    trail->cycles[trail->length++] = observer.cycles - open->start_cycles;
    if (!is_last && trail->length < MAX_TRAIL)
        return true;
    trail->is_complete = true;
    if (trails[1] && trails[0]->is_complete && trails[1]->is_complete)
        find_join(open->place);
    return false;
}

/* A callee-saved register that a function last loads from memory counts as restored. */
static void note_writes(struct open_branch *open, const struct description *it) {
    uint64_t restored = it->loads & instruction_set.preserved;
    if (call_depth > open->depth) {
        open->written_by_callee = (open->written_by_callee | it->writes) & ~restored;
        return;
    }
    open->written |= open->written_by_callee | it->writes;
    open->written_by_callee = 0;
    if (open->place->branch->join == RETURNED)
        open->written &= ~restored;
}

/* Return whether it stays open. */
static bool follow(struct open_branch *open, uint32_t address, const struct description *it) {
    struct place *place = open->place;
    if (!open->has_way && !take_way(open, address))
        return false;
    if (call_depth > open->depth) {
        note_writes(open, it);
        return true;
    }
    if (call_depth < open->depth)
        address = RETURNED;
    bool is_last = address == RETURNED || address == place->address;
    if (open->trail)
        return extend_trail(open, address, is_last);
    if (address == place->branch->join) {
        place_took(place, observer.cycles - open->start_cycles);
        if (place_is_balanced(place) && !place->is_declared)
            mark_what_tells(open);
        return false;
    }
    place->is_unbounded |= is_last;
    note_writes(open, it);
    return !is_last;
}

/* `it` is the instruction at `address`. */
void branches_arrive(uint32_t address, const struct description *it) {
    for (unsigned index = open_branches; index-- > 0;)
        if (!follow(&opened[index], address, it) && index != --open_branches)
            opened[index] = opened[open_branches];
}
