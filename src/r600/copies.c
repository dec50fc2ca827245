#include "r600/passes.h"

static uint32_t *find_last_reading_steps(Machine *machine) {
    uint32_t *last_steps = NEW_ARRAY(machine->arena, uint32_t, machine->temps.count);
    FOR_EACH_INDEX (index, machine->steps.count) {
        const NodeArray *nodes = &machine->steps.items[index].nodes;
        FOR_EACH_INDEX (position, nodes->count) {
            FOR_EACH_PART (part, nodes->items[position]) {
                FOR_EACH_READ (operand, part)
                    last_steps[operand->value] = index;
            }
        }
    }
    return last_steps;
}

static bool ends_loop_by_test(const Machine *machine, uint32_t index) {
    static const Action pattern[] = {ACTION_IF, ACTION_BREAK, ACTION_END_IF, ACTION_END_LOOP};
    FOR_EACH_INDEX (offset, COUNT_OF(pattern)) {
        const Step *step = &machine->steps.items[index + offset];
        if (step->action != pattern[offset] || (step->action == ACTION_BREAK && step->nodes.count))
            return false;
    }
    return true;
}

/* Lanes that leave the loop may make the copy too, if neither the test nor anything later reads what it overwrites. */
static bool can_copy_early(const Node *copy, Node *test, const uint32_t *last_steps, uint32_t step) {
    if (copy->opcode != R600_MOV || copy->reads || copy->writes || last_steps[copy->results[0].value] > step)
        return false;
    FOR_EACH_READ (operand, test) {
        if (operand->value == copy->results[0].value)
            return false;
    }
    return true;
}

/* This saves the loop a clause. */
static void hoist_back_edge(Machine *machine, uint32_t index, const uint32_t *last_steps) {
    uint32_t end = index + 3;
    NodeArray *body = &machine->steps.items[index].nodes;
    NodeArray *copies = &machine->steps.items[end].nodes;
    Node *test = ARRAY_LAST(*body);
    FOR_EACH_INDEX (position, copies->count) {
        if (!can_copy_early(copies->items[position], test, last_steps, end))
            return;
    }
    body->count--;
    FOR_EACH_INDEX (position, copies->count) {
        operand_temp(machine, copies->items[position]->results[0])->step = index;
        ARRAY_PUSH(machine->arena, *body, copies->items[position]);
    }
    ARRAY_PUSH(machine->arena, *body, test);
    copies->count = 0;
}

/* The instruction that a copy could be replaced with. `writing_steps` has one more than the step of each variable's
 * latest write. */
static Node *find_only_source(const Machine *machine, const Node *copy, uint32_t step, const uint32_t *writing_steps) {
    const Temp *source = operand_temp(machine, copy->operands[0]);
    if (!source || source->is_variable || source->is_input || source->uses != 1 || source->step != step)
        return NULL;
    Node *definition = source->definition;
    if (r600_section(definition->opcode) != R600_IN_ALU || definition->reads || definition->writes)
        return NULL;
    FOR_EACH_READ (operand, definition) {
        if (writing_steps[operand->value] == step + 1)
            return NULL;
    }
    return definition;
}

static void coalesce(Machine *machine, uint32_t step, uint32_t *writing_steps) {
    NodeArray *nodes = &machine->steps.items[step].nodes;
    FOR_EACH_INDEX (position, nodes->count) {
        Node *copy = nodes->items[position];
        const Temp *variable = operand_temp(machine, copy->results[0]);
        if (!variable || !variable->is_variable)
            continue;
        Node *source = find_only_source(machine, copy, step, writing_steps);
        if (source) {
            Operand result = copy->results[0];
            *copy = *source;
            copy->results[0] = result;
            source->is_live = false;
        }
        writing_steps[copy->results[0].value] = step + 1;
    }
    uint32_t kept = 0;
    FOR_EACH_INDEX (position, nodes->count) {
        if (nodes->items[position]->is_live)
            nodes->items[kept++] = nodes->items[position];
    }
    nodes->count = kept;
}

void r600_simplify_copies(Machine *machine) {
    const uint32_t *last_steps = find_last_reading_steps(machine);
    uint32_t *writing_steps = NEW_ARRAY(machine->arena, uint32_t, machine->temps.count);
    FOR_EACH_INDEX (index, machine->steps.count) {
        if (ends_loop_by_test(machine, index))
            hoist_back_edge(machine, index, last_steps);
        coalesce(machine, index, writing_steps);
    }
}
