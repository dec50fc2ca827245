/* Hoisting and sinking. Neither takes a value across the edge of its loop in a way that would need a phi. */
#include "ir/analysis/alias.h"
#include "ir/analysis/loops.h"
#include "middle/optimise/cost.h"
#include "middle/optimise/match.h"
#include "middle/optimise/optimise.h"

/* The registers of each kind that hoisting may add to those live throughout a loop. */
enum { HOISTED_WORDS = 16 };
enum { FARTHEST_SINK = 64, MOST_USES_SEARCHED = 8 };

static bool is_unchanging_load(const Value *value) {
    if (value->operation != OP_LOAD || !is_simple_access(value))
        return false;
    return (value->flags & (FLAG_INVARIANT | FLAG_UNCLOBBERED)) || ir_operand(value, 0)->type.space == SPACE_CONSTANT;
}

/* The pointers that the hardware gives a kernel are always readable. */
static bool is_safe_to_load_early(const Value *load) {
    int64_t offset;
    const Value *base = alias_split_offset(ir_operand(load, 0), &offset);
    return ir_is_loop_header(load->block) || (base->operation == OP_INTRINSIC && !base->operand_count);
}

static bool is_invariant(const Value *value, const Loop *loop) {
    FOR_EACH_INDEX (index, value->operand_count) {
        const Block *source = ir_operand(value, index)->block;
        if (source && ir_loop_contains(loop, source))
            return false;
    }
    return true;
}

static int32_t added_words(const Value *value) {
    int32_t words = instruction_cost(value) ? (int32_t)type_words(value->type) : 0;
    FOR_EACH_INDEX (index, words ? value->operand_count : 0) {
        const Value *operand = ir_operand(value, index);
        if (operand->block && ir_has_one_use(operand))
            words -= (int32_t)type_words(operand->type);
    }
    return words;
}

static void move_before(Value *value, Value *next) {
    ir_unlink(value);
    ir_insert(next->block, next, value);
}

/* Divergent code that only some turns run stays, since it might hold a register for nothing. */
static bool may_hoist(const Value *value, const Loop *loop) {
    /* A comparison is repeated as cheaply as its result is tested. */
    if (!is_invariant(value, loop) || is_comparison(value))
        return false;
    if (ir_is_divergent(value) && !ir_dominates(value->block, loop->latch))
        return false;
    return is_speculatable(value) || (is_unchanging_load(value) && is_safe_to_load_early(value));
}

/* `hoisted_words` has the uniform ones, then the divergent ones. */
static void hoist_from(Block *block, int32_t hoisted_words[2]) {
    FOR_EACH_INSTRUCTION (value, block) {
        if (!may_hoist(value, block->loop))
            continue;
        int32_t *total = &hoisted_words[ir_is_divergent(value)], words = added_words(value);
        if (*total + words > HOISTED_WORDS)
            continue;
        *total += words;
        move_before(value, block->loop->header->previous->last);
    }
}

/* A loop's turn comes at its latch, so after those of the loops within it. */
void optimise_hoist(Function *function, const MiddleOptions *options) {
    (void)options;
    BlockArray waiting = {0}; /* of the loops that are open, outermost first */
    FOR_EACH_BLOCK (block, function) {
        if (!block->loop)
            continue;
        ARRAY_PUSH(function->context->scratch, waiting, block);
        if (block->loop->latch != block)
            continue;
        uint32_t end = waiting.count;
        while (ARRAY_POP(waiting) != block->loop->header)
            continue;
        int32_t hoisted_words[2] = {0};
        for (uint32_t index = waiting.count; index < end; index++)
            hoist_from(waiting.items[index], hoisted_words);
    }
}

/* The deepest block of the value's own loop that dominates all of its uses. */
static Block *latest_block(const Value *value) {
    Block *latest = NULL, *home = value->block;
    uint32_t steps = 0;
    FOR_EACH_USE (use, value) {
        Block *block = ir_use_block(use);
        if (block == home)
            return home;
        for (latest = latest ? latest : block; !ir_dominates(latest, block) || latest->loop != home->loop;
             latest = latest->dominator)
            if (++steps > FARTHEST_SINK)
                return home;
    }
    return latest ? latest : home;
}

static bool is_used_later(const Value *value, const Block *block) {
    uint32_t count = 0;
    FOR_EACH_USE (use, value)
        if (++count > MOST_USES_SEARCHED || use->user->block->order > block->order)
            return true;
    return false;
}

/* Whether keeping its operands takes no more registers of its own kind than keeping the result. */
static bool is_worth_sinking(const Value *value) {
    uint32_t words = 0;
    FOR_EACH_INDEX (index, value->operand_count) {
        const Value *operand = ir_operand(value, index);
        if (operand->block && ir_is_divergent(operand) == ir_is_divergent(value) &&
            !is_used_later(operand, value->block))
            words += type_words(operand->type);
    }
    return words <= (value->type.bits == 1 && ir_is_divergent(value) ? 0 : type_words(value->type));
}

static Value *first_after_phis(const Block *block, Value **known) {
    Value *value = known[block->id] ? known[block->id] : block->first;
    while (value->operation == OP_PHI)
        value = value->next;
    return value;
}

void optimise_sink(Function *function, const MiddleOptions *options) {
    (void)options;
    Value **starts = NEW_ARRAY(function->context->scratch, Value *, function->block_count);
    for (const Block *block = function->last_block->previous; block; block = block->previous) {
        for (Value *value = block->last->previous, *previous; value; value = previous) {
            previous = value->previous;
            Block *latest = latest_block(value);
            bool is_scalar_load =
                is_unchanging_load(value) && !ir_is_divergent(value) && !(value->flags & FLAG_UNCLOBBERED);
            if (latest == block || !(is_speculatable(value) || is_scalar_load) || !is_worth_sinking(value))
                continue;
            move_before(value, first_after_phis(latest, starts));
            starts[latest->id] = value;
        }
    }
}
