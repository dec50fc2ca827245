/* Interning. Constants that share a hash are chained through `next`, which they have no other use for. */
#include "ir/build.h"
#include "support/bits.h"
#include "support/small_float.h"

static Value **bucket_of(Function *function, uint64_t hash) {
    return (Value **)number_map_slot(function->arena, &function->constants, hash >> 1);
}

static Value *add_constant(Function *function, Value **bucket, Operation operation, Type type, uint32_t count) {
    Value *value = ir_create(function, operation, type, count);
    value->next = *bucket;
    return *bucket = value;
}

static Value *intern_simple(Function *function, Operation operation, Type type, uint64_t bits) {
    Value **bucket = bucket_of(function, hash_mix(hash_mix(operation, type_key(type)), bits));
    for (Value *known = *bucket; known; known = known->next)
        if (known->operation == operation && type_equal(known->type, type) && known->bits == bits)
            return known;
    Value *value = add_constant(function, bucket, operation, type, 0);
    value->bits = bits;
    return value;
}

/* Takes over the words. */
static Value *intern_wide(Function *function, Type type, uint64_t *words) {
    size_t count = BIT_WORDS(type.bits);
    words[count - 1] &= low_bits((type.bits - 1) % 64 + 1);
    uint64_t hash = type_key(type);
    FOR_EACH_INDEX (index, count)
        hash = hash_mix(hash, words[index]);
    Value **bucket = bucket_of(function, hash);
    for (Value *known = *bucket; known; known = known->next)
        if (known->operation == OP_CONSTANT && type_equal(known->type, type) &&
            memcmp(known->words, words, count * sizeof *words) == 0)
            return known;
    Value *value = add_constant(function, bucket, OP_CONSTANT, type, 0);
    value->words = words;
    return value;
}

static Value *repeat(Function *function, Type type, Value *element) {
    if (!type.lanes)
        return element;
    Value **members = NEW_UNSET(function->arena, Value *, type.lanes);
    FOR_EACH_INDEX (lane, type.lanes)
        members[lane] = element;
    return ir_composite(function, type, members, type.lanes);
}

Value *ir_constant(Function *function, Type type, uint64_t bits) {
    Type element = type_element(type);
    if (type.bits <= 64)
        return repeat(function, type, intern_simple(function, OP_CONSTANT, element, bits & low_bits(type.bits)));
    uint64_t *words = bits_create(function->arena, type.bits);
    words[0] = bits;
    return repeat(function, type, intern_wide(function, element, words));
}

Value *ir_wide_constant(Function *function, Type type, const uint64_t *words) {
    if (type.bits <= 64)
        return ir_constant(function, type, words[0]);
    uint64_t *copy = arena_copy(function->arena, words, BIT_WORDS(type.bits) * sizeof *words);
    return repeat(function, type, intern_wide(function, type_element(type), copy));
}

Value *ir_float_constant(Function *function, Type type, double number) {
    if (type.kind == TYPE_BFLOAT)
        return ir_constant(function, type, bfloat_from_double(number));
    switch (type.bits) {
    case 16: return ir_constant(function, type, half_from_double(number));
    case 32: return ir_constant(function, type, float_to_bits((float)number));
    default: return ir_constant(function, type, double_to_bits(number));
    }
}

Value *ir_undef(Function *function, Type type) {
    return intern_simple(function, OP_UNDEF, type, 0);
}

Value *ir_zero(Function *function, Type type) {
    if (type.lanes || type.kind == TYPE_AGGREGATE)
        return intern_simple(function, OP_ZERO, type, 0);
    return ir_constant(function, type, 0);
}

Value *ir_global(Function *function, Global *global) {
    Value identity = {.global = global};
    return intern_simple(function, OP_GLOBAL, module_pointer_type(function->module, global->space), identity.bits);
}

static bool has_members(const Value *composite, Value *const *members) {
    FOR_EACH_INDEX (index, composite->operand_count)
        if (ir_operand(composite, index) != members[index])
            return false;
    return true;
}

Value *ir_composite(Function *function, Type type, Value *const *members, uint32_t count) {
    uint64_t hash = type_key(type);
    bool is_zero = true, is_undef = true;
    FOR_EACH_INDEX (index, count) {
        const Value *member = members[index];
        hash = hash_mix(hash, member->id);
        is_zero &= member->operation == OP_ZERO || (ir_is_constant(member) && !member->bits);
        is_undef &= member->operation == OP_UNDEF;
    }
    if (is_zero || is_undef)
        return is_zero ? ir_zero(function, type) : ir_undef(function, type);
    Value **bucket = bucket_of(function, hash);
    for (Value *known = *bucket; known; known = known->next)
        if (known->operation == OP_COMPOSITE && type_equal(known->type, type) && has_members(known, members))
            return known;
    Value *value = add_constant(function, bucket, OP_COMPOSITE, type, count);
    FOR_EACH_INDEX (index, count)
        ir_set_operand(value, index, members[index]);
    return value;
}
