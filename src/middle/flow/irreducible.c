/* A cycle has several entries exactly where siblings in the dominator tree reach each other (Ramalingam, 2002).
 * Each such group gets a hub: every edge into one of them goes there first, with the number of its true target.
 * Nothing that a sibling dominates changes its dominator, so only the siblings' own phis need repair. */
#include "ir/analysis/dominators.h"
#include "middle/flow/flow.h"
#include "middle/flow/hub.h"

static bool is_reducible(const Function *function) {
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INDEX (index, block->successors.count) {
            const Block *successor = block->successors.items[index];
            if (successor->order <= block->order && !ir_dominates(successor, block))
                return false;
        }
    }
    return true;
}

/* The siblings that reach `first` and are in no earlier group. In reverse postorder, `first` reaches those too. */
static BlockArray find_group(Arena *arena, Block *first, bool *is_grouped) {
    BlockArray group = {0};
    ARRAY_PUSH(arena, group, first);
    is_grouped[first->id] = true;
    for (uint32_t next = 0; next < group.count; next++) {
        const Block *member = group.items[next];
        FOR_EACH_INDEX (index, member->predecessors.count) {
            Block *sibling = member->predecessors.items[index];
            if (sibling->order < first->order)
                continue;
            while (sibling->dominator != first->dominator)
                sibling = sibling->dominator;
            if (!is_grouped[sibling->id]) {
                is_grouped[sibling->id] = true;
                ARRAY_PUSH(arena, group, sibling);
            }
        }
    }
    return group;
}

/* The edges that go back to a member from what it dominates make natural loops, and stay. */
static void add_hub(Function *function, const BlockArray *group) {
    Arena *scratch = function->context->scratch;
    HubTarget *targets = NEW_ARRAY(scratch, HubTarget, group->count);
    FOR_EACH_INDEX (number, group->count) {
        Block *member = targets[number].target = group->items[number];
        FOR_EACH_INDEX (index, member->predecessors.count)
            if (!ir_dominates(member, member->predecessors.items[index]))
                ARRAY_PUSH(scratch, targets[number].edges, index);
    }
    route_through_hub(function, targets, group->count);
}

void flow_make_reducible(Function *function, const MiddleOptions *options) {
    if (is_reducible(function))
        return;
    Arena *scratch = function->context->scratch;
    bool *is_grouped = NEW_ARRAY(scratch, bool, function->block_count);
    ARRAY(BlockArray) groups = {0};
    FOR_EACH_BLOCK (block, function) {
        if (is_grouped[block->id])
            continue;
        BlockArray group = find_group(scratch, block, is_grouped);
        if (group.count > 1)
            ARRAY_PUSH(scratch, groups, group);
    }
    FOR_EACH_INDEX (index, groups.count)
        add_hub(function, &groups.items[index]);
    flow_lower_switches(function, options);
}
