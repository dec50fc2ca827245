#include "middle/flow/edges.h"

#include "ir/analysis/dominators.h"

Builder builder_at_end(Function *function, Block *block, const Value *like) {
    return (Builder){function, block, NULL, like->location, like->debug_location};
}

void replace_terminator(Function *function, Block *block, Operation operation) {
    Value *old = block->last;
    Builder builder = builder_at_end(function, block, old);
    ir_remove(old);
    ir_build(&builder, operation, VOID_TYPE, NULL, 0);
}

void replace_successor(Block *from, const Block *old, Block *replacement) {
    uint32_t index = 0;
    while (from->successors.items[index] != old)
        index++;
    from->successors.items[index] = replacement;
}

void repeat_predecessor(Function *function, Block *block, uint32_t index, Block *predecessor) {
    ir_add_edge(function, predecessor, block);
    predecessor->successors.count--;
    FOR_EACH_PHI (phi, block)
        ir_set_operand(phi, phi->operand_count - 1, ir_operand(phi, index));
}

uint32_t predecessor_index(const Block *block, const Block *predecessor) {
    uint32_t index = 0;
    while (block->predecessors.items[index] != predecessor)
        index++;
    return index;
}

void keep_one_successor(Function *function, Block *block, uint32_t kept) {
    ir_remove_edge(block, 1 - kept);
    replace_terminator(function, block, OP_JUMP);
}

/* What the phi receives along the chosen edges, which have become those of `funnel`. */
static Value *merged_operand(Function *function, const Value *phi, const IndexArray *chosen, Block *funnel) {
    Value *first = ir_operand(phi, chosen->items[0]);
    bool are_equal = true;
    FOR_EACH_INDEX (index, chosen->count)
        are_equal &= ir_operand(phi, chosen->items[index]) == first;
    if (are_equal)
        return first;
    Value *merged = ir_build_phi(function, funnel, phi->type);
    FOR_EACH_INDEX (index, chosen->count)
        ir_set_operand(merged, index, ir_operand(phi, chosen->items[index]));
    return merged;
}

Block *funnel_edges(Function *function, Block *block, EdgeKind kind) {
    Block *funnel = ir_add_block(function, block);
    IndexArray chosen = {0};
    FOR_EACH_INDEX (index, block->predecessors.count) {
        Block *predecessor = block->predecessors.items[index];
        if (ir_dominates(block, predecessor) != (kind == EDGES_GOING_BACK))
            continue;
        ARRAY_PUSH(function->context->scratch, chosen, index);
        ARRAY_PUSH(function->arena, funnel->predecessors, predecessor);
        replace_successor(predecessor, block, funnel);
    }
    /* So that a second call can tell the new edge's kind. */
    funnel->dominance_first = funnel->predecessors.items[0]->dominance_first;

    Builder builder = builder_at_end(function, funnel, funnel->predecessors.items[0]->last);
    ir_build_jump(&builder, block);
    FOR_EACH_PHI (phi, block)
        ir_set_operand(phi, phi->operand_count - 1, merged_operand(function, phi, &chosen, funnel));
    while (chosen.count)
        ir_remove_predecessor(block, ARRAY_POP(chosen));
    return funnel;
}
