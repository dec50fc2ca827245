/* The order that llvm.amdgcn.sched.group.barrier and llvm.amdgcn.iglp.opt ask for. */
#include "gcn/schedule/nodes.h"
#include "gcn/schedule/schedule.h"

/* The search for what a node must follow is not bounded, so hints in a larger block are ignored. */
enum { LARGEST_BLOCK = 4096 };

/* As in the intrinsics' masks. */
typedef enum {
    KIND_ALU = 1 << 0,
    KIND_VALU = 1 << 1,
    KIND_SALU = 1 << 2,
    KIND_MATRIX = 1 << 3,
    KIND_MEMORY = 1 << 4,
    KIND_MEMORY_READ = 1 << 5,
    KIND_MEMORY_WRITE = 1 << 6,
    KIND_LDS = 1 << 7,
    KIND_LDS_READ = 1 << 8,
    KIND_LDS_WRITE = 1 << 9,
    KIND_TRANSCENDENTAL = 1 << 10,
} InstructionKind;

typedef struct {
    Schedule schedule;
    uint32_t first_unplaced;
    IndexArray stack;
} Grouper;

static uint32_t kinds_of(const MachineInstruction *instruction) {
    if (instruction->opcode >= OPCODE_COUNT)
        return 0;
    bool stores = isa_opcodes[instruction->opcode].flags & OPCODE_STORES;
    switch (isa_opcodes[instruction->opcode].unit) {
    case UNIT_SALU: return KIND_ALU | KIND_SALU;
    case UNIT_VALU: return KIND_ALU | KIND_VALU;
    case UNIT_TRANSCENDENTAL: return KIND_ALU | KIND_TRANSCENDENTAL;
    case UNIT_MATRIX: return KIND_ALU | KIND_MATRIX;
    case UNIT_LDS: return KIND_LDS | (stores ? KIND_LDS_WRITE : KIND_LDS_READ);
    case UNIT_VMEM:
    case UNIT_FLAT: return KIND_MEMORY | (stores ? KIND_MEMORY_WRITE : KIND_MEMORY_READ);
    default: return 0;
    }
}

static const MachineInstruction *leader(const Schedule *schedule, uint32_t node) {
    return schedule->block->code.items[schedule->nodes[node].first];
}

static bool must_follow(const Schedule *schedule, const Node *later, const Node *earlier) {
    if (later->kind >= NODE_FIXED)
        return earlier->kind >= NODE_FIXED || nodes_conflict(schedule, earlier, later);
    return earlier->kind >= NODE_FIXED && nodes_conflict(schedule, later, earlier);
}

static uint32_t missing_predecessor(Grouper *grouper, uint32_t node) {
    const Schedule *schedule = &grouper->schedule;
    FOR_EACH_MEMBER (instruction, schedule, &schedule->nodes[node]) {
        FOR_EACH_SOURCE_TEMP (temp, instruction) {
            uint32_t source = defining_node(schedule, temp);
            if (source != NO_NODE && source != node && !schedule->nodes[source].is_placed)
                return source;
        }
    }
    for (uint32_t earlier = grouper->first_unplaced; earlier < node; earlier++)
        if (!schedule->nodes[earlier].is_placed &&
            must_follow(schedule, &schedule->nodes[node], &schedule->nodes[earlier]))
            return earlier;
    return NO_NODE;
}

static void place_with_predecessors(Grouper *grouper, uint32_t root) {
    Schedule *schedule = &grouper->schedule;
    ARRAY_PUSH(schedule->scratch, grouper->stack, root);
    while (grouper->stack.count) {
        uint32_t missing = missing_predecessor(grouper, ARRAY_LAST(grouper->stack));
        if (missing != NO_NODE)
            ARRAY_PUSH(schedule->scratch, grouper->stack, missing);
        else
            schedule_place(schedule, ARRAY_POP(grouper->stack));
    }
    while (grouper->first_unplaced < schedule->node_count && schedule->nodes[grouper->first_unplaced].is_placed)
        grouper->first_unplaced++;
}

/* Places the first `size` nodes of those kinds that come before `end`. Returns whether there was one. */
static bool place_group(Grouper *grouper, uint64_t kinds, uint64_t size, uint32_t end) {
    bool found = false;
    for (uint32_t node = grouper->first_unplaced; node < end && size; node++) {
        if (grouper->schedule.nodes[node].is_placed || !(kinds_of(leader(&grouper->schedule, node)) & kinds))
            continue;
        place_with_predecessors(grouper, node);
        found = true;
        size--;
    }
    return found;
}

static void follow_hints(Grouper *grouper) {
    const Schedule *schedule = &grouper->schedule;
    FOR_EACH_INDEX (node, schedule->node_count) {
        const MachineInstruction *hint = leader(schedule, node);
        if (hint->opcode == PSEUDO_SCHEDULE_GROUP)
            place_group(grouper, machine_source(hint, 0)->constant, machine_source(hint, 1)->constant, node);
        /* Two LDS accesses to each matrix instruction, so that the loads run ahead. */
        for (bool goes_on = hint->opcode == PSEUDO_INTERLEAVE; goes_on;) {
            place_group(grouper, KIND_LDS, 2, schedule->node_count);
            goes_on = place_group(grouper, KIND_MATRIX, 1, schedule->node_count);
        }
    }
    while (grouper->first_unplaced < schedule->node_count)
        place_with_predecessors(grouper, grouper->first_unplaced);
}

static bool has_hints(const MachineBlock *block) {
    FOR_EACH_INDEX (index, block->code.count)
        if (is_order_hint(block->code.items[index]))
            return block->code.count <= LARGEST_BLOCK;
    return false;
}

void gcn_follow_order_hints(MachineFunction *function) {
    if (!function->has_order_hints)
        return;
    Schedule schedule = schedule_create(function);
    FOR_EACH_INDEX (index, function->blocks.count) {
        MachineBlock *block = function->blocks.items[index];
        if (!has_hints(block))
            continue;
        Grouper grouper = {.schedule = schedule};
        schedule_begin(&grouper.schedule, block);
        follow_hints(&grouper);
        schedule_commit(block, grouper.schedule.placed.items);
        liveness_measure(function, block, NULL);
        block->keeps_order = true;
    }
    budget_choose_goal(function);
}
