/* Single-precision arithmetic, comparisons and conversions. */
#include "r600/select/selector.h"

#include <math.h>

/* MULADD_IEEE rounds its product, so it gives just what the two instructions would. */
static Operand add(Selector *selector, const Value *value, Operand a, Operand b) {
    NodeBuilder *builder = &selector->builder;
    Operand terms[] = {a, b};
    FOR_EACH_INDEX (side, 2) {
        Operand term = terms[side];
        term.negate = false;
        const Node *product = r600_made_by(builder, term, R600_MUL_IEEE);
        if (!product || !ir_has_one_use(ir_operand(value, side)) || product->operands[0].absolute ||
            product->operands[1].absolute || terms[!side].absolute)
            continue;
        Operand factor = product->operands[0];
        return r600_instruction(builder, R600_MULADD_IEEE, terms[side].negate ? r600_negated(factor) : factor,
                                product->operands[1], terms[!side]);
    }
    return r600_binary(builder, R600_ADD, a, b);
}

static bool has_normal_reciprocal(Operand operand) {
    return operand.kind == OPERAND_LITERAL && isnormal(1 / float_from_bits(operand.value));
}

/* Within 2.5 ulp. The reciprocal of a huge divisor would be flushed, so such a divisor is scaled down first. */
static Operand divide(NodeBuilder *builder, const Value *value, Operand a, Operand b) {
    if (has_normal_reciprocal(b))
        return r600_binary(builder, R600_MUL_IEEE, a, float_literal(1 / float_from_bits(b.value)));
    if (operand_equal(r600_absolute(a), float_literal(1)))
        return r600_unary(builder, R600_RECIP_IEEE, a.value & SIGN_BIT ? r600_negated(b) : b);
    if (value->flags & (FLAG_APPROXIMATE | FLAG_ALLOW_RECIPROCAL))
        return r600_binary(builder, R600_MUL_IEEE, a, r600_unary(builder, R600_RECIP_IEEE, b));
    Operand is_huge = r600_binary(builder, R600_SETGT_DX10, r600_absolute(b), float_literal(0x1p126f));
    Operand scale = r600_choose(builder, is_huge, float_literal(0.25f), float_literal(1));
    Operand reciprocal = r600_unary(builder, R600_RECIP_IEEE, r600_binary(builder, R600_MUL_IEEE, b, scale));
    return r600_binary(builder, R600_MUL_IEEE, r600_binary(builder, R600_MUL_IEEE, a, scale), reciprocal);
}

static Operand is_number(NodeBuilder *builder, Operand operand) {
    if (operand.kind == OPERAND_LITERAL)
        return literal(isnan(float_from_bits(operand.value)) ? 0 : UINT32_MAX);
    return r600_binary(builder, R600_SETE_DX10, operand, operand);
}

static Operand compare_ordered(NodeBuilder *builder, Predicate predicate, Operand a, Operand b) {
    switch (predicate) {
    case FCMP_OEQ: return r600_binary(builder, R600_SETE_DX10, a, b);
    case FCMP_OGT: return r600_binary(builder, R600_SETGT_DX10, a, b);
    case FCMP_OGE: return r600_binary(builder, R600_SETGE_DX10, a, b);
    case FCMP_OLT: return r600_binary(builder, R600_SETGT_DX10, b, a);
    case FCMP_OLE: return r600_binary(builder, R600_SETGE_DX10, b, a);
    case FCMP_ONE: {
        Operand is_greater = r600_binary(builder, R600_SETGT_DX10, a, b);
        return r600_binary(builder, R600_OR_INT, is_greater, r600_binary(builder, R600_SETGT_DX10, b, a));
    }
    case FCMP_ORD: {
        Operand first = is_number(builder, a);
        return r600_binary(builder, R600_AND_INT, first, is_number(builder, b));
    }
    default: return literal(0);
    }
}

static Operand compare(NodeBuilder *builder, Predicate predicate, Operand a, Operand b) {
    if (predicate < FCMP_UNO)
        return compare_ordered(builder, predicate, a, b);
    return r600_unary(builder, R600_NOT_INT, compare_ordered(builder, FCMP_TRUE ^ predicate, a, b));
}

/* The conversion rounds by the current mode, so the number is made whole first. */
static Operand to_integer(NodeBuilder *builder, R600Opcode opcode, Operand a) {
    bool is_whole = false;
    for (R600Opcode rounding = R600_TRUNC; rounding <= R600_FLOOR; rounding++)
        is_whole |= r600_made_by(builder, a, rounding) != NULL;
    return r600_unary(builder, opcode, is_whole ? a : r600_unary(builder, R600_TRUNC, a));
}

static Operand compute(Selector *selector, const Value *value) {
    NodeBuilder *builder = &selector->builder;
    Operand a = operand_word(selector, value, 0);
    Operand b = value->operand_count > 1 ? operand_word(selector, value, 1) : NO_OPERAND;
    switch (value->operation) {
    case OP_FADD: return add(selector, value, a, b);
    case OP_FSUB: return add(selector, value, a, r600_negated(b));
    case OP_FMUL: return r600_binary(builder, R600_MUL_IEEE, a, b);
    case OP_FDIV: return divide(builder, value, a, b);
    case OP_FNEG: return r600_negated(a);
    case OP_FCMP: return compare(builder, value->predicate, a, b);
    case OP_FPTOUI: return to_integer(builder, R600_FLT_TO_UINT, a);
    case OP_FPTOSI: return to_integer(builder, R600_FLT_TO_INT, a);
    default: return r600_unary(builder, value->operation == OP_UITOFP ? R600_UINT_TO_FLT : R600_INT_TO_FLT, a);
    }
}

void r600_select_float(Selector *selector, const Value *value) {
    if (word_count(value->type) > 1 || word_count(ir_operand(value, 0)->type) > 1)
        r600_refuse(selector, "double-precision arithmetic");
    set_word(selector, value, compute(selector, value));
}
