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

/* An edge into a member, from outside what that dominates. */
typedef struct {
    uint32_t member;
    uint32_t index; /* among the member's predecessors */
} Entry;

/* By the hub's predecessors. */
typedef ARRAY(Entry) Entries;

/* Each edge gets a block of its own, since one branch may have two of them. */
static Entries divert_entries(Function *function, const BlockArray *group, Block *hub) {
    Entries entries = {0};
    FOR_EACH_INDEX (number, group->count) {
        Block *member = group->items[number];
        FOR_EACH_INDEX (index, member->predecessors.count) {
            Block *from = member->predecessors.items[index];
            if (ir_dominates(member, from))
                continue;
            Block *stub = ir_split_edge(function, from, from->successors.items[0] != member);
            stub->successors.count = 0;
            ir_add_edge(function, stub, hub);
            ARRAY_PUSH(function->context->scratch, entries, (Entry){number, index});
        }
    }
    return entries;
}

/* Replaces the member's entries with one edge from the dispatcher, which brings their values from the hub. */
static void enter_from(Function *function, Block *dispatcher, Block *hub, const Entries *entries, uint32_t number,
                       Block *member) {
    ir_add_edge(function, dispatcher, member);
    FOR_EACH_PHI (phi, member) {
        Value *passed = ir_build_phi(function, hub, phi->type);
        FOR_EACH_INDEX (edge, entries->count) {
            Entry entry = entries->items[edge];
            ir_set_operand(passed, edge,
                           entry.member == number ? ir_operand(phi, entry.index) : ir_undef(function, phi->type));
        }
        ir_set_operand(phi, phi->operand_count - 1, passed);
    }
    for (uint32_t edge = entries->count; edge--;)
        if (entries->items[edge].member == number)
            ir_remove_predecessor(member, entries->items[edge].index);
}

static void add_hub(Function *function, const BlockArray *group) {
    Block *hub = ir_add_block(function, NULL);
    Entries entries = divert_entries(function, group, hub);
    Value *target = ir_build_phi(function, hub, INT_TYPE(32));
    FOR_EACH_INDEX (edge, entries.count)
        ir_set_operand(target, edge, ir_constant(function, target->type, entries.items[edge].member));
    Builder builder = builder_at_end(function, hub, group->items[0]->last);
    FOR_EACH_INDEX (number, group->count) {
        enter_from(function, builder.block, hub, &entries, number, group->items[number]);
        if (number + 1 == group->count)
            break;
        Value *is_target = ir_build_compare(&builder, ICMP_EQ, target, ir_constant(function, target->type, number));
        ir_build_unary(&builder, OP_BRANCH, VOID_TYPE, is_target);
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
