/* Integer arithmetic, logic and shifts. */
#include "middle/optimise/combine/combiner.h"
#include "middle/optimise/fold.h"

enum { WRAP_FLAGS = FLAG_NO_UNSIGNED_WRAP | FLAG_NO_SIGNED_WRAP };

/* What still holds when two additions of constants become one. */
static uint32_t joint_sum_flags(const Value *outer, const Value *inner) {
    const Value *a = ir_operand(outer, 1), *b = ir_operand(inner, 1);
    uint32_t flags = outer->flags & inner->flags & (WRAP_FLAGS | FLAG_IN_BOUNDS);
    int64_t sum;
    bool overflows = __builtin_add_overflow(signed_constant(a), signed_constant(b), &sum) ||
                     sum != sign_extend((uint64_t)sum, a->type.bits);
    return overflows ? flags & FLAG_NO_UNSIGNED_WRAP : flags;
}

Value *add_to_constant(Combiner *combiner, Value *outer, Value *inner) {
    Value *sum = constant_like(combiner, ir_operand(outer, 1), constant_operand(outer) + constant_operand(inner));
    return make_flagged(combiner, outer->operation, ir_operand(inner, 0), sum, joint_sum_flags(outer, inner));
}

static bool is_from_constant(const Value *value) {
    return value->operation == OP_SUB && ir_is_constant(ir_operand(value, 0));
}

static Value *subtract_from(Combiner *combiner, uint64_t constant, Value *value) {
    return make_binary(combiner, OP_SUB, constant_like(combiner, value, constant), value);
}

static Value *combine_add(Combiner *combiner, Value *value, Value *left, Value *right) {
    if (ir_is_constant(right) && is_with_constant(left, OP_ADD))
        return add_to_constant(combiner, value, left);
    if (ir_is_constant(right) && is_from_constant(left))
        return subtract_from(combiner, ir_operand(left, 0)->bits + right->bits, ir_operand(left, 1));
    if (ir_is_constant(right) && is_not(left))
        return subtract_from(combiner, right->bits - 1, ir_operand(left, 0));
    if (is_negation(right))
        return make_binary(combiner, OP_SUB, left, ir_operand(right, 1));
    return is_negation(left) ? make_binary(combiner, OP_SUB, right, ir_operand(left, 1)) : NULL;
}

static Value *combine_sub(Combiner *combiner, Value *value, Value *left, Value *right) {
    if (ir_is_constant(right)) {
        Value *negated = constant_like(combiner, right, 0 - right->bits);
        return make_flagged(combiner, OP_ADD, left, negated, negated == right ? 0 : value->flags & FLAG_NO_SIGNED_WRAP);
    }
    if (ir_is_constant(left) && is_with_constant(right, OP_ADD))
        return subtract_from(combiner, left->bits - constant_operand(right), ir_operand(right, 0));
    if (ir_is_constant(left) && is_from_constant(right))
        return make_with_constant(combiner, OP_ADD, ir_operand(right, 1), left->bits - ir_operand(right, 0)->bits);
    return is_negation(right) ? make_binary(combiner, OP_ADD, left, ir_operand(right, 1)) : NULL;
}

static Value *combine_mul(Combiner *combiner, Value *value, Value *left, Value *right) {
    if (!ir_is_constant(right))
        return NULL;
    if (is_power_of_two(right->bits))
        return make_flagged(combiner, OP_SHL, left, constant_like(combiner, right, trailing_zeros(right->bits)),
                            signed_constant(right) > 0 ? value->flags & WRAP_FLAGS : 0);
    if (is_constant_of(right, UINT64_MAX))
        return subtract_from(combiner, 0, left);
    if (is_with_constant(left, OP_MUL) && ir_has_one_use(left))
        return make_with_constant(combiner, OP_MUL, ir_operand(left, 0), constant_operand(left) * right->bits);
    if (is_constant_shift(left, OP_SHL) && ir_has_one_use(left))
        return make_with_constant(combiner, OP_MUL, ir_operand(left, 0), right->bits << constant_operand(left));
    return NULL;
}

static Value *combine_division(Combiner *combiner, Value *value, Value *left, Value *right) {
    bool is_quotient = value->operation == OP_UDIV || value->operation == OP_SDIV;
    if (value->operation == OP_SDIV || value->operation == OP_SREM) {
        bool is_unsigned = known_non_negative(&combiner->facts, left) && known_non_negative(&combiner->facts, right);
        return is_unsigned ? make_binary(combiner, is_quotient ? OP_UDIV : OP_UREM, left, right) : NULL;
    }
    if (!ir_is_constant(right) || !is_power_of_two(right->bits))
        return NULL;
    return is_quotient ? make_with_constant(combiner, OP_LSHR, left, trailing_zeros(right->bits))
                       : make_with_constant(combiner, OP_AND, left, right->bits - 1);
}

static Value *shift_twice(Combiner *combiner, Value *outer, Value *inner) {
    uint64_t total = constant_operand(outer) + constant_operand(inner), most = outer->type.bits - 1;
    if (total > most && outer->operation != OP_ASHR)
        return constant_like(combiner, outer, 0);
    return make_flagged(combiner, outer->operation, ir_operand(inner, 0),
                        constant_like(combiner, outer, MIN(total, most)),
                        outer->flags & inner->flags & (WRAP_FLAGS | FLAG_EXACT));
}

/* Two shifts in opposite directions, of which the first loses nothing. */
static Value *shift_by_difference(Combiner *combiner, Value *outer, Value *inner) {
    uint64_t first = constant_operand(inner), second = constant_operand(outer);
    const Value *longer = first > second ? inner : outer;
    return make_with_constant(combiner, longer->operation, ir_operand(inner, 0),
                              MAX(first, second) - MIN(first, second));
}

static Value *combine_left_shift(Combiner *combiner, Value *value, Value *left, uint64_t amount) {
    if (is_with_constant(left, OP_MUL) && ir_has_one_use(left))
        return make_flagged(combiner, OP_MUL, ir_operand(left, 0),
                            constant_like(combiner, left, constant_operand(left) << amount),
                            value->flags & left->flags & FLAG_NO_UNSIGNED_WRAP);
    if (!is_constant_shift(left, OP_LSHR) && !is_constant_shift(left, OP_ASHR))
        return NULL;
    uint64_t lost = low_bits((uint32_t)constant_operand(left));
    if ((left->flags & FLAG_EXACT) || !(lost & ~known_bits(&combiner->facts, ir_operand(left, 0)).zeros))
        return shift_by_difference(combiner, value, left);
    return constant_operand(left) == amount ? make_with_constant(combiner, OP_AND, ir_operand(left, 0), ~lost) : NULL;
}

static Value *combine_right_shift(Combiner *combiner, Value *value, Value *left, uint64_t amount) {
    if (!is_constant_shift(left, OP_SHL))
        return NULL;
    Value *source = ir_operand(left, 0);
    bool is_signed = value->operation == OP_ASHR;
    uint32_t width = (is_signed ? known_signed_width : known_unsigned_width)(&combiner->facts, source);
    if (width + constant_operand(left) <= value->type.bits)
        return shift_by_difference(combiner, value, left);
    if (!is_signed && constant_operand(left) == amount)
        return make_with_constant(combiner, OP_AND, source, low_bits(value->type.bits - (uint32_t)amount));
    return NULL;
}

static Value *combine_shift(Combiner *combiner, Value *value, Value *left, Value *right) {
    Operation operation = value->operation;
    if (operation == OP_ASHR && known_non_negative(&combiner->facts, left))
        return make_flagged(combiner, OP_LSHR, left, right, value->flags & FLAG_EXACT);
    if (!is_constant_shift(value, operation))
        return NULL;
    if (is_constant_shift(left, operation))
        return shift_twice(combiner, value, left);
    Value *better =
        (operation == OP_SHL ? combine_left_shift : combine_right_shift)(combiner, value, left, right->bits);
    if (better)
        return better;
    uint64_t all = low_bits(value->type.bits);
    Value *cheaper =
        cheapest_for_bits(combiner, left, operation == OP_SHL ? all >> right->bits : all << right->bits & all);
    return cheaper != left ? make_binary(combiner, operation, cheaper, right) : NULL;
}

static Value *combine_not(Combiner *combiner, Value *operand) {
    if (!is_comparison(operand) || !ir_has_one_use(operand))
        return NULL;
    return make_compare(combiner, predicate_inverse(operand->predicate), ir_operand(operand, 0),
                        ir_operand(operand, 1));
}

static Value *combine_with_mask(Combiner *combiner, Value *value, Value *left, uint64_t mask) {
    Operation operation = value->operation;
    if (is_with_constant(left, operation)) {
        uint64_t inner = constant_operand(left);
        uint64_t joint = operation == OP_AND ? mask & inner : operation == OP_OR ? mask | inner : mask ^ inner;
        return make_with_constant(combiner, operation, ir_operand(left, 0), joint);
    }
    if (operation == OP_XOR)
        return is_not(value) ? combine_not(combiner, left) : NULL;
    Value *cheaper = operation == OP_AND ? cheapest_for_bits(combiner, left, mask) : left;
    return cheaper != left ? make_with_constant(combiner, operation, cheaper, mask) : NULL;
}

static Value *combine_logic(Combiner *combiner, Value *value, Value *left, Value *right) {
    Operation operation = value->operation;
    if (operation != OP_XOR && value->type.bits > 1) {
        KnownBits a = known_bits(&combiner->facts, left), b = known_bits(&combiner->facts, right);
        uint64_t all = low_bits(value->type.bits);
        if ((operation == OP_AND ? a.zeros | b.ones : a.ones | b.zeros) == all)
            return left;
        if ((operation == OP_AND ? b.zeros | a.ones : b.ones | a.zeros) == all)
            return right;
    }
    if (ir_is_constant(right))
        return combine_with_mask(combiner, value, left, right->bits);
    if (!ir_has_one_use(left) || !ir_has_one_use(right))
        return NULL;
    if (is_not(left) && is_not(right) && operation != OP_XOR)
        return make_not(combiner, make_binary(combiner, operation == OP_AND ? OP_OR : OP_AND, ir_operand(left, 0),
                                              ir_operand(right, 0)));
    /* Logic on conditions is scalar, and saves a selection. */
    if (is_extension(left) && left->operation == right->operation && type_is_int(ir_operand(left, 0)->type, 1) &&
        type_is_int(ir_operand(right, 0)->type, 1))
        return make_cast(combiner, left->operation, value->type,
                         make_binary(combiner, operation, ir_operand(left, 0), ir_operand(right, 0)));
    return NULL;
}

/* An operation on a choice of constants is a choice of its results. */
static Value *apply_to_choices(Combiner *combiner, Value *value, Value *choice, Value *constant) {
    return make_select(combiner, ir_operand(choice, 0),
                       make_binary(combiner, value->operation, ir_operand(choice, 1), constant),
                       make_binary(combiner, value->operation, ir_operand(choice, 2), constant));
}

static Value *combine_by_operation(Combiner *combiner, Value *value, Value *left, Value *right) {
    switch (value->operation) {
    case OP_ADD: return combine_add(combiner, value, left, right);
    case OP_SUB: return combine_sub(combiner, value, left, right);
    case OP_MUL: return combine_mul(combiner, value, left, right);
    case OP_UDIV:
    case OP_SDIV:
    case OP_UREM:
    case OP_SREM: return combine_division(combiner, value, left, right);
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return combine_shift(combiner, value, left, right);
    case OP_AND:
    case OP_OR:
    case OP_XOR: return combine_logic(combiner, value, left, right);
    default: return NULL;
    }
}

Value *combine_integer(Combiner *combiner, Value *value) {
    Value *left = ir_operand(value, 0), *right = ir_operand(value, 1);
    if (value->type.bits > 1) {
        KnownBits bits = known_bits(&combiner->facts, value);
        if ((bits.zeros | bits.ones) == low_bits(value->type.bits))
            return constant_like(combiner, value, bits.ones);
    }
    if (ir_is_constant(right) && is_choice_of_constants(left) && ir_has_one_use(left))
        return apply_to_choices(combiner, value, left, right);
    Value *better = combine_by_operation(combiner, value, left, right);
    return !better && combiner->is_lowered && value->type.bits == 64 ? combine_wide(combiner, value) : better;
}

static Value *choose_by_bounds(Combiner *combiner, Predicate prefers_first, const Value *extremum) {
    const Value *is_first = decide_by_bits(combiner, prefers_first, ir_operand(extremum, 0), ir_operand(extremum, 1));
    return is_first ? ir_operand(extremum, !is_first->bits) : NULL;
}

Value *combine_integer_intrinsic(Combiner *combiner, Value *value) {
    switch (value->intrinsic) {
    case INTRINSIC_ABS: return known_non_negative(&combiner->facts, ir_operand(value, 0)) ? ir_operand(value, 0) : NULL;
    case INTRINSIC_UMIN: return choose_by_bounds(combiner, ICMP_ULE, value);
    case INTRINSIC_UMAX: return choose_by_bounds(combiner, ICMP_UGE, value);
    case INTRINSIC_SMIN: return choose_by_bounds(combiner, ICMP_SLE, value);
    case INTRINSIC_SMAX: return choose_by_bounds(combiner, ICMP_SGE, value);
    default: return NULL;
    }
}
