#include "gcn/schedule/nodes.h"
#include "gcn/schedule/schedule.h"

/* In wait states: see "sgpr-write-before-valu" and "transcendental-forwarding" in the hazard table. */
enum { GAP_AFTER_SCALAR_WRITE = 2, GAP_AFTER_TRANSCENDENTAL = 1 };
enum { LOOKAHEAD = 24, MARGIN = 4 };

typedef struct {
    Schedule schedule;
    Demand allowed;
    Demand *demands;     /* by instruction */
    uint32_t *issued_at; /* by placed node: the clock just after it */
    bool *is_awaited;    /* by node: something placed has read its result */
    uint32_t clock;      /* counts real instructions */
} GapFiller;

static bool is_vector_arithmetic(const MachineInstruction *instruction) {
    if (instruction->opcode >= OPCODE_COUNT)
        return false;
    uint32_t unit = isa_opcodes[instruction->opcode].unit;
    return unit == UNIT_VALU || unit == UNIT_TRANSCENDENTAL;
}

/* How many instructions should lie between the temporary's definition and a vector instruction that reads it. */
static uint32_t gap_after(const MachineFunction *function, Temp temp) {
    const MachineInstruction *definition = function->temps.items[temp].definition;
    if (!is_vector_arithmetic(definition))
        return 0;
    if (temp_bank(function, temp) == BANK_SCALAR)
        return GAP_AFTER_SCALAR_WRITE;
    return isa_opcodes[definition->opcode].unit == UNIT_TRANSCENDENTAL ? GAP_AFTER_TRANSCENDENTAL : 0;
}

static const MachineInstruction *first_member(const Schedule *schedule, uint32_t node) {
    return schedule->block->code.items[schedule->nodes[node].first];
}

static bool is_too_early(const GapFiller *filler, uint32_t node) {
    const Schedule *schedule = &filler->schedule;
    const MachineInstruction *instruction = first_member(schedule, node);
    if (!is_vector_arithmetic(instruction))
        return false;
    FOR_EACH_SOURCE_TEMP (temp, instruction) {
        uint32_t source = defining_node(schedule, temp);
        if (source != NO_NODE && filler->clock < filler->issued_at[source] + gap_after(schedule->function, temp))
            return true;
    }
    return false;
}

/* Moving it up must not bring a wait for memory forward. */
static bool is_ready(const GapFiller *filler, uint32_t node) {
    const Schedule *schedule = &filler->schedule;
    const Node *candidate = &schedule->nodes[node];
    const MachineInstruction *instruction = first_member(schedule, node);
    if (candidate->is_placed || candidate->kind != NODE_FREE || candidate->count > 1 || candidate->reads_m0 ||
        !is_vector_arithmetic(instruction))
        return false;
    FOR_EACH_SOURCE_TEMP (temp, instruction) {
        uint32_t source = defining_node(schedule, temp);
        if (source != NO_NODE &&
            (!schedule->nodes[source].is_placed || (schedule->nodes[source].latency && !filler->is_awaited[source])))
            return false;
    }
    return !is_too_early(filler, node);
}

/* Makes the node's results live from the cursor on, if there is room all the way. */
static bool take_room(GapFiller *filler, uint32_t cursor, uint32_t node) {
    const Schedule *schedule = &filler->schedule;
    Demand growth = {0};
    FOR_EACH_RESULT_TEMP (temp, first_member(schedule, node))
        growth.banks[temp_bank(schedule->function, temp)]++;
    uint32_t first = schedule->nodes[cursor].first, end = schedule->nodes[node].first;
    for (uint32_t index = first; index <= end; index++)
        FOR_EACH_INDEX (bank, BANK_COUNT)
            if (growth.banks[bank] &&
                filler->demands[index].banks[bank] + growth.banks[bank] > filler->allowed.banks[bank])
                return false;
    for (uint32_t index = first; index < end; index++)
        FOR_EACH_INDEX (bank, BANK_COUNT)
            filler->demands[index].banks[bank] += growth.banks[bank];
    return true;
}

static void place(GapFiller *filler, uint32_t node) {
    Schedule *schedule = &filler->schedule;
    schedule_place(schedule, node);
    FOR_EACH_MEMBER (instruction, schedule, &schedule->nodes[node]) {
        filler->clock += instruction->opcode < OPCODE_COUNT;
        FOR_EACH_SOURCE_TEMP (temp, instruction)
            if (defining_node(schedule, temp) != NO_NODE)
                filler->is_awaited[defining_node(schedule, temp)] = true;
    }
    filler->issued_at[node] = filler->clock;
}

static bool place_later_node(GapFiller *filler, uint32_t cursor) {
    const Node *nodes = filler->schedule.nodes;
    for (uint32_t node = cursor; node < cursor + LOOKAHEAD && nodes[node].kind != NODE_WALL; node++) {
        if (node != cursor && is_ready(filler, node) && take_room(filler, cursor, node)) {
            place(filler, node);
            return true;
        }
    }
    return false;
}

static void fill_block(GapFiller *filler, MachineBlock *block) {
    Schedule *schedule = &filler->schedule;
    schedule_begin(schedule, block);
    filler->demands = NEW_UNSET(schedule->scratch, Demand, block->code.count);
    filler->issued_at = NEW_ARRAY(schedule->scratch, uint32_t, schedule->node_count);
    filler->is_awaited = NEW_ARRAY(schedule->scratch, bool, schedule->node_count);
    liveness_measure(schedule->function, block, filler->demands);
    FOR_EACH_INDEX (cursor, schedule->node_count) {
        if (schedule->nodes[cursor].is_placed)
            continue;
        while (is_too_early(filler, cursor) && place_later_node(filler, cursor))
            continue;
        /* Where nothing was found, padding will make up the gap. */
        while (is_too_early(filler, cursor))
            filler->clock++;
        place(filler, cursor);
    }
    schedule_commit(block, schedule->placed.items);
}

static bool has_gap(const MachineFunction *function, const MachineBlock *block) {
    FOR_EACH_INDEX (index, block->code.count) {
        const MachineInstruction *instruction = block->code.items[index];
        if (!is_vector_arithmetic(instruction))
            continue;
        FOR_EACH_SOURCE_TEMP (temp, instruction) {
            uint32_t distance = instruction->position - function->temps.items[temp].definition->position;
            if (distance <= GAP_AFTER_SCALAR_WRITE && gap_after(function, temp))
                return true;
        }
    }
    return false;
}

void gcn_fill_gaps(MachineFunction *function) {
    if (!target_has(function->target, FEATURE_GFX940_INSTS))
        return;
    const Budget *budget = function->budget;
    GapFiller filler = {schedule_create(function)};
    FOR_EACH_INDEX (bank, BANK_COUNT) {
        int32_t goal = budget->goal.banks[bank];
        filler.allowed.banks[bank] = MIN(goal - MARGIN - budget_margin(function, goal),
                                         budget->limit.banks[bank] - budget->overhead.banks[bank]);
    }
    FOR_EACH_INDEX (index, function->blocks.count) {
        MachineBlock *block = function->blocks.items[index];
        if (block->keeps_order || !has_gap(function, block))
            continue;
        ArenaMark mark = arena_mark(filler.schedule.scratch);
        fill_block(&filler, block);
        arena_release(filler.schedule.scratch, mark);
    }
}
