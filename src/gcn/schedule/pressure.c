#include "gcn/schedule/nodes.h"
#include "gcn/schedule/schedule.h"

/* Each delayed load is checked against every store that it passes, so their number is bounded. */
enum { MOST_DELAYED_LOADS = 128 };

typedef struct {
    Schedule schedule;
    uint32_t *depths;     /* by node: the longest chain of nodes that it depends on */
    uint32_t *last_users; /* by temporary: the last node of the block that reads it */
    uint32_t cursor;      /* nodes before it that are not placed are delayed */
    IndexArray delayed_loads, stack, freed;
} Sinker;

static bool is_available(const Schedule *schedule, Temp temp, uint32_t user) {
    uint32_t node = defining_node(schedule, temp);
    return node == NO_NODE || node == user || schedule->nodes[node].is_placed;
}

/* Whether the node ends at least as many lives as it starts. Vector registers count first. */
static bool frees_registers(Schedule *schedule, uint32_t node) {
    const MachineFunction *function = schedule->function;
    int32_t growth[2] = {0};
    FOR_EACH_MEMBER (instruction, schedule, &schedule->nodes[node]) {
        FOR_EACH_RESULT_TEMP (temp, instruction)
            growth[temp_bank(function, temp) != BANK_SCALAR] +=
                schedule->unplaced_uses[temp] || is_live(function->liveness, temp);
        FOR_EACH_SOURCE_TEMP (temp, instruction)
            if (!--schedule->unplaced_uses[temp] && !is_live(function->liveness, temp) &&
                is_available(schedule, temp, node))
                growth[temp_bank(function, temp) != BANK_SCALAR]--;
    }
    FOR_EACH_MEMBER (instruction, schedule, &schedule->nodes[node])
        FOR_EACH_SOURCE_TEMP (temp, instruction)
            schedule->unplaced_uses[temp]++;
    return growth[1] < 0 || (growth[1] == 0 && growth[0] <= 0);
}

/* The deepest comes first, so that the shallow ones' results wait the least. */
static uint32_t deepest_missing_source(const Sinker *sinker, uint32_t node) {
    const Schedule *schedule = &sinker->schedule;
    uint32_t deepest = NO_NODE;
    FOR_EACH_MEMBER (instruction, schedule, &schedule->nodes[node]) {
        FOR_EACH_SOURCE_TEMP (temp, instruction) {
            uint32_t source = defining_node(schedule, temp);
            if (!is_available(schedule, temp, node) &&
                (deepest == NO_NODE || sinker->depths[source] > sinker->depths[deepest]))
                deepest = source;
        }
    }
    return deepest;
}

static void consider_last_user(Sinker *sinker, Temp temp) {
    if (sinker->schedule.unplaced_uses[temp] && sinker->last_users[temp] < sinker->cursor)
        ARRAY_PUSH(sinker->schedule.scratch, sinker->freed, sinker->last_users[temp]);
}

/* Places the node, then each delayed one that is thereby ready and frees registers. */
static void place_ready(Sinker *sinker, uint32_t first) {
    Schedule *schedule = &sinker->schedule;
    for (uint32_t node = first;; node = ARRAY_POP(sinker->freed)) {
        if (node == first ? !schedule->nodes[node].is_placed
                          : !schedule->nodes[node].is_placed && deepest_missing_source(sinker, node) == NO_NODE &&
                                frees_registers(schedule, node)) {
            schedule_place(schedule, node);
            FOR_EACH_MEMBER (instruction, schedule, &schedule->nodes[node])
                FOR_EACH_TEMP (temp, instruction->operands, instruction->result_count + instruction->source_count)
                    consider_last_user(sinker, temp);
        }
        if (!sinker->freed.count)
            return;
    }
}

static void place_with_sources(Sinker *sinker, uint32_t root) {
    ARRAY_PUSH(sinker->schedule.scratch, sinker->stack, root);
    while (sinker->stack.count) {
        uint32_t node = ARRAY_LAST(sinker->stack);
        uint32_t source = sinker->schedule.nodes[node].is_placed ? NO_NODE : deepest_missing_source(sinker, node);
        if (source != NO_NODE)
            ARRAY_PUSH(sinker->schedule.scratch, sinker->stack, source);
        else
            place_ready(sinker, ARRAY_POP(sinker->stack));
    }
}

static void place_conflicting_loads(Sinker *sinker, const Node *fixed) {
    const Node *nodes = sinker->schedule.nodes;
    IndexArray *loads = &sinker->delayed_loads;
    uint32_t kept = 0;
    FOR_EACH_INDEX (index, loads->count) {
        uint32_t load = loads->items[index];
        if (nodes[load].is_placed)
            continue;
        if (loads->count - index > MOST_DELAYED_LOADS || nodes_conflict(&sinker->schedule, &nodes[load], fixed))
            place_with_sources(sinker, load);
        else
            loads->items[kept++] = load;
    }
    loads->count = kept;
}

static void study_nodes(Sinker *sinker) {
    const Schedule *schedule = &sinker->schedule;
    sinker->depths = NEW_ARRAY(schedule->scratch, uint32_t, schedule->node_count);
    FOR_EACH_INDEX (node, schedule->node_count) {
        FOR_EACH_MEMBER (instruction, schedule, &schedule->nodes[node]) {
            FOR_EACH_SOURCE_TEMP (temp, instruction) {
                uint32_t source = defining_node(schedule, temp);
                sinker->last_users[temp] = node;
                if (source != NO_NODE && source != node)
                    sinker->depths[node] = MAX(sinker->depths[node], sinker->depths[source] + 1);
            }
        }
    }
}

/* Places the nodes that no other delayed one needs; each brings its sources along. */
static void place_all_delayed(Sinker *sinker, uint32_t first) {
    const Schedule *schedule = &sinker->schedule;
    for (uint32_t node = first; node < sinker->cursor; node++) {
        bool is_root = true;
        FOR_EACH_MEMBER (instruction, schedule, &schedule->nodes[node])
            FOR_EACH_RESULT_TEMP (temp, instruction)
                is_root &= !schedule->unplaced_uses[temp] || sinker->last_users[temp] >= sinker->cursor ||
                           sinker->last_users[temp] == node;
        if (is_root)
            place_with_sources(sinker, node);
    }
}

static void sink_in_block(Sinker *sinker) {
    Schedule *schedule = &sinker->schedule;
    uint32_t after_wall = 0;
    study_nodes(sinker);
    sinker->delayed_loads = sinker->stack = sinker->freed = (IndexArray){0};
    for (sinker->cursor = 0; sinker->cursor < schedule->node_count; sinker->cursor++) {
        const Node *node = &schedule->nodes[sinker->cursor];
        if (node->kind == NODE_WALL) {
            place_all_delayed(sinker, after_wall);
            after_wall = sinker->cursor + 1;
        } else if (node->kind == NODE_FIXED) {
            place_conflicting_loads(sinker, node);
        } else if (!frees_registers(schedule, sinker->cursor)) {
            if (node->kind == NODE_LOAD || node->reads_m0)
                ARRAY_PUSH(schedule->scratch, sinker->delayed_loads, sinker->cursor);
            continue;
        }
        place_with_sources(sinker, sinker->cursor);
    }
}

static int32_t vector_demand(Demand demand) {
    return demand.banks[BANK_VECTOR] + demand.banks[BANK_ACCUMULATOR];
}

static int32_t scalar_excess(const Budget *budget, Demand demand) {
    return MAX(demand.banks[BANK_SCALAR] - budget->limit.banks[BANK_SCALAR], 0);
}

static void improve_block(Sinker *sinker, MachineBlock *block) {
    Schedule *schedule = &sinker->schedule;
    MachineFunction *function = schedule->function;
    Demand *peak = &function->liveness->blocks[block->index].peak;
    Demand before = *peak;
    MachineInstruction **original =
        arena_copy(schedule->scratch, block->code.items, sizeof(void *) * block->code.count);
    schedule_begin(schedule, block);
    liveness_load_out(function, block);
    sink_in_block(sinker);
    INVARIANT(function->context, schedule->placed.count == block->code.count);
    schedule_commit(block, schedule->placed.items);
    Demand after = liveness_measure(function, block, NULL);
    if (4 * vector_demand(after) + scalar_excess(function->budget, after) <
        4 * vector_demand(before) + scalar_excess(function->budget, before))
        return;
    schedule_commit(block, original);
    *peak = before;
}

void gcn_lower_pressure(MachineFunction *function) {
    Sinker sinker = {.schedule = schedule_create(function)};
    Arena *scratch = sinker.schedule.scratch;
    sinker.last_users = NEW_UNSET(scratch, uint32_t, function->temps.count);
    FOR_EACH_INDEX (index, function->blocks.count) {
        Demand peak = function->liveness->blocks[index].peak;
        if (function->blocks.items[index]->keeps_order ||
            (budget_waves(function, peak) == function->budget->useful_waves && !scalar_excess(function->budget, peak)))
            continue;
        ArenaMark mark = arena_mark(scratch);
        improve_block(&sinker, function->blocks.items[index]);
        arena_release(scratch, mark);
    }
    budget_choose_goal(function);
}
