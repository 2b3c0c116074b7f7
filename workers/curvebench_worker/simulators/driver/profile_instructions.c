/* How often each instruction ran, and the cycles that it took.
 *
 * An instruction gets all cycles up to the start of the next one. That includes its own wait for
 * an operand, and the refill of the pipeline after a branch. */
#include <string.h>

#include "driver.h"

struct cost {
    uint64_t executions, cycles;
};

/* For each halfword of flash: the instruction there, and the block that starts there. */
static struct tally {
    struct cost instruction, block;
    unsigned block_count;
} *tallies;
static uint32_t lowest, highest; /* no tally outside these is in use */

static struct plain_instruction (*describe)(uint32_t address);

/* Where the machine last reported an instruction or a block, and the counts at that moment. */
static struct {
    struct tally *tally;
    uint64_t instructions, cycles;
} running;

void observe_blocks(struct plain_instruction (*describer)(uint32_t address)) {
    describe = describer;
}

void costs_start(void) {
    if (!tallies)
        tallies = allocate(image.flash.size / 2 * sizeof *tallies);
    else if (lowest <= highest)
        memset(tallies + lowest, 0, (highest - lowest + 1) * sizeof *tallies);
    lowest = UINT32_MAX;
    highest = 0;
    running.tally = NULL;
}

static void add(struct cost *cost, uint64_t executions, uint64_t cycles) {
    cost->executions += executions;
    cost->cycles += cycles;
}

static uint32_t address_of(const struct tally *tally) {
    return image.flash.start + 2 * (tally - tallies);
}

static struct tally *tally_at(uint32_t address) {
    if (!region_holds(image.flash, address, 2))
        bench_failure("an instruction at %#x, outside flash, was profiled", address);
    uint32_t index = (address - image.flash.start) / 2;
    if (index < lowest)
        lowest = index;
    if (index > highest)
        highest = index;
    return &tallies[index];
}

/* Only the last instruction of a block can vary in its cycles, so it gets what the others leave. */
static void share_out(struct tally *first) {
    struct cost left = first->block;
    struct tally *tally = first;
    if (!left.executions)
        return;
    for (unsigned count = 1; count < first->block_count; count++) {
        struct plain_instruction it = describe(address_of(tally));
        add(&tally->instruction, left.executions, left.executions * it.cycles);
        left.cycles -= left.executions * it.cycles;
        tally = tally_at(address_of(tally) + it.length);
    }
    add(&tally->instruction, left.executions, left.cycles);
    first->block = (struct cost){0};
}

static void charge_running(void) {
    struct tally *tally = running.tally;
    if (!tally)
        return;
    uint64_t count = observer.instructions - running.instructions;
    if (unlikely(count != 1 && count != tally->block_count)) {
        share_out(tally);
        tally->block_count = count;
    }
    add(count == 1 ? &tally->instruction : &tally->block, 1, observer.cycles - running.cycles);
}

void costs_step(uint32_t address) {
    charge_running();
    running.tally = tally_at(address);
    running.instructions = observer.instructions;
    running.cycles = observer.cycles;
}

/* Each row starts with its distance from the last one, so that straight code compresses well. */
void costs_reply(void) {
    uint32_t count = 0, last = 0;
    if (observer.profiling) {
        charge_running();
        for (uint32_t index = lowest; index <= highest; index++) {
            share_out(&tallies[index]);
            count += tallies[index].instruction.executions != 0;
        }
    }
    reply_word(count);
    for (uint32_t index = lowest; count; index++) {
        const struct tally *tally = &tallies[index];
        if (!tally->instruction.executions)
            continue;
        reply_word(address_of(tally) - last);
        reply(&tally->instruction, sizeof tally->instruction);
        last = address_of(tally);
        count--;
    }
}
