/* A global instruction adds a 32-bit offset in a vector register to a base in scalar ones. Where an address is a sum
 * whose divergent terms are small, regrouping it saves the 64-bit vector additions and a register. */
#include "ir/analysis/alias.h"
#include "ir/analysis/known_bits.h"
#include "middle/optimise/match.h"
#include "middle/optimise/optimise.h"

enum { MOST_TERMS = 6, DEEPEST_TERM = 4 };

/* value << shift */
typedef struct {
    Value *value;
    uint32_t shift;
} Term;

typedef struct {
    BitFacts *facts;
    Term terms[MOST_TERMS];
    uint32_t count;
    uint64_t largest_offset;
} Sum;

static bool add_term(Sum *sum, Value *value, uint32_t shift, uint32_t depth) {
    /* A uniform term gives up its shift too, which it may share with its neighbours. */
    if (!ir_is_divergent(value) && is_constant_shift(value, OP_SHL) && shift + constant_operand(value) < 32) {
        shift += (uint32_t)constant_operand(value);
        value = ir_operand(value, 0);
    }
    uint32_t width = ir_is_divergent(value) ? known_unsigned_width(sum->facts, value) + shift : 0;
    if (width <= 32) {
        if (width)
            sum->largest_offset += ~known_bits(sum->facts, value).zeros << shift;
        if (sum->count == MOST_TERMS)
            return false;
        sum->terms[sum->count++] = (Term){value, shift};
        return true;
    }
    if (depth++ == DEEPEST_TERM)
        return false;
    if (is_constant_shift(value, OP_SHL) && shift + constant_operand(value) < 32)
        return add_term(sum, ir_operand(value, 0), shift + (uint32_t)constant_operand(value), depth);
    bool is_sum = value->operation == OP_ADD || (value->operation == OP_OR && known_exact_sum(sum->facts, value));
    return is_sum && add_term(sum, ir_operand(value, 0), shift, depth) &&
           add_term(sum, ir_operand(value, 1), shift, depth);
}

static Value *shifted(Builder *builder, Value *value, uint32_t shift) {
    return shift ? ir_build_binary(builder, OP_SHL, value, ir_constant(builder->function, value->type, shift)) : value;
}

static Value *add_to(Builder *builder, Value *sum, Value *term) {
    return sum ? ir_build_binary(builder, OP_ADD, sum, term) : term;
}

/* Of the divergent terms, in 32 bits, or of the others. Neighbours with one shift share it. NULL where there are none.
 */
static Value *build_sum(Builder *builder, const Sum *sum, bool is_divergent) {
    Value *total = NULL, *unshifted = NULL;
    uint32_t shift = 0;
    for (uint32_t index = sum->count; index--;) {
        const Term *term = &sum->terms[index];
        if (ir_is_divergent(term->value) != is_divergent)
            continue;
        if (unshifted && term->shift != shift) {
            total = add_to(builder, total, shifted(builder, unshifted, shift));
            unshifted = NULL;
        }
        shift = term->shift;
        unshifted = add_to(builder, unshifted,
                           is_divergent ? ir_build_unary(builder, OP_TRUNC, INT_TYPE(32), term->value) : term->value);
    }
    return unshifted ? add_to(builder, total, shifted(builder, unshifted, shift)) : NULL;
}

/* The uniform terms are summed apart from the base, since other arrays may have the same index. */
static Value *rebuild(Builder *builder, Value *base, const Sum *sum) {
    Value *uniform = build_sum(builder, sum, false), *offset = build_sum(builder, sum, true);
    if (uniform)
        base = ir_build(builder, OP_POINTER_ADD, base->type, VALUES(base, uniform));
    Value *wide = ir_build_unary(builder, OP_ZEXT, INT_TYPE(64), offset);
    Value *pointer = ir_build(builder, OP_POINTER_ADD, base->type, VALUES(base, wide));
    wide->flags = pointer->flags = FLAG_DIVERGENT;
    wide->known_leading_zeros = (uint8_t)(64 - bit_length(sum->largest_offset));
    return pointer;
}

static void regroup(Function *function, BitFacts *facts, Value *pointer) {
    Sum sum = {.facts = facts};
    Value *base = pointer;
    for (; ir_is_divergent(base); base = ir_operand(base, 0))
        if (base->operation != OP_POINTER_ADD || !add_term(&sum, ir_operand(base, 1), 0, 0))
            return;
    while (base->operation == OP_POINTER_ADD && base->block == pointer->block && ir_has_one_use(base) &&
           !ir_is_constant(ir_operand(base, 1)) && add_term(&sum, ir_operand(base, 1), 0, 0))
        base = ir_operand(base, 0);
    if (sum.count < 2 || !sum.largest_offset || sum.largest_offset > UINT32_MAX)
        return;
    Builder builder = ir_builder_before(function, pointer);
    ir_replace_uses(pointer, rebuild(&builder, base, &sum));
}

void optimise_addresses(Function *function, const MiddleOptions *options) {
    if (!target_has(options->target, FEATURE_FLAT_GLOBAL_INSTS))
        return;
    BitFacts facts = lowered_facts(function, options->target);
    FOR_EACH_BLOCK (block, function) {
        for (const Value *value = block->first; value; value = value->next) {
            if (value->operation < OP_LOAD || value->operation > OP_CMPXCHG)
                continue;
            Value *pointer = ir_operand(value, 0);
            int64_t offset;
            if (pointer->type.space == SPACE_GLOBAL || pointer->type.space == SPACE_CONSTANT)
                regroup(function, &facts, alias_split_offset(pointer, &offset));
        }
    }
}
