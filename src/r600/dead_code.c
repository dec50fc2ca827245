#include "r600/passes.h"

static void mark_live(Machine *machine, NodeArray *work, Node *node) {
    if (node->is_live)
        return;
    node->is_live = true;
    ARRAY_PUSH(machine->arena, *work, node);
}

static bool is_needed_for_itself(const Node *node) {
    return node->writes || r600_sets_predicate(node->opcode);
}

static void mark_what_is_read(Machine *machine, NodeArray *work) {
    while (work->count) {
        Node *node = ARRAY_POP(*work);
        FOR_EACH_PART (part, node) {
            FOR_EACH_READ (operand, part) {
                Temp *temp = operand_temp(machine, *operand);
                if (temp->uses++)
                    continue;
                for (Node *definition = temp->definition; definition; definition = definition->next_definition)
                    mark_live(machine, work, definition);
            }
        }
    }
}

static void drop_unused_results(const Machine *machine, Node *node) {
    FOR_EACH_PART (part, node) {
        FOR_EACH_WRITE (result, part) {
            if (!operand_temp(machine, *result)->uses)
                result->kind = OPERAND_NONE;
        }
    }
}

void r600_remove_dead_code(Machine *machine) {
    NodeArray work = {0};
    FOR_EACH_INDEX (index, machine->steps.count) {
        const NodeArray *nodes = &machine->steps.items[index].nodes;
        FOR_EACH_INDEX (position, nodes->count) {
            if (is_needed_for_itself(nodes->items[position]))
                mark_live(machine, &work, nodes->items[position]);
        }
    }
    mark_what_is_read(machine, &work);
    FOR_EACH_INDEX (index, machine->steps.count) {
        NodeArray *nodes = &machine->steps.items[index].nodes;
        uint32_t kept = 0;
        FOR_EACH_INDEX (position, nodes->count) {
            Node *node = nodes->items[position];
            drop_unused_results(machine, node);
            if (node->is_live)
                nodes->items[kept++] = node;
        }
        nodes->count = kept;
    }
}
