/* A cycle has several entries exactly where siblings in the dominator tree reach each other (Ramalingam, 2002).
 * Each such group gets a hub: every edge into one of them goes there first, with the number of its true target.
 * Nothing that a sibling dominates changes its dominator, so only the siblings' own phis need repair. */
#include "ir/analysis/dominators.h"
#include "middle/flow/edges.h"
#include "middle/flow/flow.h"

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

/* The member's values now come through the hub's edge `number`, and then from `dispatcher`. */
static void enter_through_hub(Function *function, Block *member, Block *hub, uint32_t number, Block *dispatcher) {
    uint32_t edge = predecessor_index(member, hub->predecessors.items[number]);
    member->predecessors.items[edge] = dispatcher;
    ARRAY_PUSH(function->arena, dispatcher->successors, member);
    FOR_EACH_PHI (phi, member) {
        Value *passed = ir_build_phi(function, hub, phi->type);
        FOR_EACH_INDEX (index, passed->operand_count)
            ir_set_operand(passed, index, index == number ? ir_operand(phi, edge) : ir_undef(function, phi->type));
        ir_set_operand(phi, edge, passed);
    }
}

static void add_hub(Function *function, const BlockArray *group) {
    Block *hub = ir_add_block(function, NULL);
    FOR_EACH_INDEX (number, group->count) {
        Block *funnel = funnel_edges(function, group->items[number], EDGES_ENTERING);
        funnel->successors.count = 0;
        ir_add_edge(function, funnel, hub);
    }
    Value *target = ir_build_phi(function, hub, INT_TYPE(32));
    Builder builder = builder_at_end(function, hub, group->items[0]->last);
    FOR_EACH_INDEX (number, group->count) {
        Value *constant = ir_constant(function, target->type, number);
        ir_set_operand(target, number, constant);
        enter_through_hub(function, group->items[number], hub, number, builder.block);
        if (number + 1 == group->count)
            break;
        ir_build_unary(&builder, OP_BRANCH, VOID_TYPE, ir_build_compare(&builder, ICMP_EQ, target, constant));
        if (number + 2 < group->count) {
            Block *next = ir_add_block(function, NULL);
            ir_add_edge(function, builder.block, next);
            builder.block = next;
        }
    }
}

void flow_make_reducible(Function *function) {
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
    ir_find_dominators(function);
}
