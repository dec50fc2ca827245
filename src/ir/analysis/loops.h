/* ir/analysis/loops.h: natural loops, and an order of the blocks that keeps each loop together. */
#pragma once

#include "ir/analysis/dominators.h"

/* Needs fresh dominators, and every cycle to be a natural loop. Sets each block's `loop`, and reorders and renumbers
 * the blocks as ir/legal.h describes; dominators stay valid. Where several edges go back to a header, `latch` is the
 * source of one of them. */
void ir_find_loops(Function *function);

/* For a loop with one latch, which is in no inner loop. NULL stands for the whole function. */
static inline bool ir_loop_contains(const Loop *loop, const Block *block) {
    return !loop || (loop->header->order <= block->order && block->order <= loop->latch->order);
}

/* For such loops, by the order of the latch: the target of each edge that leaves. */
BlockArray *ir_find_loop_exits(const Function *function, Arena *arena);

static inline bool ir_is_loop_header(const Block *block) {
    return block->loop && block->loop->header == block;
}

static inline uint32_t ir_loop_depth(const Block *block) {
    return block->loop ? block->loop->depth : 0;
}
