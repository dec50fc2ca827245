#include "ir/analysis/loops.h"
#include "middle/flow/edges.h"
#include "middle/flow/flow.h"

/* The ends of the function come together in a new block, which is then all that returns. An `unreachable` counts as
 * an end, since the block that returns can be listed last only if all reach it. */
static void merge_ends(Function *function, const BlockArray *ends, const Value *model) {
    Block *exit = ir_add_block(function, NULL);
    FOR_EACH_INDEX (index, ends->count)
        ir_add_edge(function, ends->items[index], exit);
    Value **results = NEW_UNSET(function->context->scratch, Value *, model->operand_count);
    FOR_EACH_INDEX (number, model->operand_count) {
        Value *phi = results[number] = ir_build_phi(function, exit, ir_operand(model, number)->type);
        FOR_EACH_INDEX (index, ends->count) {
            const Value *end = ends->items[index]->last;
            ir_set_operand(phi, index, end->operand_count ? ir_operand(end, number) : ir_undef(function, phi->type));
        }
    }
    Builder builder = builder_at_end(function, exit, model);
    ir_build(&builder, OP_RETURN, VOID_TYPE, results, model->operand_count);
    FOR_EACH_INDEX (index, ends->count)
        replace_terminator(function, ends->items[index], OP_JUMP);
}

static BlockArray find_ends(Function *function, const Value **a_return) {
    BlockArray ends = {0};
    FOR_EACH_BLOCK (block, function) {
        if (block->previous && !block->predecessors.count)
            continue;
        if (!block->successors.count)
            ARRAY_PUSH(function->context->scratch, ends, block);
        if (block->last->operation == OP_RETURN)
            *a_return = block->last;
    }
    return ends;
}

static bool has_exit(const Loop *loop) {
    for (const Block *block = loop->latch; block != loop->header->previous; block = block->previous)
        FOR_EACH_INDEX (index, block->successors.count)
            if (!ir_loop_contains(loop, block->successors.items[index]))
                return true;
    return false;
}

/* Gives each loop that nothing leaves an exit that is never taken. */
static bool open_endless_loops(Function *function) {
    bool is_changed = false;
    for (Block *latch = function->last_block; latch; latch = latch->previous) {
        const Loop *loop = latch->loop;
        if (!loop || loop->parent || loop->latch != latch || has_exit(loop))
            continue;
        Builder builder = builder_at_end(function, latch, latch->last);
        ir_remove(latch->last);
        ir_build_unary(&builder, OP_BRANCH, VOID_TYPE, ir_constant(function, INT_TYPE(1), 1));
        builder.block = ir_add_block(function, NULL);
        ir_build(&builder, OP_UNREACHABLE, VOID_TYPE, NULL, 0);
        ir_add_edge(function, latch, builder.block);
        is_changed = true;
    }
    return is_changed;
}

static bool give_preheader_and_latch(Function *function, Block *header) {
    uint32_t entering_count = 0;
    const Block *entering = NULL;
    FOR_EACH_INDEX (index, header->predecessors.count) {
        if (!ir_dominates(header, header->predecessors.items[index])) {
            entering = header->predecessors.items[index];
            entering_count++;
        }
    }
    bool has_preheader = entering_count == 1 && entering->successors.count == 1;
    bool has_latch = header->predecessors.count == entering_count + 1 && header->loop->latch->loop == header->loop;
    if (!has_preheader)
        funnel_edges(function, header, EDGES_ENTERING);
    if (!has_latch)
        funnel_edges(function, header, EDGES_GOING_BACK);
    if (ir_dominates(header, header->predecessors.items[0])) {
        repeat_predecessor(function, header, 0, header->predecessors.items[0]);
        repeat_predecessor(function, header, 1, header->predecessors.items[1]);
        ir_remove_predecessor(header, 0);
        ir_remove_predecessor(header, 1);
    }
    return !has_preheader || !has_latch;
}

static void find_loops_again(Function *function) {
    ir_find_dominators(function);
    ir_find_loops(function);
}

void flow_shape(Function *function, const MiddleOptions *options) {
    (void)options;
    const Value *a_return = NULL;
    BlockArray ends = find_ends(function, &a_return);
    if (a_return && ends.count > 1)
        merge_ends(function, &ends, a_return);
    ir_find_dominators(function);
    flow_make_reducible(function, options);
    ir_find_loops(function);

    bool is_changed = false;
    FOR_EACH_BLOCK (block, function)
        if (ir_is_loop_header(block))
            is_changed |= give_preheader_and_latch(function, block);
    if (is_changed)
        find_loops_again(function);
    if (a_return && open_endless_loops(function))
        flow_shape(function, options);
}
