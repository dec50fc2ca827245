#include "ir/legal.h"

#include "ir/analysis/loops.h"

static void require(const Function *function, const Block *block, bool holds, const char *rule) {
    if (!holds)
        context_fail(function->context, block->last->location, "internal error: in block %u of '%.*s', %s", block->id,
                     STRING_ARGUMENTS(function->global->name), rule);
}

static void verify_header(const Function *function, const Block *header) {
    const BlockArray *from = &header->predecessors;
    const Loop *loop = header->loop;
    require(function, header, from->count == 2 && from->items[1] == loop->latch && loop->latch->loop == loop,
            "a header's second and last predecessor must be its latch");
    require(function, header, from->items[0] == header->previous && header->previous->successors.count == 1,
            "a header must follow its preheader");
}

static void verify_edges(const Function *function, const Block *block) {
    const BlockArray *to = &block->successors;
    require(function, block, block->last->operation != OP_SWITCH, "no switch may remain");
    require(function, block, block->last->operation != OP_RETURN || !block->next, "only the last block may return");
    require(function, block, to->count < 2 || to->items[0] != to->items[1], "a branch's targets must differ");
    require(function, block, !block->previous || block->predecessors.count, "every block must be reachable");
    FOR_EACH_INDEX (index, to->count) {
        const Block *successor = to->items[index];
        bool is_back_edge = ir_is_loop_header(successor) && successor->loop->latch == block;
        require(function, block, is_back_edge || successor->order > block->order, "edges must go forward");
    }
}

static void verify_place(const Function *function, const Block *block) {
    require(function, block,
            block->id == block->order && block->order == (block->previous ? block->previous->id + 1 : 0),
            "blocks must be numbered in order");
    const Loop *expected = block->previous ? block->previous->loop : NULL;
    if (expected && expected->latch == block->previous)
        expected = expected->parent;
    require(function, block, expected == (ir_is_loop_header(block) ? block->loop->parent : block->loop),
            "a loop's blocks must be together");
    if (block->dominator && block->dominator->loop == block->loop)
        require(function, block, ir_dominates(block->dominator, block->previous),
                "the blocks that one dominates must be together");
}

static void verify_closed(const Function *function, const Block *block) {
    FOR_EACH_INSTRUCTION (value, block)
        FOR_EACH_USE (use, value)
            require(function, block, ir_loop_contains(block->loop, ir_use_block(use)),
                    "a value may leave its loop only through a phi");
}

void ir_verify_legal_flow(Function *function) {
    FOR_EACH_BLOCK (block, function) {
        verify_place(function, block);
        verify_edges(function, block);
        verify_closed(function, block);
        if (ir_is_loop_header(block))
            verify_header(function, block);
    }
}
