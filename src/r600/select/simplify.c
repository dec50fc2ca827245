/* The part of r600/select/build.h that looks at how operands were computed. */
#include "r600/select/build.h"

enum { DEEPEST_FIELD = 8 };

/* Each comparison, its opposite (with the operands exchanged, unless it tests equality), and its predicate. */
static const struct Comparison {
    uint16_t opcode, opposite, predicate;
    bool is_symmetric;
} comparisons[] = {
    {R600_SETE_INT, R600_SETNE_INT, R600_PRED_SETE_INT, true},
    {R600_SETNE_INT, R600_SETE_INT, R600_PRED_SETNE_INT, true},
    {R600_SETGT_INT, R600_SETGE_INT, R600_PRED_SETGT_INT, false},
    {R600_SETGE_INT, R600_SETGT_INT, R600_PRED_SETGE_INT, false},
    {R600_SETGT_UINT, R600_SETGE_UINT, R600_PRED_SETGT_UINT, false},
    {R600_SETGE_UINT, R600_SETGT_UINT, R600_PRED_SETGE_UINT, false},
    {R600_SETE_DX10, R600_SETNE_DX10, R600_PRED_SETE, true},
    {R600_SETNE_DX10, R600_SETE_DX10, R600_PRED_SETNE, true},
    {R600_SETGT_DX10, R600_INVALID, R600_PRED_SETGT, false},
    {R600_SETGE_DX10, R600_INVALID, R600_PRED_SETGE, false},
};

/* A choice by a comparison with a constant is one instruction. */
static const struct Choice {
    uint16_t comparison;
    uint8_t constant_side;
    uint32_t constant;
    uint16_t choice;
    bool is_inverted;
} choices[] = {
    {R600_SETE_INT, 1, 0, R600_CNDE_INT, false},
    {R600_SETNE_INT, 1, 0, R600_CNDE_INT, true},
    {R600_SETGT_INT, 1, 0, R600_CNDGT_INT, false},
    {R600_SETGE_INT, 1, 0, R600_CNDGE_INT, false},
    {R600_SETGT_INT, 1, UINT32_MAX, R600_CNDGE_INT, false},
    {R600_SETGT_INT, 0, 0, R600_CNDGE_INT, true},
    {R600_SETGE_INT, 0, 0, R600_CNDGT_INT, true},
    {R600_SETGT_INT, 0, 1, R600_CNDGT_INT, true},
    {R600_SETE_DX10, 1, 0, R600_CNDE, false},
    {R600_SETNE_DX10, 1, 0, R600_CNDE, true},
    {R600_SETGT_DX10, 1, 0, R600_CNDGT, false},
    {R600_SETGE_DX10, 1, 0, R600_CNDGE, false},
};

static const struct Comparison *find_comparison(const NodeBuilder *builder, Operand condition, const Node **node) {
    FOR_EACH_INDEX (index, COUNT_OF(comparisons)) {
        *node = r600_made_by(builder, condition, comparisons[index].opcode);
        if (*node)
            return &comparisons[index];
    }
    return NULL;
}

/* A source of an existing node, as the builder's functions take it: a literal has no modifier. */
static Operand source_of(const Node *node, uint32_t index) {
    Operand source = node->operands[index];
    return source.kind == OPERAND_LITERAL && source.negate ? literal(source.value ^ SIGN_BIT) : source;
}

static const Node *made_with_literal(const NodeBuilder *builder, Operand operand, R600Opcode opcode) {
    const Node *node = r600_made_by(builder, operand, opcode);
    return node && node->operands[1].kind == OPERAND_LITERAL ? node : NULL;
}

static Operand two_sources(NodeBuilder *builder, R600Opcode opcode, Operand a, Operand b) {
    return r600_instruction(builder, opcode, a, b, NO_OPERAND);
}

Operand r600_unary(NodeBuilder *builder, R600Opcode opcode, Operand a) {
    if (opcode != R600_NOT_INT)
        return two_sources(builder, opcode, a, NO_OPERAND);
    if (a.kind == OPERAND_LITERAL)
        return literal(~a.value);
    const Node *node = r600_made_by(builder, a, R600_NOT_INT);
    if (node)
        return node->operands[0];
    const struct Comparison *comparison = find_comparison(builder, a, &node);
    if (!comparison || !comparison->opposite)
        return two_sources(builder, opcode, a, NO_OPERAND);
    return two_sources(builder, comparison->opposite, source_of(node, !comparison->is_symmetric),
                       source_of(node, comparison->is_symmetric));
}

/* Bits of a word, extended to a word. */
typedef struct {
    Operand source;
    uint32_t offset, width;
    bool is_signed;
} Field;

static bool is_low_mask(uint32_t mask) {
    return mask && !(mask & (mask + 1));
}

static bool as_field(const NodeBuilder *builder, Operand operand, Field *field) {
    const Temp *temp = operand_temp(builder->machine, operand);
    const Node *node = temp && temp->definition ? made_with_literal(builder, operand, temp->definition->opcode) : NULL;
    if (!node)
        return false;
    uint32_t second = node->operands[1].value;
    *field = (Field){node->operands[0], second, WORD_BITS - second,
                     node->opcode == R600_ASHR || node->opcode == R600_BFE_INT};
    switch (node->opcode) {
    case R600_LSHR:
    case R600_ASHR: return second < WORD_BITS;
    case R600_BFE_UINT:
    case R600_BFE_INT: field->width = node->operands[2].value; return node->operands[2].kind == OPERAND_LITERAL;
    case R600_AND_INT: *field = (Field){node->operands[0], 0, bit_length(second), false}; return is_low_mask(second);
    default: return false;
    }
}

/* Finds the same bits one instruction earlier. */
static bool step_inwards(const NodeBuilder *builder, Field *field) {
    const Node *shift = made_with_literal(builder, field->source, R600_LSHL);
    if (shift && shift->operands[1].value <= field->offset) {
        field->source = shift->operands[0];
        field->offset -= shift->operands[1].value;
        return true;
    }
    Field inner;
    if (!as_field(builder, field->source, &inner) || field->offset >= inner.width)
        return false;
    if (field->offset + field->width > inner.width) {
        bool keeps_extension = field->is_signed || field->width == WORD_BITS;
        if (inner.is_signed && !keeps_extension)
            return false;
        field->width = inner.width - field->offset;
        field->is_signed = inner.is_signed;
    }
    field->source = inner.source;
    field->offset += inner.offset;
    return true;
}

Operand r600_extract(NodeBuilder *builder, Operand source, uint32_t offset, uint32_t width, bool is_signed) {
    Field field = {r600_plain(builder, source), offset, width, is_signed};
    for (uint32_t depth = 0; depth < DEEPEST_FIELD && field.width < WORD_BITS && step_inwards(builder, &field);)
        depth++;
    uint32_t known_width = r600_width(builder, field.source);
    uint32_t end = field.offset + field.width;
    if (field.source.kind == OPERAND_LITERAL) {
        uint32_t bits = field.source.value >> field.offset;
        return literal(
            (uint32_t)(field.is_signed ? (uint64_t)sign_extend(bits, field.width) : bits & low_bits(field.width)));
    }
    if (field.offset >= known_width)
        return literal(0);
    field.is_signed &= known_width >= end;
    if (end == WORD_BITS || (!field.is_signed && known_width <= end)) {
        R600Opcode shift = field.is_signed ? R600_ASHR : R600_LSHR;
        return field.offset ? two_sources(builder, shift, field.source, literal(field.offset)) : field.source;
    }
    if (!field.offset && !field.is_signed)
        return two_sources(builder, R600_AND_INT, field.source, literal((uint32_t)low_bits(field.width)));
    if (builder_has(builder, R600_BFE_INT))
        return r600_instruction(builder, field.is_signed ? R600_BFE_INT : R600_BFE_UINT, field.source,
                                literal(field.offset), literal(field.width));
    Operand raised = two_sources(builder, R600_LSHL, field.source, literal(WORD_BITS - end));
    return two_sources(builder, field.is_signed ? R600_ASHR : R600_LSHR, raised, literal(WORD_BITS - field.width));
}

static bool fold(R600Opcode opcode, uint32_t a, uint32_t b, uint32_t *result) {
    switch (opcode) {
    case R600_ADD_INT: *result = a + b; return true;
    case R600_SUB_INT: *result = a - b; return true;
    case R600_AND_INT: *result = a & b; return true;
    case R600_OR_INT: *result = a | b; return true;
    case R600_XOR_INT: *result = a ^ b; return true;
    case R600_LSHL: *result = a << b % WORD_BITS; return true;
    case R600_MULLO_INT: *result = a * b; return true;
    case R600_SETE_INT: *result = a == b ? UINT32_MAX : 0; return true;
    case R600_SETNE_INT: *result = a != b ? UINT32_MAX : 0; return true;
    case R600_SETGT_UINT: *result = a > b ? UINT32_MAX : 0; return true;
    default: return false;
    }
}

static Operand shift_by_literal(NodeBuilder *builder, R600Opcode opcode, Operand a, uint32_t amount) {
    if (opcode != R600_LSHL)
        return r600_extract(builder, a, amount, WORD_BITS - amount, opcode == R600_ASHR);
    const Node *inner = made_with_literal(builder, a, R600_LSHL);
    if (inner) {
        a = inner->operands[0];
        amount += inner->operands[1].value;
    }
    const Node *mask = made_with_literal(builder, a, R600_AND_INT);
    if (amount >= WORD_BITS)
        return literal(0);
    if (mask && !(~mask->operands[1].value << amount))
        a = mask->operands[0];
    return amount ? two_sources(builder, opcode, a, literal(amount)) : a;
}

static Operand shift(NodeBuilder *builder, R600Opcode opcode, Operand a, Operand amount) {
    if (amount.kind == OPERAND_LITERAL)
        return shift_by_literal(builder, opcode, a, amount.value % WORD_BITS);
    const Node *mask = made_with_literal(builder, amount, R600_AND_INT);
    if (mask && mask->operands[1].value % WORD_BITS == WORD_BITS - 1)
        amount = mask->operands[0];
    return is_literal(a, 0) ? a : two_sources(builder, opcode, a, amount);
}

static Operand add(NodeBuilder *builder, Operand a, Operand b) {
    const Node *inner = made_with_literal(builder, a, R600_ADD_INT);
    if (inner && b.kind == OPERAND_LITERAL) {
        a = inner->operands[0];
        b.value += inner->operands[1].value;
    }
    if (is_literal(b, 0))
        return a;
    if (r600_made_by(builder, b, R600_MUL_UINT24))
        SWAP(Operand, a, b);
    const Node *product = r600_made_by(builder, a, R600_MUL_UINT24);
    if (product)
        return r600_instruction(builder, R600_MULADD_UINT24, product->operands[0], product->operands[1], b);
    return two_sources(builder, R600_ADD_INT, a, b);
}

static Operand multiply(NodeBuilder *builder, R600Opcode opcode, Operand a, Operand b) {
    enum { SHORT_FACTOR_BITS = 24 };
    uint32_t a_width = r600_width(builder, a);
    uint32_t b_width = r600_width(builder, b);
    if (!b_width || (opcode == R600_MULHI_UINT && a_width + b_width <= WORD_BITS))
        return literal(0);
    if (opcode == R600_MULLO_INT && b.kind == OPERAND_LITERAL && is_power_of_two(b.value))
        return shift_by_literal(builder, R600_LSHL, a, trailing_zeros(b.value));
    if (MAX(a_width, b_width) <= SHORT_FACTOR_BITS && builder_has(builder, R600_MUL_UINT24))
        opcode = opcode == R600_MULLO_INT ? R600_MUL_UINT24 : R600_MULHI_UINT24;
    return two_sources(builder, opcode, a, b);
}

/* Where `node` has `operand` as one of its two sources, gives the other. */
static bool other_source(const Node *node, Operand operand, Operand *other) {
    if (!node)
        return false;
    *other = node->operands[operand_equal(node->operands[0], operand)];
    return operand_equal(node->operands[0], operand) || operand_equal(node->operands[1], operand);
}

static bool is_shifted_past(const NodeBuilder *builder, Operand operand, Operand mask) {
    const Node *shifted = made_with_literal(builder, operand, R600_LSHL);
    return shifted && r600_width(builder, mask) <= shifted->operands[1].value;
}

/* (a & mask) | (b & ~mask), (a & mask) | (b << n), and b ^ (mask & (a ^ b)). */
static bool find_bit_merge(NodeBuilder *builder, R600Opcode opcode, Operand left, Operand right, Operand *result) {
    const Node *masked = r600_made_by(builder, left, R600_AND_INT);
    const Node *rest = r600_made_by(builder, right, R600_AND_INT);
    for (uint32_t side = 0; masked && side < 2 && builder_has(builder, R600_BFI_INT); side++) {
        Operand mask = masked->operands[side];
        Operand value = masked->operands[!side];
        const Node *inverse = r600_made_by(builder, mask, R600_NOT_INT);
        Operand other;
        if (opcode == R600_XOR_INT && other_source(r600_made_by(builder, value, R600_XOR_INT), right, &other))
            *result = r600_merge_bits(builder, mask, other, right);
        else if (mask.kind == OPERAND_LITERAL && other_source(rest, literal(~mask.value), &other))
            *result = r600_merge_bits(builder, mask, value, other);
        else if (mask.kind == OPERAND_LITERAL && is_shifted_past(builder, right, mask))
            *result = r600_merge_bits(builder, mask, value, right);
        else if (inverse && other_source(rest, inverse->operands[0], &other))
            *result = r600_merge_bits(builder, inverse->operands[0], other, value);
        else
            continue;
        return true;
    }
    return false;
}

static Operand logic(NodeBuilder *builder, R600Opcode opcode, Operand a, Operand b) {
    Operand merged;
    if (opcode == R600_AND_INT) {
        if (b.kind == OPERAND_LITERAL && is_low_mask(b.value))
            return r600_extract(builder, a, 0, bit_length(b.value), false);
        if (is_literal(b, 0) || operand_equal(a, b))
            return b;
    } else if (is_literal(b, 0)) {
        return a;
    } else if (is_literal(b, UINT32_MAX)) {
        return opcode == R600_OR_INT ? b : r600_unary(builder, R600_NOT_INT, a);
    } else if (find_bit_merge(builder, opcode, a, b, &merged) || find_bit_merge(builder, opcode, b, a, &merged)) {
        return merged;
    }
    return two_sources(builder, opcode, a, b);
}

static bool commutes(R600Opcode opcode) {
    switch (opcode) {
    case R600_ADD_INT:
    case R600_ADDC_UINT:
    case R600_AND_INT:
    case R600_OR_INT:
    case R600_XOR_INT:
    case R600_MULLO_INT:
    case R600_MULHI_UINT:
    case R600_SETE_INT:
    case R600_SETNE_INT: return true;
    default: return false;
    }
}

Operand r600_binary(NodeBuilder *builder, R600Opcode opcode, Operand a, Operand b) {
    uint32_t folded;
    if (a.kind == OPERAND_LITERAL && b.kind == OPERAND_LITERAL && fold(opcode, a.value, b.value, &folded))
        return literal(folded);
    if (a.kind == OPERAND_LITERAL && commutes(opcode))
        SWAP(Operand, a, b);
    switch (opcode) {
    case R600_ADD_INT: return add(builder, a, b);
    case R600_SUB_INT: return is_literal(b, 0) ? a : two_sources(builder, opcode, a, b);
    case R600_ADDC_UINT:
    case R600_SUBB_UINT: return is_literal(b, 0) ? b : two_sources(builder, opcode, a, b);
    case R600_MULLO_INT:
    case R600_MULHI_UINT: return multiply(builder, opcode, a, b);
    case R600_AND_INT:
    case R600_OR_INT:
    case R600_XOR_INT: return logic(builder, opcode, a, b);
    case R600_LSHL:
    case R600_LSHR:
    case R600_ASHR: return shift(builder, opcode, a, b);
    default: return two_sources(builder, opcode, a, b);
    }
}

Operand r600_choose(NodeBuilder *builder, Operand condition, Operand if_true, Operand if_false) {
    if (condition.kind == OPERAND_LITERAL || operand_equal(if_true, if_false))
        return condition.value ? if_true : if_false;
    if (is_literal(if_true, UINT32_MAX) && is_literal(if_false, 0))
        return condition;
    const Node *inverse = r600_made_by(builder, condition, R600_NOT_INT);
    if (inverse) {
        condition = inverse->operands[0];
        SWAP(Operand, if_true, if_false);
    }
    for (const struct Choice *row = choices; row < choices + COUNT_OF(choices); row++) {
        const Node *node = r600_made_by(builder, condition, row->comparison);
        if (!node || !is_literal(node->operands[row->constant_side], row->constant) || node->operands[0].absolute)
            continue;
        return r600_instruction(builder, row->choice, source_of(node, !row->constant_side),
                                row->is_inverted ? if_false : if_true, row->is_inverted ? if_true : if_false);
    }
    return r600_instruction(builder, R600_CNDE_INT, condition, if_false, if_true);
}

Operand r600_merge_bits(NodeBuilder *builder, Operand mask, Operand inside, Operand outside) {
    if (builder_has(builder, R600_BFI_INT))
        return r600_instruction(builder, R600_BFI_INT, mask, inside, outside);
    Operand kept = r600_binary(builder, R600_AND_INT, outside, r600_unary(builder, R600_NOT_INT, mask));
    return r600_binary(builder, R600_OR_INT, r600_binary(builder, R600_AND_INT, inside, mask), kept);
}

Operand r600_funnel_right(NodeBuilder *builder, Operand high, Operand low, Operand amount) {
    bool is_simple =
        is_literal(high, 0) || (amount.kind == OPERAND_LITERAL && (is_literal(low, 0) || !(amount.value % WORD_BITS)));
    if (builder_has(builder, R600_BIT_ALIGN_INT) && !is_simple)
        return r600_instruction(builder, R600_BIT_ALIGN_INT, high, low, amount);
    /* Two shifts, so that an amount of zero takes nothing from the high word. */
    Operand doubled = r600_binary(builder, R600_LSHL, high, literal(1));
    Operand carried = r600_binary(builder, R600_LSHL, doubled, r600_unary(builder, R600_NOT_INT, amount));
    return r600_binary(builder, R600_OR_INT, r600_binary(builder, R600_LSHR, low, amount), carried);
}

void r600_open_if(NodeBuilder *builder, Operand condition) {
    const Node *node;
    const struct Comparison *comparison = find_comparison(builder, condition, &node);
    const Node *inverse = r600_made_by(builder, condition, R600_NOT_INT);
    Node *test = r600_make_node(builder, comparison ? comparison->predicate
                                         : inverse  ? R600_PRED_SETE_INT
                                                    : R600_PRED_SETNE_INT);
    if (comparison)
        r600_set_sources(builder, test, source_of(node, 0), source_of(node, 1), NO_OPERAND);
    else
        r600_set_sources(builder, test, inverse ? inverse->operands[0] : condition, literal(0), NO_OPERAND);
    r600_append(builder, test);
    r600_end_step(builder, ACTION_IF);
}
