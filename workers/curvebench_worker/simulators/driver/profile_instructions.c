/* How often each instruction ran, and the cycles that it took.
 *
 * An instruction gets all cycles up to the start of the next one. That includes its own wait for
 * an operand, and the refill of the pipeline after a branch. Within a function, observer.h counts
 * by itself. A machine that runs blocks comes here for each, and they are shared out at the end. */
#include <string.h>

#include "driver.h"

/* Both have an entry for each halfword of flash: for the instruction, or the block, that starts
 * there. No cost outside `lowest` to `highest` is in use. */
static struct cost *costs;
static struct block {
    struct cost cost;
    unsigned count;
} * blocks;
static uint32_t lowest = UINT32_MAX, highest;

static struct plain_instruction (*describe)(uint32_t address);
static uint64_t instructions_before_block;

void observe_blocks(struct plain_instruction (*describer)(uint32_t address)) {
    describe = describer;
}

void costs_start(void) {
    static struct cost before_the_first;
    if (!costs) {
        costs = allocate(image.flash.size / 2 * sizeof *costs);
        blocks = allocate(image.flash.size / 2 * sizeof *blocks);
    }
    if (lowest <= highest) {
        memset(costs + lowest, 0, (highest - lowest + 1) * sizeof *costs);
        if (describe)
            memset(blocks + lowest, 0, (highest - lowest + 1) * sizeof *blocks);
    }
    lowest = UINT32_MAX;
    highest = instructions_before_block = 0;
    observer.costs = costs;
    observer.running = &before_the_first;
}

static uint32_t address_of(uint32_t index) {
    return image.flash.start + 2 * index;
}

static void add(struct cost *cost, uint64_t executions, uint64_t cycles) {
    cost->executions += executions;
    cost->cycles += cycles;
}

/* Only the last instruction of a block can vary in its cycles, so it gets what the others leave. */
static void share_out(uint32_t index) {
    struct block block = blocks[index];
    struct cost left = block.cost;
    if (!left.executions)
        return;
    blocks[index].cost = (struct cost){0};
    for (unsigned count = 1; count < block.count; count++) {
        struct plain_instruction it = describe(address_of(index));
        add(&costs[index], left.executions, left.executions * it.cycles);
        left.cycles -= left.executions * it.cycles;
        index += it.length / 2;
    }
    add(&costs[index], left.executions, left.cycles);
}

/* If a whole block ran since the last step, it takes the place of its first instruction. */
static void end_block(void) {
    uint64_t count = observer.instructions - instructions_before_block;
    instructions_before_block = observer.instructions;
    if (!describe || count < 2)
        return;
    uint32_t index = observer.running - costs;
    if (unlikely(count != blocks[index].count)) {
        share_out(index);
        blocks[index].count = count;
    }
    add(&blocks[index].cost, 1, observer.cycles - observer.running_since);
    observer.running->executions--;
    observer.running_since = observer.cycles;
}

void costs_step(uint32_t address, struct region function, bool stays) {
    if (!region_holds(image.flash, address, 2))
        bench_failure("an instruction at %#x, outside flash, was profiled", address);
    uint32_t start = function.start > image.flash.start ? function.start : image.flash.start;
    uint32_t end = function.start + function.size, flash_end = image.flash.start + image.flash.size;
    if (end > flash_end)
        end = flash_end;
    if ((start - image.flash.start) / 2 < lowest)
        lowest = (start - image.flash.start) / 2;
    if ((end - 1 - image.flash.start) / 2 > highest)
        highest = (end - 1 - image.flash.start) / 2;
    end_block();
    count_instruction(address);
    observer.counted = (struct region){start, stays && !describe ? end - start : 0};
}

/* Each row starts with its distance from the last one, so that straight code compresses well. */
void costs_reply(void) {
    uint32_t count = 0, last = 0;
    if (observer.profiling) {
        end_block();
        observer.running->cycles += observer.cycles - observer.running_since;
        for (uint32_t index = lowest; index <= highest; index++) {
            if (describe)
                share_out(index);
            count += costs[index].executions != 0;
        }
    }
    reply_word(count);
    for (uint32_t index = lowest; count; index++) {
        if (!costs[index].executions)
            continue;
        reply_word(address_of(index) - last);
        reply(&costs[index], sizeof *costs);
        last = address_of(index);
        count--;
    }
}
