/* getelementptr becomes (base + variable part) + constant part, which is the shape of the hardware's addresses. */
#include "reader/construct/construct.h"

#define WRAP_FLAGS (FLAG_NO_UNSIGNED_WRAP | FLAG_NO_SIGNED_WRAP)

typedef struct {
    Reader *reader;
    Type type; /* an integer of the index width, with the result's lanes */
    uint32_t flags;
    Value *variable;
    uint64_t constant;
} Offset;

static Value *spread(Reader *reader, Value *value, uint32_t lanes) {
    if (value->type.lanes == lanes)
        return value;
    if (value->type.lanes)
        READER_FAIL(reader, "the vectors in a 'getelementptr' must have one length");
    Value **copies = NEW_UNSET(reader->context->scratch, Value *, lanes);
    FOR_EACH_INDEX (lane, lanes)
        copies[lane] = value;
    return construct_composite(reader, type_with_lanes(value->type, lanes), copies, lanes);
}

/* Whether the index is one constant, in every lane. */
static bool constant_index(const Value *index, uint64_t *number) {
    const Value *first = index->operation == OP_COMPOSITE ? ir_operand(index, 0) : index;
    if (index->operation == OP_COMPOSITE)
        FOR_EACH_INDEX (lane, index->operand_count)
            if (ir_operand(index, lane) != first)
                return false;
    *number = ir_is_constant(first) ? (uint64_t)sign_extend(first->bits, first->type.bits) : 0;
    return ir_is_constant(first) || first->operation == OP_ZERO;
}

static void add_variable(Offset *offset, Value *index, uint64_t stride) {
    Reader *reader = offset->reader;
    Function *function = reader->builder.function;
    index = spread(reader, index, offset->type.lanes);
    if (index->type.bits != offset->type.bits)
        index =
            construct_cast(reader, index->type.bits < offset->type.bits ? OP_SEXT : OP_TRUNC, index, offset->type, 0);
    uint32_t scale_flags = offset->flags & WRAP_FLAGS;
    if (!is_power_of_two(stride) || trailing_zeros(stride) >= offset->type.bits - 1)
        index = construct_binary(reader, OP_MUL, index, ir_constant(function, offset->type, stride), scale_flags);
    else if (stride > 1)
        index = construct_binary(reader, OP_SHL, index, ir_constant(function, offset->type, trailing_zeros(stride)),
                                 scale_flags);
    /* Moving a constant past a variable changes the partial sums. They stay in range only where no term is negative. */
    if (offset->constant && !(offset->flags & FLAG_NO_UNSIGNED_WRAP))
        offset->flags = 0;
    offset->variable = offset->variable
                           ? construct_binary(reader, OP_ADD, offset->variable, index, offset->flags & WRAP_FLAGS)
                           : index;
}

static void add_elements(Offset *offset, Value *index, Type element) {
    uint64_t stride = construct_size_of(offset->reader, element), number;
    if (constant_index(index, &number))
        offset->constant += number * stride;
    else if (stride)
        add_variable(offset, index, stride);
}

/* Returns the member's type. */
static Type add_member(Offset *offset, Value *index, Type type) {
    Reader *reader = offset->reader;
    construct_member_count(reader, type);
    const Aggregate *aggregate = type.lanes ? NULL : module_aggregate(reader->module, type);
    if (!aggregate || aggregate->is_array) {
        Type element = aggregate ? aggregate->members[0] : type_element(type);
        add_elements(offset, index, element);
        return element;
    }
    uint64_t number;
    if (!constant_index(index, &number))
        READER_FAIL(reader, "an index into a struct must be a constant");
    Type member = construct_member_type(reader, type, number);
    offset->constant += aggregate->offsets[number];
    return member;
}

Value *construct_element_pointer(Reader *reader, Type type, Value *base, Value *const *indices, uint32_t count,
                                 uint32_t flags) {
    if (base->type.kind != TYPE_POINTER)
        READER_FAIL(reader, "'getelementptr' needs a pointer, not %s", construct_type_name(reader, base->type));
    uint32_t lanes = base->type.lanes;
    FOR_EACH_INDEX (step, count) {
        if (indices[step]->type.kind != TYPE_INT)
            READER_FAIL(reader, "'getelementptr' needs integer indices");
        lanes = MAX(lanes, indices[step]->type.lanes);
    }
    Offset offset = {
        .reader = reader,
        .type = type_with_lanes(INT_TYPE(module_index_bits(reader->module, base->type.space)), lanes),
        .flags = flags & FLAG_IN_BOUNDS ? flags | FLAG_NO_SIGNED_WRAP : flags,
    };
    if (count)
        add_elements(&offset, indices[0], type);
    for (uint32_t step = 1; step < count; step++)
        type = add_member(&offset, indices[step], type);

    Value *pointer = spread(reader, base, lanes);
    if (offset.variable)
        pointer = construct_binary(reader, OP_POINTER_ADD, pointer, offset.variable, offset.flags);
    if (offset.constant & low_bits(offset.type.bits))
        pointer = construct_binary(reader, OP_POINTER_ADD, pointer,
                                   ir_constant(reader->builder.function, offset.type, offset.constant), offset.flags);
    return construct_same(reader, pointer);
}
