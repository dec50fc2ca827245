/* While a loop runs, the back end keeps a lane mask, and the values of phis, for each block that lanes may have left
 * it for. Past a few such blocks, one hub with a number for each lane is cheaper. */
#include "ir/analysis/loops.h"
#include "middle/flow/flow.h"
#include "middle/flow/hub.h"

enum { MOST_EXIT_TARGETS = 8, MOST_ROUNDS = 4 };

static bool merge_exits(Function *function, const Loop *loop, const BlockArray *exits, const Loop **counted_for) {
    Arena *scratch = function->context->scratch;
    ARRAY(HubTarget) targets = {0};
    FOR_EACH_INDEX (index, exits->count) {
        Block *target = exits->items[index];
        if (counted_for[target->id] != loop)
            ARRAY_PUSH(scratch, targets, (HubTarget){.target = target});
        counted_for[target->id] = loop;
    }
    if (targets.count <= MOST_EXIT_TARGETS)
        return false;
    FOR_EACH_INDEX (number, targets.count) {
        HubTarget *target = &targets.items[number];
        FOR_EACH_INDEX (index, target->target->predecessors.count)
            if (ir_loop_contains(loop, target->target->predecessors.items[index]))
                ARRAY_PUSH(scratch, target->edges, index);
    }
    route_through_hub(function, targets.items, targets.count);
    return true;
}

/* A loop around one that has changed waits for the next round. New blocks have order 0, so they are in no loop. */
static bool merge_inner_exits(Function *function) {
    Arena *scratch = function->context->scratch;
    const BlockArray *exits = ir_find_loop_exits(function, scratch);
    const Loop **counted_for = NEW_ARRAY(scratch, const Loop *, function->block_count);
    uint32_t changed = 0; /* the order of the latest such latch */
    FOR_EACH_BLOCK (block, function) {
        const Loop *loop = block->loop;
        if (loop && loop->latch == block && loop->header->order > changed &&
            merge_exits(function, loop, &exits[block->order], counted_for))
            changed = block->order;
    }
    return changed;
}

void flow_merge_many_exits(Function *function, const MiddleOptions *options) {
    for (uint32_t round = 0; round < MOST_ROUNDS && merge_inner_exits(function); round++) {
        flow_lower_switches(function, options);
        flow_shape(function, options);
        flow_close_loops(function, options);
    }
}
