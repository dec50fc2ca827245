#include "r600/passes.h"

typedef struct {
    Machine *machine;
    uint32_t step;
    NodeArray nodes; /* the step's new list */
} Constrainer;

static Operand copy_to_temp(Constrainer *constrainer, Operand source, SourceLocation location) {
    Machine *machine = constrainer->machine;
    Node *copy = r600_new_node(machine, R600_MOV, location);
    copy->operands[0] = source;
    r600_define(machine, copy, r600_new_temp(machine), constrainer->step);
    operand_temp(machine, copy->results[0])->uses = 1;
    ARRAY_PUSH(machine->arena, constrainer->nodes, copy);
    return copy->results[0];
}

static uint32_t count_present(const Operand operands[R600_CHANNELS]) {
    uint32_t count = 0;
    FOR_EACH_INDEX (channel, R600_CHANNELS)
        count += operands[channel].kind != OPERAND_NONE;
    return count;
}

/* Pins each temp to its channel, and where there are several, joins them in a ring. */
static void tie(Machine *machine, const Operand operands[R600_CHANNELS]) {
    uint32_t first = 0;
    FOR_EACH_INDEX (channel, R600_CHANNELS) {
        Temp *temp = operand_temp(machine, operands[channel]);
        if (!temp)
            continue;
        temp->pinned_channel = (uint8_t)channel;
        if (!first) {
            first = operands[channel].value;
            continue;
        }
        Temp *leader = &machine->temps.items[first];
        temp->next_in_tuple = leader->next_in_tuple ? leader->next_in_tuple : first;
        leader->next_in_tuple = operands[channel].value;
    }
}

static bool share_register(const Machine *machine, uint32_t first, uint32_t second) {
    const Temp *temps = machine->temps.items;
    if (temps[first].is_input && temps[second].is_input)
        return temps[first].gpr == temps[second].gpr;
    uint32_t member = first;
    while (member != second && member) {
        member = temps[member].next_in_tuple;
        if (member == first)
            return false;
    }
    return member == second;
}

static bool is_in_place(const Machine *machine, const Operand operands[R600_CHANNELS]) {
    uint32_t first = 0;
    FOR_EACH_INDEX (channel, R600_CHANNELS) {
        if (operands[channel].kind == OPERAND_NONE)
            continue;
        const Temp *temp = operand_temp(machine, operands[channel]);
        first = first ? first : operands[channel].value;
        if (!temp || temp->pinned_channel != channel || !share_register(machine, first, operands[channel].value))
            return false;
    }
    return true;
}

/* Only temps of this step join a tuple, since its register is set aside from the first one's definition. */
static bool can_pin(const Constrainer *constrainer, Operand operand, bool joins_tuple) {
    const Temp *temp = operand_temp(constrainer->machine, operand);
    if (!temp || temp->pinned_channel != NO_CHANNEL)
        return false;
    return !joins_tuple || (!temp->is_variable && temp->step == constrainer->step);
}

static void gather(Constrainer *constrainer, Operand operands[R600_CHANNELS], SourceLocation location) {
    Machine *machine = constrainer->machine;
    if (is_in_place(machine, operands))
        return;
    bool is_tuple = count_present(operands) > 1;
    FOR_EACH_INDEX (channel, R600_CHANNELS) {
        if (operands[channel].kind == OPERAND_NONE)
            continue;
        if (!can_pin(constrainer, operands[channel], is_tuple))
            operands[channel] = copy_to_temp(constrainer, operands[channel], location);
        operand_temp(machine, operands[channel])->pinned_channel = (uint8_t)channel;
    }
    tie(machine, operands);
}

static void constrain_node(Constrainer *constrainer, Node *node) {
    if (r600_rows[node->opcode].format == R600_FORMAT_VERTEX) {
        if (node->operands[0].kind != OPERAND_TEMP)
            node->operands[0] = copy_to_temp(constrainer, node->operands[0], node->location);
    } else {
        for (uint32_t first = 0; first < node->operand_count; first += R600_CHANNELS)
            gather(constrainer, &node->operands[first], node->location);
    }
    if (count_present(node->results) > 1)
        tie(constrainer->machine, node->results);
}

void r600_constrain(Machine *machine) {
    FOR_EACH_INDEX (index, machine->steps.count) {
        Constrainer constrainer = {.machine = machine, .step = index};
        NodeArray *nodes = &machine->steps.items[index].nodes;
        ARRAY_RESERVE(machine->arena, constrainer.nodes, nodes->count);
        FOR_EACH_INDEX (position, nodes->count) {
            Node *node = nodes->items[position];
            if (r600_section(node->opcode) != R600_IN_ALU)
                constrain_node(&constrainer, node);
            ARRAY_PUSH(machine->arena, constrainer.nodes, node);
        }
        *nodes = constrainer.nodes;
    }
}
