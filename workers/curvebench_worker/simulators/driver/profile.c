/* The call tree. Every cycle goes to exactly one node, so the nodes add up to the total.
 *
 * A jump into another function is a tail call, and makes a child as a call does. A function that
 * calls itself stays one node. Once the tree is too large or too deep, a call is counted in the
 * newest node that its function has elsewhere. So each function's own cycles are always exact. */
#include "driver.h"

enum { MAX_NODES = 4096, MAX_LEVELS = 64, MAX_ACTIVATIONS = 65536, NONE = -1 };

/* As the protocol sends it. */
struct frame {
    uint32_t address;
    int32_t parent;
    uint64_t calls, self_cycles;
};

static struct node {
    struct frame frame;
    int first_child, sibling, level;
} * nodes;
static int node_count;
static int *newest_nodes; /* by a function's offset in flash; some are left from earlier calls */

/* Where a call will come back to, and the stack's top once it has. */
struct way_back {
    uint32_t address, top;
};

/* The functions under way. One that was jumped to shares the way back of the one before it. */
static struct activation {
    struct region function;
    struct way_back back;
    int node;
    bool called;
} activations[MAX_ACTIVATIONS];
static int depth;

static struct way_back announced;
static bool call_announced;
static uint64_t charged_cycles;
static struct region unchanged; /* where an instruction can't change the tree */

void profile_start(void) {
    if (!nodes) {
        nodes = allocate((MAX_NODES + image.function_count) * sizeof *nodes);
        newest_nodes = allocate((image.flash.size + 1) * sizeof *newest_nodes);
    }
    node_count = depth = 0;
    call_announced = false;
    charged_cycles = unchanged.size = 0;
    costs_start();
}

void profile_call(uint32_t return_address, uint32_t top) {
    announced = (struct way_back){return_address, top};
    call_announced = true;
    unchanged.size = observer.counted.size = 0;
}

static void charge_current(void) {
    nodes[activations[depth - 1].node].frame.self_cycles += observer.cycles - charged_cycles;
    charged_cycles = observer.cycles;
}

static int count_call(int parent, uint32_t function) {
    int node = nodes[parent].frame.address == function ? parent : nodes[parent].first_child;
    while (node != NONE && nodes[node].frame.address != function)
        node = nodes[node].sibling;
    bool in_flash = region_holds(image.flash, function, 1);
    int *newest = &newest_nodes[in_flash ? function - image.flash.start : image.flash.size];
    bool full = node_count >= MAX_NODES || nodes[parent].level >= MAX_LEVELS;
    if (node == NONE && full && *newest < node_count && nodes[*newest].frame.address == function)
        node = *newest;
    if (node == NONE) {
        node = *newest = node_count++;
        nodes[node] = (struct node){
            {function, parent, 0, 0}, NONE, nodes[parent].first_child, nodes[parent].level + 1};
        nodes[parent].first_child = node;
    }
    nodes[node].frame.calls++;
    return node;
}

static void enter(uint32_t address, struct way_back back, bool called) {
    const struct activation *current = &activations[depth - 1];
    struct region function = function_at(address);
    bool local_subroutine = function.start == current->function.start && address != function.start;
    charge_current();
    int node = local_subroutine ? current->node : count_call(current->node, function.start);
    if (depth == MAX_ACTIVATIONS) /* calls that never return, such as `bl` used as a jump */
        depth--;
    activations[depth++] = (struct activation){function, back, node, called};
}

static void leave_call(void) {
    charge_current();
    while (depth > 1 && !activations[--depth].called) {
    }
}

/* A jump may lead back into a function under way: from a shared prologue, or past return addresses
 * that were dropped from the stack. Any other is a tail call. */
static void follow_jump(uint32_t address) {
    struct region function = function_at(address);
    bool at_start = address == function.start;
    uint32_t top = machine_stack_top();
    for (int index = depth - 1; index >= 0; index--) {
        const struct activation *candidate = &activations[index];
        if (candidate->function.start == function.start) {
            charge_current();
            depth = index + 1;
            if (at_start)
                count_call(candidate->node, function.start);
            return;
        }
        if (candidate->called && (at_start || candidate->back.top > top))
            break;
    }
    enter(address, activations[depth - 1].back, false);
}

static void enter_root(uint32_t address) {
    struct region function = function_at(address);
    nodes[node_count++] = (struct node){{function.start, NONE, 1, 0}, NONE, NONE, 1};
    activations[depth++] = (struct activation){function, {image.exit, UINT32_MAX}, 0, true};
}

static void follow(uint32_t address) {
    if (depth == 0) {
        enter_root(address);
        return;
    }
    if (call_announced) {
        call_announced = false;
        /* A call of the next instruction only reserves stack, as AVR's `rcall .` does. */
        if (address != announced.address) {
            enter(address, announced, true);
            return;
        }
    }
    struct way_back back = activations[depth - 1].back;
    if (address == back.address && machine_stack_top() >= back.top)
        leave_call();
    if (!region_holds(activations[depth - 1].function, address, 1))
        follow_jump(address);
}

/* Nothing changes until the next call or the way out of the function, unless it returns into
 * itself. */
void profile_step(uint32_t address) {
    if (address - unchanged.start >= unchanged.size) {
        follow(address);
        const struct activation *current = &activations[depth - 1];
        unchanged = current->function;
        if (region_holds(current->function, current->back.address, 1))
            unchanged.size = 0;
    }
    costs_step(address, activations[depth - 1].function, unchanged.size);
}

void profile_reply(void) {
    int count = observer.profiling ? node_count : 0;
    if (count)
        charge_current();
    reply_word(count);
    for (int node = 0; node < count; node++)
        reply(&nodes[node].frame, sizeof nodes[node].frame);
    costs_reply();
}
