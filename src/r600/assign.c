/* A register's channels are allocated apart, and a lane writes only its own, so each temp needs one interval of the
 * layout: from its first write to its last access, or to the end of a loop that it is live into. */
#include "r600/passes.h"

/* A group reads at one time, and writes at the next. */
typedef struct {
    uint32_t start, end;
    uint32_t loop; /* one more than the last loop that it is live into */
    const Node *writer;
} Interval;

typedef struct {
    Machine *machine;
    uint32_t time;
    Interval *intervals;
    IndexArray in_order; /* temps, by their start */
    IndexArray loop_starts, loop_ends, open_loops;
    uint32_t free_from[USABLE_GPRS][R600_CHANNELS];
} Assigner;

static void note_access(Assigner *assigner, uint32_t temp) {
    Interval *interval = &assigner->intervals[temp];
    interval->end = assigner->time;
    assigner->machine->temps.items[temp].has_register = true;
    for (uint32_t depth = assigner->open_loops.count; depth-- > 0;) {
        uint32_t loop = assigner->open_loops.items[depth];
        if (assigner->loop_starts.items[loop] < interval->start)
            break;
        interval->loop = loop + 1;
    }
}

static void note_write(Assigner *assigner, const Node *node, uint32_t temp) {
    Interval *interval = &assigner->intervals[temp];
    if (!interval->writer) {
        *interval = (Interval){.start = assigner->time, .end = assigner->time, .writer = node};
        ARRAY_PUSH(assigner->machine->arena, assigner->in_order, temp);
    }
    /* Only the two-operand format can leave its result unwritten. */
    if (r600_rows[node->opcode].format != R600_FORMAT_OP2 || assigner->machine->temps.items[temp].is_variable)
        note_access(assigner, temp);
}

static void visit_group(Assigner *assigner, const Group *group) {
    assigner->time++;
    FOR_EACH_INDEX (slot, R600_SLOTS) {
        Node *node = group->slots[slot];
        for (uint32_t index = 0; node && index < node->operand_count; index++) {
            if (node->operands[index].kind == OPERAND_TEMP && (index >= R600_MOST_SOURCES || !node->forwarded[index]))
                note_access(assigner, node->operands[index].value);
        }
    }
    assigner->time++;
    FOR_EACH_INDEX (slot, R600_SLOTS) {
        Node *node = group->slots[slot];
        if (!node)
            continue;
        FOR_EACH_WRITE (result, node)
            note_write(assigner, node, result->value);
    }
}

static void find_intervals(Assigner *assigner) {
    Machine *machine = assigner->machine;
    FOR_EACH_INDEX (index, machine->steps.count) {
        const Step *step = &machine->steps.items[index];
        FOR_EACH_INDEX (clause, step->clauses.count) {
            FOR_EACH_INDEX (group, step->clauses.items[clause].groups.count)
                visit_group(assigner, &step->clauses.items[clause].groups.items[group]);
        }
        assigner->time++;
        if (step->action == ACTION_LOOP) {
            ARRAY_PUSH(machine->arena, assigner->open_loops, assigner->loop_starts.count);
            ARRAY_PUSH(machine->arena, assigner->loop_starts, assigner->time);
            ARRAY_PUSH(machine->arena, assigner->loop_ends, 0);
        } else if (step->action == ACTION_END_LOOP) {
            assigner->loop_ends.items[ARRAY_POP(assigner->open_loops)] = assigner->time;
        }
    }
}

static void occupy(Assigner *assigner, uint32_t index, uint32_t gpr) {
    Temp *temp = &assigner->machine->temps.items[index];
    Interval *interval = &assigner->intervals[index];
    uint32_t loop_end = interval->loop ? assigner->loop_ends.items[interval->loop - 1] : 0;
    temp->gpr = (uint8_t)gpr;
    interval->writer = NULL;
    assigner->free_from[gpr][temp->channel] = MAX(interval->end, loop_end) + 1;
    assigner->machine->resources.gprs = MAX(assigner->machine->resources.gprs, gpr + 1);
}

/* Lists the temp and those that share its register. */
static uint32_t find_tuple(const Machine *machine, uint32_t first, uint32_t members[R600_CHANNELS]) {
    uint32_t count = 0;
    uint32_t member = first;
    do {
        members[count++] = member;
        member = machine->temps.items[member].next_in_tuple;
    } while (member && member != first);
    return count;
}

static bool assign_tuple(Assigner *assigner, uint32_t first) {
    uint32_t members[R600_CHANNELS];
    uint32_t count = find_tuple(assigner->machine, first, members);
    FOR_EACH_INDEX (gpr, USABLE_GPRS) {
        bool is_free = true;
        FOR_EACH_INDEX (index, count) {
            uint32_t channel = assigner->machine->temps.items[members[index]].channel;
            is_free &= assigner->free_from[gpr][channel] <= assigner->intervals[members[index]].start;
        }
        if (!is_free)
            continue;
        FOR_EACH_INDEX (index, count)
            occupy(assigner, members[index], gpr);
        return true;
    }
    return false;
}

static void reserve_fixed_registers(Assigner *assigner) {
    Machine *machine = assigner->machine;
    machine->resources.gprs = machine->frame_gprs ? machine->input_gprs + machine->frame_gprs : 1;
    FOR_EACH_INDEX (gpr, machine->frame_gprs) {
        FOR_EACH_INDEX (index, machine->frame_channels)
            assigner->free_from[machine->input_gprs + gpr][R600_W - index] = UINT32_MAX;
    }
    FOR_EACH_INDEX (index, machine->temps.count) {
        const Temp *temp = &machine->temps.items[index];
        if (temp->is_input && temp->has_register)
            occupy(assigner, index, temp->gpr);
    }
}

const Node *r600_assign_registers(Machine *machine) {
    Assigner *assigner = NEW(machine->arena, Assigner);
    assigner->machine = machine;
    assigner->intervals = NEW_ARRAY(machine->arena, Interval, machine->temps.count);
    FOR_EACH_INDEX (index, machine->temps.count)
        machine->temps.items[index].has_register = false;
    find_intervals(assigner);
    reserve_fixed_registers(assigner);
    FOR_EACH_INDEX (index, assigner->in_order.count) {
        uint32_t temp = assigner->in_order.items[index];
        const Node *writer = assigner->intervals[temp].writer;
        if (writer && machine->temps.items[temp].has_register && !assign_tuple(assigner, temp))
            return writer;
    }
    return NULL;
}
