/* Builds vectors and takes them apart. Only 16-bit elements need instructions, and their users often absorb those. */
#include "gcn/select/alu/alu.h"

enum { LOW_HALF = 0xffff };

MachineOperand find_half(const Selector *selector, MachineOperand half) {
    MachineOperand whole = half;
    return find_right_shift(selector, &whole) == HALF_BITS ? with_modifiers(whole, MODIFIER_HIGH) : half;
}

static MachineOperand pack_by_shifting(Selector *selector, MachineOperand low, MachineOperand high) {
    MachineOperand place = find_half(selector, high);
    MachineOperand top = place.modifiers ? word_with(selector, WORD_AND, with_modifiers(place, 0), ~(uint32_t)LOW_HALF)
                                         : word_with(selector, WORD_SHL, high, HALF_BITS);
    return is_undefined(low) ? top : word_binary(selector, WORD_OR, top, word_with(selector, WORD_AND, low, LOW_HALF));
}

static MachineOperand pack_on_scalar_unit(Selector *selector, MachineOperand low, MachineOperand high) {
    MachineOperand low_place = find_half(selector, low), high_place = find_half(selector, high);
    if (!has_opcode(selector, S_PACK_LL_B32_B16))
        return pack_by_shifting(selector, low, high);
    if (!high_place.modifiers)
        return EMIT(selector, S_PACK_LL_B32_B16, low, high);
    return EMIT(selector, low_place.modifiers ? S_PACK_HH_B32_B16 : S_PACK_LH_B32_B16, with_modifiers(low_place, 0),
                with_modifiers(high_place, 0));
}

MachineOperand pack_halves(Selector *selector, MachineOperand low, MachineOperand high) {
    /* v_perm_b32's selectors: bytes 0 to 3 are its second source's, and 4 to 7 its first's. */
    enum { TAKE_LOW_HALVES = 0x05040100, NEXT_HALF = 0x0202 };
    if (is_undefined(high))
        return low;
    MachineOperand low_place = find_half(selector, low), high_place = find_half(selector, high);
    if (high_place.modifiers && (is_undefined(low) || same_words(low, high_place)))
        return with_modifiers(high_place, 0);
    if (is_undefined(low) || is_constant(low) || is_constant(high))
        return pack_by_shifting(selector, low, high);
    if (runs_scalar(selector, low, high))
        return pack_on_scalar_unit(selector, low, high);
    if (low_place.modifiers && !high_place.modifiers)
        return word_align(selector, high, with_modifiers(low_place, 0), constant_word(HALF_BITS));
    if (!high_place.modifiers && leading_zeros(selector, low) >= HALF_BITS && has_opcode(selector, V_LSHL_OR_B32))
        return EMIT(selector, V_LSHL_OR_B32, high, constant_word(HALF_BITS), low);
    uint32_t bytes =
        TAKE_LOW_HALVES + (low_place.modifiers ? NEXT_HALF : 0) + (high_place.modifiers ? NEXT_HALF << HALF_BITS : 0);
    return EMIT(selector, V_PERM_B32, with_modifiers(high_place, 0), with_modifiers(low_place, 0),
                constant_word(bytes));
}

MachineOperand select_build_vector(Selector *selector, const Value *value) {
    MachineOperand *parts = NEW_UNSET(selector->scratch, MachineOperand, value->operand_count);
    FOR_EACH_INDEX (index, value->operand_count)
        parts[index] = source_of(selector, value, index);
    if (value->type.bits != HALF_BITS)
        return join(selector, parts, value->operand_count);
    FOR_EACH_INDEX (index, value->operand_count / 2)
        parts[index] = pack_halves(selector, parts[2 * index], parts[2 * index + 1]);
    return join(selector, parts, value->operand_count / 2);
}

MachineOperand element_of(Selector *selector, const Value *vector, uint32_t index) {
    MachineOperand words = value_of(selector, vector);
    uint32_t width = words_of_type(selector, type_element(vector->type));
    if (vector->type.bits != HALF_BITS)
        return words_at(selector, words, index * width, width);
    return word_with(selector, WORD_LSHR, word_at(selector, words, index / 2), index % 2 * HALF_BITS);
}

/* Gives NO_OPERAND where the halves are in different words. */
static MachineOperand shuffled_halves(const Selector *selector, MachineOperand low, MachineOperand high) {
    low = find_half(selector, low);
    high = find_half(selector, high);
    if (!same_words(low, high))
        return NO_OPERAND;
    return with_modifiers(low, low.modifiers | (high.modifiers ? MODIFIER_OTHER_HIGH : 0));
}

static const Value *strip_negation(const Value *value, uint32_t *modifiers, uint32_t negation) {
    if (value->operation != OP_FNEG)
        return value;
    *modifiers ^= negation;
    return ir_operand(value, 0);
}

MachineOperand packed_source(Selector *selector, const Value *value) {
    uint32_t signs = 0;
    value = strip_negation(value, &signs, MODIFIER_NEGATE | MODIFIER_OTHER_NEGATE);
    if (value->operation == OP_BUILD_VECTOR) {
        uint32_t all_signs = signs;
        MachineOperand low = value_of(selector, strip_negation(ir_operand(value, 0), &all_signs, MODIFIER_NEGATE));
        MachineOperand high =
            value_of(selector, strip_negation(ir_operand(value, 1), &all_signs, MODIFIER_OTHER_NEGATE));
        MachineOperand source =
            value->type.bits == HALF_BITS ? shuffled_halves(selector, low, high) : pair(selector, low, high);
        if (source.kind)
            return with_modifiers(source,
                                  (value->type.bits == HALF_BITS ? source.modifiers : MODIFIER_OTHER_HIGH) | all_signs);
    }
    return with_modifiers(value_of(selector, value), signs | MODIFIER_OTHER_HIGH);
}
