/* Fetches and writes take different paths to memory, so a fetch may overtake an earlier write unless the wave waits for
 * the write's acknowledgement. */
#include "r600/passes.h"

static bool observes_writes(const Node *node) {
    return r600_section(node->opcode) != R600_IN_FLOW && node->reads >> EFFECT_GLOBAL & 1 && !node->is_unclobbered;
}

/* Marks the writes of the steps before `end`, up to a node if one is given. */
static void acknowledge(Machine *machine, uint32_t end, const Node *last) {
    FOR_EACH_INDEX (index, end) {
        const NodeArray *nodes = &machine->steps.items[index].nodes;
        for (uint32_t position = 0; position < nodes->count && nodes->items[position] != last; position++) {
            Node *node = nodes->items[position];
            node->is_acknowledged |= r600_rows[node->opcode].format >= R600_FORMAT_RAT_STORE;
        }
    }
}

void r600_order_writes(Machine *machine) {
    const Node *last_observer = NULL;
    uint32_t end = 0;
    uint32_t depth = 0;
    bool loop_observes = false;
    FOR_EACH_INDEX (index, machine->steps.count) {
        const Step *step = &machine->steps.items[index];
        FOR_EACH_INDEX (position, step->nodes.count) {
            if (observes_writes(step->nodes.items[position])) {
                last_observer = step->nodes.items[position];
                end = index + 1;
                loop_observes = depth > 0;
            }
        }
        depth += step->action == ACTION_LOOP;
        if (step->action == ACTION_END_LOOP && --depth == 0 && loop_observes) {
            last_observer = NULL;
            end = index + 1;
            loop_observes = false;
        }
    }
    acknowledge(machine, end, last_observer);
}
