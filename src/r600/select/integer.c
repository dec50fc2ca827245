/* Integer arithmetic, on words and on pairs of them. */
#include "r600/select/selector.h"

typedef struct {
    Operand low, high;
} Pair;

static const uint16_t word_opcodes[OP_COUNT] = {
    [OP_ADD] = R600_ADD_INT,
    [OP_POINTER_ADD] = R600_ADD_INT,
    [OP_SUB] = R600_SUB_INT,
    [OP_MUL] = R600_MULLO_INT,
    [OP_UMUL_HIGH] = R600_MULHI_UINT,
    [OP_SMUL_HIGH] = R600_MULHI_INT,
    [OP_SHL] = R600_LSHL,
    [OP_LSHR] = R600_LSHR,
    [OP_ASHR] = R600_ASHR,
    [OP_AND] = R600_AND_INT,
    [OP_OR] = R600_OR_INT,
    [OP_XOR] = R600_XOR_INT,
};

/* From ICMP_EQ on. `low` compares the low words of a pair whose high words are equal. */
static const struct {
    uint16_t opcode, low;
    bool swaps;
} predicates[] = {
    {R600_SETE_INT, R600_SETE_INT, false},     {R600_SETNE_INT, R600_SETNE_INT, false},
    {R600_SETGT_UINT, R600_SETGT_UINT, false}, {R600_SETGE_UINT, R600_SETGE_UINT, false},
    {R600_SETGT_UINT, R600_SETGT_UINT, true},  {R600_SETGE_UINT, R600_SETGE_UINT, true},
    {R600_SETGT_INT, R600_SETGT_UINT, false},  {R600_SETGE_INT, R600_SETGE_UINT, false},
    {R600_SETGT_INT, R600_SETGT_UINT, true},   {R600_SETGE_INT, R600_SETGE_UINT, true},
};

static Pair operand_pair(Selector *selector, const Value *value, uint32_t index) {
    const Value *operand = ir_operand(value, index);
    Operand low = r600_word(selector, operand, 0);
    return (Pair){low, word_count(operand->type) > 1 ? r600_word(selector, operand, 1) : literal(0)};
}

static Operand sign_of(NodeBuilder *builder, Operand word) {
    return r600_binary(builder, R600_ASHR, word, literal(WORD_BITS - 1));
}

/* Without a carry instruction, a comparison gives minus the carry. */
static Pair add_or_subtract(NodeBuilder *builder, R600Opcode opcode, Pair a, Pair b) {
    bool adds = opcode == R600_ADD_INT;
    Operand low = r600_binary(builder, opcode, a.low, b.low);
    Operand high = r600_binary(builder, opcode, a.high, b.high);
    if (builder_has(builder, R600_ADDC_UINT)) {
        Operand carry = r600_binary(builder, adds ? R600_ADDC_UINT : R600_SUBB_UINT, a.low, b.low);
        return (Pair){low, r600_binary(builder, opcode, high, carry)};
    }
    Operand wrapped = r600_binary(builder, R600_SETGT_UINT, b.low, adds ? low : a.low);
    return (Pair){low, r600_binary(builder, adds ? R600_SUB_INT : R600_ADD_INT, high, wrapped)};
}

static Pair multiply(Selector *selector, const Value *value, Pair a, Pair b) {
    NodeBuilder *builder = &selector->builder;
    Operand low = r600_binary(builder, R600_MULLO_INT, a.low, b.low);
    uint32_t a_width = known_signed_width(&selector->facts, ir_operand(value, 0));
    uint32_t b_width = known_signed_width(&selector->facts, ir_operand(value, 1));
    if (MAX(a_width, b_width) <= WORD_BITS && !(is_literal(a.high, 0) && is_literal(b.high, 0)))
        return (Pair){low, r600_binary(builder, R600_MULHI_INT, a.low, b.low)};
    Operand high = r600_binary(builder, R600_MULHI_UINT, a.low, b.low);
    high = r600_binary(builder, R600_ADD_INT, high, r600_binary(builder, R600_MULLO_INT, a.low, b.high));
    return (Pair){low, r600_binary(builder, R600_ADD_INT, high, r600_binary(builder, R600_MULLO_INT, a.high, b.low))};
}

static Operand funnel_left(NodeBuilder *builder, Pair a, Operand amount) {
    if (amount.kind == OPERAND_LITERAL)
        return amount.value % WORD_BITS ? r600_funnel_right(builder, a.high, a.low, literal(-amount.value % WORD_BITS))
                                        : a.high;
    Operand high = r600_binary(builder, R600_LSHR, a.high, literal(1));
    Operand low = r600_funnel_right(builder, a.high, a.low, literal(1));
    return r600_funnel_right(builder, high, low, r600_unary(builder, R600_NOT_INT, amount));
}

/* Shifts by the amount's low five bits, then moves a word across where its sixth is set. */
static Pair shift(Selector *selector, const Value *value, Pair a, Operand amount) {
    NodeBuilder *builder = &selector->builder;
    R600Opcode opcode = word_opcodes[value->operation];
    bool is_short = known_bits(&selector->facts, ir_operand(value, 1)).zeros & WORD_BITS;
    Operand sixth_bit = r600_binary(builder, R600_AND_INT, amount, literal(is_short ? 0 : WORD_BITS));
    Operand is_long = r600_binary(builder, R600_SETNE_INT, sixth_bit, literal(0));
    if (opcode == R600_LSHL) {
        Operand low = r600_binary(builder, opcode, a.low, amount);
        Operand high = r600_choose(builder, is_long, low, funnel_left(builder, a, amount));
        return (Pair){r600_choose(builder, is_long, literal(0), low), high};
    }
    Operand high = r600_binary(builder, opcode, a.high, amount);
    Operand low = r600_choose(builder, is_long, high, r600_funnel_right(builder, a.high, a.low, amount));
    return (Pair){low,
                  r600_choose(builder, is_long, opcode == R600_ASHR ? sign_of(builder, a.high) : literal(0), high)};
}

static Operand compare(Selector *selector, const Value *value) {
    NodeBuilder *builder = &selector->builder;
    uint32_t row = value->predicate - ICMP_EQ;
    Pair a = operand_pair(selector, value, predicates[row].swaps);
    Pair b = operand_pair(selector, value, !predicates[row].swaps);
    if (word_count(ir_operand(value, 0)->type) == 1)
        return r600_binary(builder, predicates[row].opcode, a.low, b.low);
    Operand low = r600_binary(builder, predicates[row].low, a.low, b.low);
    Operand high = r600_binary(builder, predicates[row].opcode, a.high, b.high);
    if (value->predicate == ICMP_EQ || value->predicate == ICMP_NE)
        return r600_binary(builder, value->predicate == ICMP_EQ ? R600_AND_INT : R600_OR_INT, low, high);
    if (predicates[row].low == R600_SETGT_UINT && (is_literal(a.low, 0) || is_literal(b.low, UINT32_MAX)))
        return high;
    return r600_choose(builder, r600_binary(builder, R600_SETE_INT, a.high, b.high), low, high);
}

static Pair extend(Selector *selector, const Value *value) {
    NodeBuilder *builder = &selector->builder;
    Operand word = operand_word(selector, value, 0);
    bool is_condition = ir_operand(value, 0)->type.bits == 1;
    if (value->operation == OP_SEXT)
        return (Pair){word, is_condition || word_count(value->type) == 1 ? word : sign_of(builder, word)};
    return (Pair){is_condition ? r600_choose(builder, word, literal(1), literal(0)) : word, literal(0)};
}

/* What the IR knows of a factor's high bits may allow a 24-bit multiplication. */
static Operand word_arithmetic(Selector *selector, const Value *value, Operand a, Operand b) {
    enum { SHORT_FACTOR_BITS = 24 };
    NodeBuilder *builder = &selector->builder;
    if (value->operation == OP_MUL && builder_has(builder, R600_MUL_UINT24)) {
        BitFacts *facts = &selector->facts;
        const Value *left = ir_operand(value, 0);
        const Value *right = ir_operand(value, 1);
        if (known_unsigned_width(facts, left) <= SHORT_FACTOR_BITS &&
            known_unsigned_width(facts, right) <= SHORT_FACTOR_BITS)
            return r600_binary(builder, R600_MUL_UINT24, a, b);
        if (builder_has(builder, R600_MUL_INT24) && known_signed_width(facts, left) <= SHORT_FACTOR_BITS &&
            known_signed_width(facts, right) <= SHORT_FACTOR_BITS)
            return r600_binary(builder, R600_MUL_INT24, a, b);
    }
    return r600_binary(builder, word_opcodes[value->operation], a, b);
}

static Pair arithmetic(Selector *selector, const Value *value) {
    NodeBuilder *builder = &selector->builder;
    R600Opcode opcode = word_opcodes[value->operation];
    INVARIANT(selector->machine->context, opcode && word_count(value->type) <= 2);
    Pair a = operand_pair(selector, value, 0);
    Pair b = operand_pair(selector, value, 1);
    if (word_count(value->type) == 1)
        return (Pair){.low = word_arithmetic(selector, value, a.low, b.low)};
    switch (opcode) {
    case R600_ADD_INT:
    case R600_SUB_INT: return add_or_subtract(builder, opcode, a, b);
    case R600_MULLO_INT: return multiply(selector, value, a, b);
    case R600_LSHL:
    case R600_LSHR:
    case R600_ASHR: return shift(selector, value, a, b.low);
    default: {
        Operand low = r600_binary(builder, opcode, a.low, b.low);
        return (Pair){low, r600_binary(builder, opcode, a.high, b.high)};
    }
    }
}

void r600_select_integer(Selector *selector, const Value *value) {
    if (value->operation == OP_ICMP) {
        set_word(selector, value, compare(selector, value));
        return;
    }
    bool extends = value->operation == OP_ZEXT || value->operation == OP_SEXT;
    Pair result = extends ? extend(selector, value) : arithmetic(selector, value);
    Operand *words = r600_new_words(selector, value);
    words[0] = result.low;
    if (word_count(value->type) > 1)
        words[1] = result.high;
}
