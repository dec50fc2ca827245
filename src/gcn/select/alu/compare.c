/* Comparisons. A scalar one is made again wherever scc is needed, so scc never has to be kept. */
#include "gcn/select/alu/alu.h"

typedef struct {
    uint16_t half, word, wide, scalar_half, scalar_word;
} CompareRow;

#define FLOAT_ROW(name) \
    {V_CMP_##name##_F16, V_CMP_##name##_F32, V_CMP_##name##_F64, S_CMP_##name##_F16, S_CMP_##name##_F32}
#define INTEGER_ROW(name, scalar_name, sign)                                          \
    {V_CMP_##name##_##sign##16, V_CMP_##name##_##sign##32, V_CMP_##name##_##sign##64, \
     S_CMP_##scalar_name##_##sign##32, S_CMP_##scalar_name##_##sign##32}

static const CompareRow rows[] = {
    [FCMP_OEQ] = FLOAT_ROW(EQ),          [FCMP_OGT] = FLOAT_ROW(GT),          [FCMP_OGE] = FLOAT_ROW(GE),
    [FCMP_OLT] = FLOAT_ROW(LT),          [FCMP_OLE] = FLOAT_ROW(LE),          [FCMP_ONE] = FLOAT_ROW(LG),
    [FCMP_ORD] = FLOAT_ROW(O),           [FCMP_UNO] = FLOAT_ROW(U),           [FCMP_UEQ] = FLOAT_ROW(NLG),
    [FCMP_UGT] = FLOAT_ROW(NLE),         [FCMP_UGE] = FLOAT_ROW(NLT),         [FCMP_ULT] = FLOAT_ROW(NGE),
    [FCMP_ULE] = FLOAT_ROW(NGT),         [FCMP_UNE] = FLOAT_ROW(NEQ),         [ICMP_EQ] = INTEGER_ROW(EQ, EQ, U),
    [ICMP_NE] = INTEGER_ROW(NE, LG, U),  [ICMP_UGT] = INTEGER_ROW(GT, GT, U), [ICMP_UGE] = INTEGER_ROW(GE, GE, U),
    [ICMP_ULT] = INTEGER_ROW(LT, LT, U), [ICMP_ULE] = INTEGER_ROW(LE, LE, U), [ICMP_SGT] = INTEGER_ROW(GT, GT, I),
    [ICMP_SGE] = INTEGER_ROW(GE, GE, I), [ICMP_SLT] = INTEGER_ROW(LT, LT, I), [ICMP_SLE] = INTEGER_ROW(LE, LE, I),
};

typedef struct {
    Predicate predicate;
    uint32_t bits;
    MachineOperand a, b;
} Comparison;

static Comparison one_word_of(const Selector *selector, Comparison wide, uint32_t index) {
    return (Comparison){wide.predicate, WORD_BITS, word_at(selector, wide.a, index), word_at(selector, wide.b, index)};
}

/* Whether a constant's low word cannot change the outcome, as in x < 0 or x > -1. */
static bool high_words_decide(Comparison wide) {
    if (!is_constant(wide.b) || wide.predicate < ICMP_UGT)
        return false;
    bool is_upper_bound = wide.predicate == ICMP_UGT || wide.predicate == ICMP_ULE || wide.predicate == ICMP_SGT ||
                          wide.predicate == ICMP_SLE;
    return (uint32_t)wide.b.constant == (is_upper_bound ? UINT32_MAX : 0);
}

/* A comparison of 64-bit integers is made on one word where that is enough. */
static Comparison integer_comparison(Selector *selector, Predicate predicate, const Value *a, const Value *b) {
    Comparison comparison = {predicate, a->type.bits, value_of(selector, a), value_of(selector, b)};
    BitFacts *facts = &selector->facts;
    if (comparison.bits <= WORD_BITS)
        return comparison;
    if (known_signed_width(facts, a) <= WORD_BITS && known_signed_width(facts, b) <= WORD_BITS)
        return one_word_of(selector, comparison, 0);
    if (known_unsigned_width(facts, a) <= WORD_BITS && known_unsigned_width(facts, b) <= WORD_BITS) {
        comparison.predicate -= predicate >= ICMP_SGT ? ICMP_SGT - ICMP_UGT : 0;
        return one_word_of(selector, comparison, 0);
    }
    return high_words_decide(comparison) ? one_word_of(selector, comparison, 1) : comparison;
}

MachineOperand emit_vector_compare(Selector *selector, Predicate predicate, const Value *a, const Value *b) {
    if (predicate == FCMP_FALSE || predicate == FCMP_TRUE)
        return EMIT(selector, mask_opcode(selector, S_AND_B32, S_AND_B64), exec_mask(selector),
                    constant_mask(selector, predicate == FCMP_TRUE));
    Comparison comparison = predicate >= ICMP_EQ ? integer_comparison(selector, predicate, a, b)
                                                 : (Comparison){predicate, a->type.bits, float_source(selector, a),
                                                                float_source(selector, b)};
    const CompareRow *row = &rows[comparison.predicate];
    Opcode opcode = comparison.bits == HALF_BITS ? row->half : comparison.bits == WORD_BITS ? row->word : row->wide;
    return EMIT(selector, opcode, comparison.a, comparison.b);
}

static Opcode scalar_opcode(Comparison comparison) {
    if (comparison.bits <= WORD_BITS)
        return comparison.bits == HALF_BITS ? rows[comparison.predicate].scalar_half
                                            : rows[comparison.predicate].scalar_word;
    return comparison.predicate == ICMP_EQ   ? S_CMP_EQ_U64
           : comparison.predicate == ICMP_NE ? S_CMP_LG_U64
                                             : OPCODE_INVALID;
}

/* A test of one bit, as (x & 8) != 0. */
static bool try_bit_test(Selector *selector, const Value *compare) {
    const Value *masked = ir_operand(compare, 0);
    if (compare->predicate > ICMP_NE || !is_constant_value(ir_operand(compare, 1), 0) || masked->operation != OP_AND ||
        masked->type.bits > WORD_BITS || !ir_has_one_use(masked))
        return false;
    const Value *bit = ir_operand(masked, 1);
    if (bit->operation != OP_CONSTANT || !is_power_of_two(bit->bits))
        return false;
    EMIT(selector, compare->predicate == ICMP_EQ ? S_BITCMP0_B32 : S_BITCMP1_B32, source_of(selector, masked, 0),
         constant_word(trailing_zeros(bit->bits)));
    return true;
}

bool try_scalar_compare(Selector *selector, const Value *compare) {
    const Value *a = ir_operand(compare, 0), *b = ir_operand(compare, 1);
    if (ir_is_divergent(compare))
        return false;
    bool is_integer = compare->operation == OP_ICMP;
    Comparison comparison =
        is_integer ? integer_comparison(selector, compare->predicate, a, b)
                   : (Comparison){compare->predicate, a->type.bits, value_of(selector, a), value_of(selector, b)};
    Opcode opcode = scalar_opcode(comparison);
    if (!has_opcode(selector, opcode) || !is_scalar(selector, comparison.a) || !is_scalar(selector, comparison.b))
        return false;
    if (is_integer && try_bit_test(selector, compare))
        return true;
    if (is_integer && comparison.bits == HALF_BITS) {
        comparison.a = extended_word(selector, a, compare->predicate >= ICMP_SGT);
        comparison.b = extended_word(selector, b, compare->predicate >= ICMP_SGT);
    }
    EMIT(selector, opcode, comparison.a, comparison.b);
    return true;
}

MachineOperand select_compare(Selector *selector, const Value *value) {
    if (value->predicate == FCMP_FALSE || value->predicate == FCMP_TRUE)
        return constant_mask(selector, value->predicate == FCMP_TRUE);
    if (!try_scalar_compare(selector, value))
        return emit_vector_compare(selector, value->predicate, ir_operand(value, 0), ir_operand(value, 1));
    selector->scc_holds = value;
    return mask_from_scc(selector);
}

MachineOperand emit_word_compare(Selector *selector, Predicate predicate, MachineOperand a, MachineOperand b) {
    return EMIT(selector, rows[predicate].word, a, b);
}
