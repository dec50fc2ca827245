#include "gcn/schedule/nodes.h"
#include "gcn/schedule/schedule.h"

enum {
    WINDOW = 600,       /* nodes that a load may pass */
    MOST_TRIED = 96,    /* loads of one kind, at one place */
    MOST_PASSED = 48,   /* fixed nodes that a load may pass */
    LONGEST_SLICE = 64, /* nodes that may move with a load */
    MOST_REFUSALS = 3,  /* for lack of registers, at one place */
    TUPLE_MARGIN = 2,   /* registers left free, so that tuples find room without moves */
    SCALAR_MARGIN = 12,
};

/* More loads in flight than these hide no more latency. */
static const uint32_t most_in_flight[LATENCY_COUNT] = {
    [LATENCY_SCALAR] = 16, [LATENCY_LDS] = 16, [LATENCY_MEMORY] = 48};

typedef struct {
    uint32_t number;    /* of a placed load, among those of its latency, from 1 */
    uint32_t batch_end; /* the number of the last load that went out with it */
    uint32_t obstacle;  /* the node that last kept this load from moving, or NO_NODE */
    uint32_t visited;
    Demand room; /* how many more registers could be in use here */
    Demand growth;
} NodeState;

typedef struct {
    Schedule schedule;
    NodeState *states;
    IndexArray loads[LATENCY_COUNT], fixed;
    uint32_t next_load[LATENCY_COUNT], next_fixed;
    uint32_t issued[LATENCY_COUNT], arrived[LATENCY_COUNT];
    Demand slack; /* beyond a node's room, up to where any instruction is still sure of its registers */
    uint32_t cursor;
    uint32_t visit;
    uint32_t slice[LONGEST_SLICE];
    uint32_t slice_count;
} Hoister;

static bool is_in_flight(const Hoister *hoister, uint32_t node) {
    const Node *load = &hoister->schedule.nodes[node];
    return load->latency && load->is_placed && hoister->states[node].number > hoister->arrived[load->latency];
}

/* Whether the node has to wait for a load. With `waits`, takes it that it has. */
static bool meets_load(Hoister *hoister, uint32_t node, bool waits) {
    const Schedule *schedule = &hoister->schedule;
    bool meets = false;
    FOR_EACH_MEMBER (instruction, schedule, &schedule->nodes[node]) {
        FOR_EACH_SOURCE_TEMP (temp, instruction) {
            uint32_t source = defining_node(schedule, temp);
            if (source == NO_NODE || !is_in_flight(hoister, source))
                continue;
            meets = true;
            /* Loads that went out together come back together. */
            if (waits)
                hoister->arrived[schedule->nodes[source].latency] = hoister->states[source].batch_end;
        }
    }
    return meets;
}

static void place(Hoister *hoister, uint32_t node) {
    meets_load(hoister, node, true);
    schedule_place(&hoister->schedule, node);
    Latency latency = (Latency)hoister->schedule.nodes[node].latency;
    if (latency)
        hoister->states[node].number = hoister->states[node].batch_end = ++hoister->issued[latency];
}

/* The first fixed node ahead that this one may not pass, or NO_NODE. */
static uint32_t blocking_node(const Hoister *hoister, uint32_t node) {
    const Schedule *schedule = &hoister->schedule;
    if (schedule->nodes[node].kind == NODE_FREE && !schedule->nodes[node].reads_m0)
        return NO_NODE;
    for (uint32_t index = hoister->next_fixed; index < hoister->fixed.count && hoister->fixed.items[index] < node;
         index++) {
        uint32_t fixed = hoister->fixed.items[index];
        if (index - hoister->next_fixed == MOST_PASSED)
            return hoister->fixed.items[hoister->next_fixed];
        if (nodes_conflict(schedule, &schedule->nodes[node], &schedule->nodes[fixed]))
            return fixed;
    }
    return NO_NODE;
}

/* Collects the load and the unplaced nodes that it needs. Returns what stands in the way, or NO_NODE. */
static uint32_t find_slice(Hoister *hoister, uint32_t load) {
    const Schedule *schedule = &hoister->schedule;
    hoister->visit++;
    hoister->slice[0] = load;
    hoister->slice_count = 1;
    FOR_EACH_INDEX (index, hoister->slice_count) {
        uint32_t node = hoister->slice[index];
        FOR_EACH_MEMBER (instruction, schedule, &schedule->nodes[node]) {
            FOR_EACH_SOURCE_TEMP (temp, instruction) {
                uint32_t source = defining_node(schedule, temp);
                if (source == NO_NODE || source == node || hoister->states[source].visited == hoister->visit)
                    continue;
                const Node *needed = &schedule->nodes[source];
                bool is_as_slow = needed->latency >= schedule->nodes[load].latency;
                if (needed->is_placed ? is_as_slow && is_in_flight(hoister, source)
                                      : is_as_slow || needed->kind > NODE_LOAD)
                    return source;
                if (needed->is_placed)
                    continue;
                if (hoister->slice_count == LONGEST_SLICE)
                    return source;
                hoister->states[source].visited = hoister->visit;
                hoister->slice[hoister->slice_count++] = source;
            }
        }
    }
    FOR_EACH_INDEX (index, hoister->slice_count) {
        uint32_t blocker = blocking_node(hoister, hoister->slice[index]);
        if (blocker != NO_NODE)
            return blocker;
    }
    return NO_NODE;
}

static void sort_slice(Hoister *hoister) {
    for (uint32_t sorted = 1; sorted < hoister->slice_count; sorted++)
        for (uint32_t at = sorted; at && hoister->slice[at - 1] > hoister->slice[at]; at--)
            SWAP(uint32_t, hoister->slice[at - 1], hoister->slice[at]);
}

static bool fits(Demand growth, Demand room) {
    bool fit = true;
    FOR_EACH_INDEX (bank, BANK_COUNT)
        fit &= growth.banks[bank] <= MAX(room.banks[bank], 0);
    return fit;
}

static void add_demand(Demand *sum, Demand added, int32_t sign) {
    FOR_EACH_INDEX (bank, BANK_COUNT)
        sum->banks[bank] += sign * added.banks[bank];
}

/* Finds how each node of the slice changes the demand. Returns whether they fit, run one after another at the cursor.
 */
static bool measure_slice(Hoister *hoister) {
    Schedule *schedule = &hoister->schedule;
    const MachineFunction *function = schedule->function;
    Demand room = hoister->states[hoister->cursor].room;
    Demand total = {0};
    bool fit = true;
    FOR_EACH_INDEX (index, hoister->slice_count) {
        Demand *growth = &hoister->states[hoister->slice[index]].growth;
        *growth = (Demand){0};
        FOR_EACH_MEMBER (instruction, schedule, &schedule->nodes[hoister->slice[index]]) {
            FOR_EACH_RESULT_TEMP (temp, instruction)
                growth->banks[temp_bank(function, temp)] += schedule->nodes[hoister->slice[index]].latency ||
                                                            schedule->unplaced_uses[temp] ||
                                                            is_live(function->liveness, temp);
            FOR_EACH_SOURCE_TEMP (temp, instruction)
                growth->banks[temp_bank(function, temp)] -=
                    !--schedule->unplaced_uses[temp] && !is_live(function->liveness, temp);
        }
        add_demand(&total, *growth, 1);
        fit &= fits(total, room);
        FOR_EACH_MEMBER (instruction, schedule, &schedule->nodes[hoister->slice[index]])
            FOR_EACH_INDEX (bank, BANK_COUNT)
                if (total.banks[bank] > room.banks[bank] + hoister->slack.banks[bank])
                    fit &= !instruction_overhead(function, instruction).banks[bank];
    }
    FOR_EACH_INDEX (index, hoister->slice_count)
        FOR_EACH_MEMBER (instruction, schedule, &schedule->nodes[hoister->slice[index]])
            FOR_EACH_SOURCE_TEMP (temp, instruction)
                schedule->unplaced_uses[temp]++;
    return fit;
}

/* Each node of the slice adds its growth to all that it passes. With `takes` it does so; without, it only checks. */
static bool take_room(Hoister *hoister, bool takes) {
    Demand growth = {0};
    uint32_t remaining = hoister->slice_count;
    for (uint32_t node = hoister->slice[remaining - 1] + 1; node-- > hoister->cursor;) {
        NodeState *state = &hoister->states[node];
        if (remaining && hoister->slice[remaining - 1] == node) {
            add_demand(&growth, state->growth, 1);
            remaining--;
        } else if (takes) {
            add_demand(&state->room, growth, -1);
        } else if (!hoister->schedule.nodes[node].is_placed && !fits(growth, state->room)) {
            return false;
        }
    }
    return true;
}

static void advance_cursor(Hoister *hoister) {
    while (hoister->schedule.nodes[hoister->cursor].is_placed)
        hoister->cursor++;
}

static bool is_still_blocked(const Hoister *hoister, uint32_t load) {
    uint32_t obstacle = hoister->states[load].obstacle;
    return obstacle != NO_NODE && (!hoister->schedule.nodes[obstacle].is_placed || is_in_flight(hoister, obstacle));
}

static void hoist_batch(Hoister *hoister, Latency latency, uint32_t end) {
    const Node *nodes = hoister->schedule.nodes;
    IndexArray loads = hoister->loads[latency];
    uint32_t *first = &hoister->next_load[latency];
    while (*first < loads.count && nodes[loads.items[*first]].is_placed)
        ++*first;
    uint32_t last = MIN(loads.count, *first + MOST_TRIED);
    uint32_t refusals = 0;
    for (uint32_t index = *first; index < last && loads.items[index] < end && refusals < MOST_REFUSALS; index++) {
        uint32_t load = loads.items[index];
        if (hoister->issued[latency] - hoister->arrived[latency] >= most_in_flight[latency])
            break;
        if (nodes[load].is_placed || is_still_blocked(hoister, load) ||
            (hoister->states[load].obstacle = find_slice(hoister, load)) != NO_NODE)
            continue;
        sort_slice(hoister);
        if (!measure_slice(hoister) || !take_room(hoister, false)) {
            refusals++;
            continue;
        }
        take_room(hoister, true);
        FOR_EACH_INDEX (member, hoister->slice_count)
            place(hoister, hoister->slice[member]);
        advance_cursor(hoister);
    }
}

/* Records, with each load that has gone out since the last batch, the number of the last of them. */
static void close_batch(Hoister *hoister, uint32_t first_placed) {
    const Schedule *schedule = &hoister->schedule;
    for (uint32_t index = first_placed; index < schedule->placed.count; index++) {
        uint32_t node =
            schedule->node_of[schedule->placed.items[index]->position - schedule->block->first_position - 1];
        if (schedule->nodes[node].latency)
            hoister->states[node].batch_end = hoister->issued[schedule->nodes[node].latency];
    }
}

static void hoist_all(Hoister *hoister, uint32_t wall) {
    static const Latency order[] = {LATENCY_SCALAR, LATENCY_MEMORY, LATENCY_LDS};
    uint32_t first_placed = hoister->schedule.placed.count;
    FOR_EACH_INDEX (index, COUNT_OF(order))
        hoist_batch(hoister, order[index], MIN(wall, hoister->cursor + WINDOW));
    close_batch(hoister, first_placed);
}

static void prepare(Hoister *hoister, Demand allowed) {
    Schedule *schedule = &hoister->schedule;
    MachineBlock *block = schedule->block;
    Demand *demands = NEW_UNSET(schedule->scratch, Demand, block->code.count);
    liveness_measure(schedule->function, block, demands);
    liveness_load_out(schedule->function, block);
    hoister->states = NEW_UNSET(schedule->scratch, NodeState, schedule->node_count);
    FOR_EACH_INDEX (index, schedule->node_count) {
        const Node *node = &schedule->nodes[index];
        Demand demand = {0};
        FOR_EACH_INDEX (member, node->count)
            demand = demand_max(demand, demands[node->first + member]);
        hoister->states[index] = (NodeState){.obstacle = NO_NODE, .room = allowed};
        add_demand(&hoister->states[index].room, demand, -1);
        if (node->kind == NODE_LOAD)
            ARRAY_PUSH(schedule->scratch, hoister->loads[node->latency], index);
        else if (node->kind != NODE_FREE)
            ARRAY_PUSH(schedule->scratch, hoister->fixed, index);
    }
}

static void hoist_in_block(Hoister *hoister) {
    const Schedule *schedule = &hoister->schedule;
    uint32_t wall = 0;
    for (; hoister->cursor < schedule->node_count; hoister->cursor++) {
        advance_cursor(hoister);
        bool is_after_wall = wall < hoister->cursor || !hoister->cursor;
        for (wall = MAX(wall, hoister->cursor); schedule->nodes[wall].kind != NODE_WALL;)
            wall++;
        bool was_waiting = meets_load(hoister, hoister->cursor, false);
        if (is_after_wall || was_waiting)
            hoist_all(hoister, wall);
        if (meets_load(hoister, hoister->cursor, true))
            hoist_all(hoister, wall);
        hoister->next_fixed += schedule->nodes[hoister->cursor].kind >= NODE_FIXED;
        place(hoister, hoister->cursor);
    }
}

static bool has_movable_load(const MachineBlock *block) {
    for (uint32_t index = 1; index < block->code.count; index++) {
        const MachineInstruction *instruction = block->code.items[index];
        if (instruction->opcode == PSEUDO_RELOAD || (machine_opcode_flags(instruction) & OPCODE_LOADS))
            return true;
    }
    return false;
}

void gcn_hoist_loads(MachineFunction *function) {
    const Budget *budget = function->budget;
    Schedule schedule = schedule_create(function);
    Demand allowed;
    Demand slack;
    FOR_EACH_INDEX (bank, BANK_COUNT) {
        int32_t safe = budget->limit.banks[bank] - budget->overhead.banks[bank];
        int32_t goal = budget->goal.banks[bank];
        int32_t margin = bank == BANK_SCALAR ? SCALAR_MARGIN : TUPLE_MARGIN + budget_margin(function, goal);
        allowed.banks[bank] = MIN(goal - margin, safe);
        slack.banks[bank] = safe - allowed.banks[bank];
    }
    FOR_EACH_INDEX (index, function->blocks.count) {
        MachineBlock *block = function->blocks.items[index];
        if (block->keeps_order || !has_movable_load(block))
            continue;
        ArenaMark mark = arena_mark(schedule.scratch);
        Hoister hoister = {.schedule = schedule, .slack = slack};
        schedule_begin(&hoister.schedule, block);
        prepare(&hoister, allowed);
        hoist_in_block(&hoister);
        schedule_commit(block, hoister.schedule.placed.items);
        arena_release(schedule.scratch, mark);
    }
}
