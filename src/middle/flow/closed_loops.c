/* Outside a loop, each block that a value of the loop reaches lies under one of the loop's outlets: the blocks outside
 * it whose immediate dominator is inside. The value gets a phi in each outlet that needs one. */
#include "ir/analysis/loops.h"
#include "ir/build.h"
#include "middle/flow/flow.h"

#include <stdlib.h>

typedef struct {
    const Value *original;
    Value *phi;
} Closing;

typedef struct {
    Function *function;
    BlockArray *outlets; /* by a header's id, in the order of their dominance ranges */
    Closing *latest; /* by an outlet's id */
    ARRAY(Use *) outside_uses;
} Closer;

static int compare_dominance(const void *left, const void *right) {
    uint32_t a = (*(Block *const *)left)->dominance_first, b = (*(Block *const *)right)->dominance_first;
    return (a > b) - (a < b);
}

static void find_outlets(Closer *closer) {
    Function *function = closer->function;
    for (Block *block = function->first_block->next; block; block = block->next)
        for (const Loop *loop = block->dominator->loop; !ir_loop_contains(loop, block); loop = loop->parent)
            ARRAY_PUSH(function->context->scratch, closer->outlets[loop->header->id], block);
    FOR_EACH_INDEX (id, function->block_count)
        if (closer->outlets[id].count > 1)
            qsort(closer->outlets[id].items, closer->outlets[id].count, sizeof(Block *), compare_dominance);
}

static Block *outlet_above(const BlockArray *outlets, const Block *block) {
    uint32_t low = 0, high = outlets->count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        if (outlets->items[middle]->dominance_first <= block->dominance_first)
            low = middle;
        else
            high = middle;
    }
    return outlets->items[low];
}

static void note_if_outside(Closer *closer, const Loop *loop, Use *use) {
    if (!ir_loop_contains(loop, ir_use_block(use)))
        ARRAY_PUSH(closer->function->context->scratch, closer->outside_uses, use);
}

static void close_value(Closer *closer, Value *value) {
    const Loop *loop = value->block->loop;
    FOR_EACH_USE (use, value)
        note_if_outside(closer, loop, use);
    while (closer->outside_uses.count) {
        Use *use = ARRAY_POP(closer->outside_uses);
        Block *outlet = outlet_above(&closer->outlets[loop->header->id], ir_use_block(use));
        Closing *closing = &closer->latest[outlet->id];
        if (closing->original != value) {
            *closing = (Closing){value, ir_build_phi(closer->function, outlet, value->type)};
            FOR_EACH_INDEX (index, closing->phi->operand_count) {
                ir_set_operand(closing->phi, index, value);
                note_if_outside(closer, loop, &closing->phi->operands[index]);
            }
        }
        ir_set_use(use, closing->phi);
    }
}

void flow_close_loops(Function *function, const MiddleOptions *options) {
    (void)options;
    Arena *scratch = function->context->scratch;
    Closer closer = {
        .function = function,
        .outlets = NEW_ARRAY(scratch, BlockArray, function->block_count),
        .latest = NEW_ARRAY(scratch, Closing, function->block_count),
    };
    find_outlets(&closer);
    /* A new phi is in a later block, so its own turn comes if that is in an outer loop. */
    FOR_EACH_BLOCK (block, function)
        if (block->loop)
            FOR_EACH_INSTRUCTION (value, block)
                close_value(&closer, value);
}
