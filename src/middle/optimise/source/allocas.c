/* An alloca is cut wherever an access begins or ends, and each slice is a variable. An access that spans several
 * slices is put together from them, or taken apart, through a vector of equal units. */
#include "ir/analysis/dominators.h"
#include "middle/optimise/match.h"
#include "middle/optimise/source/alloca_uses.h"
#include "middle/optimise/source/variables.h"

enum { WORD = 4 };

/* One for each byte of the alloca, and one for its end. */
typedef struct {
    bool is_cut;
    uint32_t size;     /* of the slice that starts here */
    uint32_t variable; /* its number, counted from 1; 0 until it is accessed */
} Byte;

typedef struct {
    Function *function;
    Arena *scratch;
    ARRAY(Variable) variables;
    Byte *bytes;
    Builder builder;
} Promotion;

static Value *cast(Promotion *promotion, Operation operation, Type type, Value *value) {
    return type_equal(value->type, type) ? value : ir_build_unary(&promotion->builder, operation, type, value);
}

/* Between two types that take the same number of bytes in memory. */
static Value *reinterpret(Promotion *promotion, Value *value, Type type) {
    if (type_equal(value->type, type))
        return value;
    uint32_t from_bits = type_total_bits(value->type), to_bits = type_total_bits(type);
    if (value->type.kind == TYPE_POINTER)
        value = cast(promotion, OP_PTRTOINT, INT_TYPE(from_bits), value);
    if (from_bits != to_bits)
        value = cast(promotion, from_bits < to_bits ? OP_ZEXT : OP_TRUNC, INT_TYPE(to_bits),
                     cast(promotion, OP_BITCAST, INT_TYPE(from_bits), value));
    if (type.kind != TYPE_POINTER)
        return cast(promotion, OP_BITCAST, type, value);
    return cast(promotion, OP_INTTOPTR, type, cast(promotion, OP_BITCAST, INT_TYPE(to_bits), value));
}

static Type units_type(uint32_t unit, uint32_t bytes) {
    return type_with_lanes(INT_TYPE(8 * unit), bytes > unit ? bytes / unit : 0);
}

/* A slice has the type of the first access that it gets. */
static Variable *variable_at(Promotion *promotion, uint32_t offset, Type type) {
    Byte *byte = &promotion->bytes[offset];
    if (!byte->variable) {
        ARRAY_PUSH(promotion->scratch, promotion->variables, (Variable){.type = type});
        byte->variable = promotion->variables.count;
    }
    return &promotion->variables.items[byte->variable - 1];
}

static Value *load_slice(Promotion *promotion, const SlotAccess *access, uint32_t offset, Type type) {
    Variable *variable = variable_at(promotion, offset, type);
    Value *load = ir_build_unary(&promotion->builder, OP_LOAD, variable->type, ir_operand(access->instruction, 0));
    ARRAY_PUSH(promotion->scratch, variable->accesses, load);
    return reinterpret(promotion, load, type);
}

static void store_slice(Promotion *promotion, const SlotAccess *access, uint32_t offset, Value *value) {
    Variable *variable = variable_at(promotion, offset, value->type);
    value = reinterpret(promotion, value, variable->type);
    Value *store =
        ir_build(&promotion->builder, OP_STORE, VOID_TYPE, VALUES(ir_operand(access->instruction, 0), value));
    ARRAY_PUSH(promotion->scratch, variable->accesses, store);
}

static void push_units(Promotion *promotion, ValueArray *units, Value *vector) {
    FOR_EACH_INDEX (index, type_lanes(vector->type)) {
        Value *unit = vector;
        if (vector->type.lanes)
            unit = ir_build(&promotion->builder, OP_EXTRACT_ELEMENT, type_element(vector->type),
                            VALUES(vector, ir_constant(promotion->function, INT_TYPE(32), index)));
        ARRAY_PUSH(promotion->scratch, *units, unit);
    }
}

static Value *join_units(Promotion *promotion, Value *const *units, uint32_t count) {
    return count == 1
               ? units[0]
               : ir_build(&promotion->builder, OP_BUILD_VECTOR, type_with_lanes(units[0]->type, count), units, count);
}

/* The largest power of two, up to a word, that divides the size of each slice of the access. */
static uint32_t unit_of(const Promotion *promotion, const SlotAccess *access) {
    uint32_t sizes = WORD;
    for (uint32_t at = access->offset; at < access->offset + access->size; at += promotion->bytes[at].size)
        sizes |= promotion->bytes[at].size;
    return sizes & (0 - sizes);
}

static void split_access(Promotion *promotion, const SlotAccess *access) {
    Value *instruction = access->instruction;
    promotion->builder = ir_builder_before(promotion->function, instruction);
    uint32_t unit = unit_of(promotion, access);
    ValueArray units = {0};
    if (instruction->operation == OP_STORE)
        push_units(promotion, &units,
                   reinterpret(promotion, ir_operand(instruction, 1), units_type(unit, access->size)));
    for (uint32_t at = access->offset; at < access->offset + access->size; at += promotion->bytes[at].size) {
        uint32_t size = promotion->bytes[at].size;
        if (instruction->operation == OP_STORE)
            store_slice(promotion, access, at,
                        join_units(promotion, units.items + (at - access->offset) / unit, size / unit));
        else
            push_units(promotion, &units, load_slice(promotion, access, at, units_type(unit, size)));
    }
    if (instruction->operation == OP_LOAD)
        ir_replace_uses(instruction,
                        reinterpret(promotion, join_units(promotion, units.items, units.count), instruction->type));
    ir_remove(instruction);
}

static void assign_whole_access(Promotion *promotion, const SlotAccess *access) {
    Value *instruction = access->instruction;
    Variable *variable = variable_at(promotion, access->offset, accessed_type(instruction));
    if (type_equal(variable->type, accessed_type(instruction))) {
        ARRAY_PUSH(promotion->scratch, variable->accesses, instruction);
        return;
    }
    promotion->builder = ir_builder_before(promotion->function, instruction);
    if (instruction->operation == OP_LOAD)
        ir_replace_uses(instruction, load_slice(promotion, access, access->offset, instruction->type));
    else
        store_slice(promotion, access, access->offset, ir_operand(instruction, 1));
    ir_remove(instruction);
}

static void slice(Promotion *promotion, const SlotAccesses *accesses, uint32_t size) {
    Byte *bytes = promotion->bytes = NEW_ARRAY(promotion->scratch, Byte, size + 1);
    FOR_EACH_INDEX (index, accesses->count) {
        const SlotAccess *access = &accesses->items[index];
        bytes[access->offset].is_cut = bytes[access->offset + access->size].is_cut = true;
    }
    for (uint32_t at = size; at--;)
        bytes[at].size = bytes[at + 1].is_cut ? 1 : bytes[at + 1].size + 1;
    /* Whole accesses go first, so that slices get the types that the program gave them. */
    FOR_EACH_INDEX (index, accesses->count)
        if (accesses->items[index].size == bytes[accesses->items[index].offset].size)
            assign_whole_access(promotion, &accesses->items[index]);
    FOR_EACH_INDEX (index, accesses->count)
        if (accesses->items[index].size != bytes[accesses->items[index].offset].size)
            split_access(promotion, &accesses->items[index]);
}

bool promote_allocas(Function *function, PromotedIndices indices) {
    Promotion promotion = {.function = function, .scratch = function->context->scratch};
    ValueArray allocas = {0};
    for (Value *value = function->first_block->first; value; value = value->next)
        if (value->operation == OP_ALLOCA)
            ARRAY_PUSH(promotion.scratch, allocas, value);
    FOR_EACH_INDEX (index, allocas.count) {
        SlotAccesses accesses = {0};
        if (reduce_alloca_uses(function, allocas.items[index], indices, &accesses))
            slice(&promotion, &accesses, (uint32_t)ir_operand(allocas.items[index], 0)->bits);
    }
    if (!promotion.variables.count)
        return false;
    ir_find_dominators(function);
    replace_variables(function, promotion.variables.items, promotion.variables.count);
    return true;
}
