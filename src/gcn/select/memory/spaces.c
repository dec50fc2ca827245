/* Casts between address spaces. LDS and scratch appear in the flat space at apertures, which fix the high word. */
#include "gcn/select/abi/abi.h"
#include "gcn/select/alu/alu.h"
#include "gcn/select/memory/memory.h"

#define SEGMENT_NULL UINT32_MAX

static bool has_aperture(AddressSpace space) {
    return space == SPACE_LOCAL || space == SPACE_PRIVATE;
}

static MachineOperand aperture_of(Selector *selector, AddressSpace space) {
    enum { QUEUE_LOCAL = 0x40, QUEUE_PRIVATE = 0x44, IMPLICIT_PRIVATE = 192, IMPLICIT_LOCAL = 196 };
    bool is_local = space == SPACE_LOCAL;
    /* Read as 32 bits, these registers give the low word, which is zero. */
    if (has_feature(selector, FEATURE_APERTURE_REGS))
        return word_at(
            selector,
            EMIT(selector, S_MOV_B64, machine_register(is_local ? REGISTER_SHARED_BASE : REGISTER_PRIVATE_BASE, 2)), 1);
    if (selector->target->code_object_version >= 5)
        return load_invariant(selector, input_value(selector, INPUT_IMPLICITARG_PTR),
                              is_local ? IMPLICIT_LOCAL : IMPLICIT_PRIVATE, 1);
    return load_invariant(selector, input_value(selector, INPUT_QUEUE_PTR), is_local ? QUEUE_LOCAL : QUEUE_PRIVATE, 1);
}

/* `converted`, or `null` where the pointer is the null of its own space. */
static MachineOperand unless_null(Selector *selector, MachineOperand pointer, MachineOperand converted,
                                  MachineOperand null) {
    bool is_wide = pointer.width == 2;
    MachineOperand own_null = is_wide ? machine_constant(0, 2) : constant_word(SEGMENT_NULL);
    if (is_constant(pointer))
        return pointer.constant == own_null.constant ? null : converted;
    if (is_scalar(selector, pointer)) {
        if (is_wide)
            EMIT(selector, S_OR_B32, word_at(selector, pointer, 0), word_at(selector, pointer, 1));
        else
            EMIT(selector, S_CMP_LG_U32, pointer, own_null);
        return EMIT(selector, is_wide ? S_CSELECT_B32 : S_CSELECT_B64, converted, null);
    }
    MachineOperand is_valid = EMIT(selector, is_wide ? V_CMP_NE_U64 : V_CMP_NE_U32, own_null, pointer), words[2];
    FOR_EACH_INDEX (index, converted.width)
        words[index] = EMIT(selector, V_CNDMASK_B32, word_at(selector, null, index),
                            word_at(selector, converted, index), is_valid);
    return join(selector, words, converted.width);
}

static bool is_never_null(Selector *selector, const Value *pointer) {
    const Value *base = split_constant(selector, pointer, SPLIT_IN_BOUNDS).rest;
    return (base && base->operation == OP_ALLOCA) ||
           (has_aperture(pointer->type.space) && known_non_negative(&selector->facts, pointer));
}

MachineOperand select_space_cast(Selector *selector, const Value *cast, bool may_be_null) {
    const Value *from = ir_operand(cast, 0);
    MachineOperand pointer = value_of(selector, from);
    may_be_null = may_be_null && !is_never_null(selector, from);
    if (has_aperture(from->type.space) && cast->type.space == SPACE_FLAT) {
        MachineOperand flat = pair(selector, pointer, aperture_of(selector, from->type.space));
        return may_be_null ? unless_null(selector, pointer, flat, machine_constant(0, 2)) : flat;
    }
    if (from->type.bits == cast->type.bits)
        return pointer;
    if (cast->type.bits > WORD_BITS)
        return pair(selector, pointer, constant_word(high_address_bits(selector)));
    MachineOperand low = word_at(selector, pointer, 0);
    return may_be_null && has_aperture(cast->type.space)
               ? unless_null(selector, pointer, low, constant_word(SEGMENT_NULL))
               : low;
}

MachineOperand select_space_test(Selector *selector, const Value *pointer, AddressSpace space) {
    MachineOperand high = word_at(selector, value_of(selector, pointer), 1), aperture = aperture_of(selector, space);
    if (!is_scalar(selector, high))
        return EMIT(selector, V_CMP_EQ_U32, aperture, high);
    EMIT(selector, S_CMP_EQ_U32, aperture, high);
    return mask_from_scc(selector);
}
