/* An instruction that does not affect the demanded bits is bypassed. One with a single use may also be made anew from
 * cheaper operands, without its flags, which need not hold of those. */
#include "middle/optimise/combine/combiner.h"

enum { DEEPEST_DEMAND = 3 };

typedef struct {
    uint64_t bits;
    uint32_t depth;
    bool may_remake; /* nothing else uses the instructions on the way here */
} Demand;

static Value *cheapest(Combiner *combiner, Value *value, Demand demand);

static bool has_no_effect(Combiner *combiner, Operation operation, const Value *operand, uint64_t demanded) {
    KnownBits bits = known_bits(&combiner->facts, operand);
    if (operation == OP_ADD)
        demanded = low_bits(bit_length(demanded));
    return !(demanded & ~(operation == OP_AND ? bits.ones : bits.zeros));
}

/* An operand, or an operand's, with the same demanded bits. */
static Value *find_bypass(Combiner *combiner, const Value *value, uint64_t demanded) {
    Value *first = value->operand_count ? ir_operand(value, 0) : NULL;
    switch (value->operation) {
    case OP_ADD:
    case OP_AND:
    case OP_OR:
    case OP_XOR:
        if (has_no_effect(combiner, value->operation, ir_operand(value, 1), demanded))
            return first;
        return has_no_effect(combiner, value->operation, first, demanded) ? ir_operand(value, 1) : NULL;
    case OP_ASHR: {
        bool extends_sign = is_constant_shift(value, OP_ASHR) && first->operation == OP_SHL &&
                            ir_operand(first, 1) == ir_operand(value, 1);
        return extends_sign && bit_length(demanded) + constant_operand(value) <= value->type.bits ? ir_operand(first, 0)
                                                                                                  : NULL;
    }
    case OP_SEXT: {
        bool restores_type = first->operation == OP_TRUNC && type_equal(ir_operand(first, 0)->type, value->type);
        return restores_type && bit_length(demanded) <= first->type.bits ? ir_operand(first, 0) : NULL;
    }
    default: return NULL;
    }
}

static Value *cheapest_operand(Combiner *combiner, const Value *value, uint32_t index, Demand demand, uint64_t bits) {
    demand.bits = bits & low_bits(ir_operand(value, index)->type.bits);
    return cheapest(combiner, ir_operand(value, index), demand);
}

static Value *remake_binary(Combiner *combiner, Value *value, Value *left, Value *right) {
    bool is_same = left == ir_operand(value, 0) && right == ir_operand(value, 1);
    return is_same ? value : make_binary(combiner, value->operation, left, right);
}

static Value *remake_shift(Combiner *combiner, Value *value, Demand demand) {
    if (!is_constant_shift(value, value->operation))
        return value;
    uint64_t amount = constant_operand(value);
    if (value->operation == OP_ASHR)
        return bit_length(demand.bits) + amount <= value->type.bits
                   ? make_binary(combiner, OP_LSHR, ir_operand(value, 0), ir_operand(value, 1))
                   : value;
    uint64_t bits = value->operation == OP_SHL ? demand.bits >> amount : demand.bits << amount;
    return remake_binary(combiner, value, cheapest_operand(combiner, value, 0, demand, bits), ir_operand(value, 1));
}

static Value *remake(Combiner *combiner, Value *value, Demand demand) {
    uint64_t bits = demand.bits;
    switch (value->operation) {
    case OP_ADD:
    case OP_SUB:
    case OP_MUL: bits = low_bits(bit_length(bits)); /* fall through */
    case OP_AND:
    case OP_OR:
    case OP_XOR: {
        Value *left = cheapest_operand(combiner, value, 0, demand, bits);
        return remake_binary(combiner, value, left, cheapest_operand(combiner, value, 1, demand, bits));
    }
    case OP_SHL:
    case OP_LSHR:
    case OP_ASHR: return remake_shift(combiner, value, demand);
    case OP_SELECT: {
        Value *if_true = cheapest_operand(combiner, value, 1, demand, bits);
        Value *if_false = cheapest_operand(combiner, value, 2, demand, bits);
        bool is_same = if_true == ir_operand(value, 1) && if_false == ir_operand(value, 2);
        return is_same ? value : make_select(combiner, ir_operand(value, 0), if_true, if_false);
    }
    case OP_TRUNC: {
        if (ir_operand(value, 0)->type.bits > 64)
            return value;
        Value *source = cheapest_operand(combiner, value, 0, demand, bits);
        return source == ir_operand(value, 0) ? value : make_cast(combiner, OP_TRUNC, value->type, source);
    }
    default: return value;
    }
}

static Value *cheapest(Combiner *combiner, Value *value, Demand demand) {
    if (!value->block || demand.depth++ == DEEPEST_DEMAND || demand.bits == low_bits(value->type.bits))
        return value;
    demand.may_remake &= ir_has_one_use(value);
    Value *bypass = find_bypass(combiner, value, demand.bits);
    if (bypass)
        return cheapest(combiner, bypass, demand);
    return demand.may_remake ? remake(combiner, value, demand) : value;
}

Value *cheapest_for_bits(Combiner *combiner, Value *value, uint64_t demanded) {
    return cheapest(combiner, value, (Demand){demanded & low_bits(value->type.bits), 0, true});
}
