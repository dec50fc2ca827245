/* Reads and writes parts of registers in place, instead of shifting and masking: by SDWA on GFX8 to GFX10, and by
 * op_sel or true16's halves where the instruction has them. */
#include "gcn/select/combine/combiner.h"
#include "gcn/select/legalise.h"

enum { UNUSED_PAD, UNUSED_PRESERVE = 2 };

static OperandPart part_at(uint64_t offset, uint64_t width) {
    if ((width != 8 && width != HALF_BITS) || offset % width || offset + width > WORD_BITS)
        return PART_DWORD;
    return (OperandPart)((width == 8 ? PART_BYTE_0 : PART_WORD_0) + offset / width);
}

/* The word and part that an instruction extracts. The part is PART_DWORD where it does something else. */
static MachineOperand extracted_part(const MachineInstruction *instruction) {
    Opcode opcode = instruction->opcode;
    const MachineOperand *sources = machine_source(instruction, 0);
    MachineOperand word = NO_OPERAND;
    if ((opcode == V_LSHRREV_B32 || opcode == V_ASHRREV_I32) && is_constant(sources[0])) {
        word = sources[1];
        word.part = (uint8_t)part_at(sources[0].constant, WORD_BITS - sources[0].constant);
    } else if (opcode == V_AND_B32 && is_constant(sources[0]) && is_power_of_two(sources[0].constant + 1)) {
        word = sources[1];
        word.part = (uint8_t)part_at(0, bit_length(sources[0].constant));
    } else if ((opcode == V_BFE_U32 || opcode == V_BFE_I32) && is_constant(sources[1]) && is_constant(sources[2])) {
        word = sources[0];
        word.part = (uint8_t)part_at(sources[1].constant, sources[2].constant);
    }
    if (word.modifiers || word.kind != MACHINE_TEMPS)
        return NO_OPERAND;
    return with_modifiers(word, opcode == V_ASHRREV_I32 || opcode == V_BFE_I32 ? MODIFIER_SIGN_EXTEND : 0);
}

/* Forms that name vcc would tie it down, so SDWA is used only where there is no mask, or the mask may be anywhere. */
static bool suits_sdwa(const Selector *selector, const MachineInstruction *instruction) {
    if (!isa_has_encoding(selector->target, instruction->opcode, ENCODING_SDWA) || instruction->result_count > 1 ||
        isa_opcodes[instruction->opcode].source_count > 2 ||
        isa_opcodes[instruction->opcode].flags & OPCODE_READS_RESULT)
        return false;
    return isa_opcodes[instruction->opcode].format != FORMAT_VOPC || has_feature(selector, FEATURE_SDWA_SDST);
}

static bool is_no_worse(const Selector *selector, const MachineInstruction *changed,
                        const MachineInstruction *original) {
    return count_vector_copies(selector, changed) <= count_vector_copies(selector, original) &&
           is_encodable(selector, changed);
}

static MachineInstruction *read_part(Selector *selector, const MachineInstruction *user, uint32_t index,
                                     MachineOperand part) {
    const MachineOperand *source = machine_source(user, index);
    bool is_half = is_sixteen_bit(isa_opcodes[user->opcode].sources[index].type);
    bool takes_sdwa = suits_sdwa(selector, user);
    if (is_half && part.part >= PART_WORD_0)
        part.modifiers = 0;
    if (!takes_sdwa && (!is_half || part.part != PART_WORD_1 || isa_opcodes[user->opcode].format == FORMAT_VOP3P))
        return NULL;
    MachineInstruction *changed = clone_instruction(selector, user, 0);
    part.modifiers |= source->modifiers;
    if (takes_sdwa) {
        changed->encoding = ENCODING_SDWA;
    } else {
        part.modifiers |= MODIFIER_HIGH;
        part.part = PART_DWORD;
    }
    *machine_source(changed, index) = part;
    return is_no_worse(selector, changed, user) ? changed : NULL;
}

MachineInstruction *read_parts(Selector *selector, const MachineInstruction *user) {
    /* An extraction with more users than this is likely to stay for one of them. */
    enum { MOST_USERS = 4 };
    MachineInstruction *changed = NULL;
    if (!has_feature(selector, FEATURE_SDWA) && !is_sixteen_bit(isa_opcodes[user->opcode].sources[0].type))
        return NULL;
    FOR_EACH_INDEX (index, isa_opcodes[user->opcode].source_count) {
        MachineOperand source = *machine_source(user, index);
        const MachineInstruction *definition = definition_of(selector, source);
        MachineOperand part = definition ? extracted_part(definition) : NO_OPERAND;
        if (part.part == PART_DWORD || !plain_definition(selector, source) || source.part ||
            source.modifiers & MODIFIER_HIGH || word_info(selector, source.few[0])->use_count > MOST_USERS)
            continue;
        MachineInstruction *next = read_part(selector, changed ? changed : user, index, part);
        changed = next ? next : changed;
    }
    return changed;
}

/* The instruction that makes the word, if it can make it again here, somewhere else. */
static const MachineInstruction *redirectable_definition(const Selector *selector, MachineOperand word) {
    const MachineInstruction *definition = word.modifiers ? NULL : movable_definition(selector, word);
    if (!definition || definition->opcode >= OPCODE_COUNT || definition->flags || definition->result_count != 1 ||
        definition->encoding > ENCODING_SDWA)
        return NULL;
    const OpcodeInfo *row = &isa_opcodes[definition->opcode];
    const MachineOperand *result = machine_result(definition, 0);
    bool is_arithmetic = (row->unit == UNIT_VALU || row->unit == UNIT_TRANSCENDENTAL) &&
                         !(row->flags & (OPCODE_CROSS_LANE | OPCODE_READS_RESULT));
    return is_arithmetic && definition->source_count == row->source_count && result->width == 1 && !result->part &&
                   !result->modifiers && !is_scalar(selector, word)
               ? definition
               : NULL;
}

/* With `kept`, the rest of the word comes from that; else it is zero. */
static MachineInstruction *redirect(Selector *selector, MachineOperand word, MachineOperand result, OperandPart part,
                                    MachineOperand kept) {
    const MachineInstruction *definition = redirectable_definition(selector, word);
    if (!definition || part == PART_DWORD)
        return NULL;
    const OpcodeInfo *row = &isa_opcodes[definition->opcode];
    bool takes_sdwa = suits_sdwa(selector, definition);
    if (!takes_sdwa && (!kept.kind || !is_sixteen_bit(row->results[0].type) || row->format == FORMAT_VOP3P))
        return NULL;
    MachineInstruction *changed = clone_instruction(selector, definition, kept.kind != MACHINE_NONE);
    if (takes_sdwa) {
        changed->encoding = ENCODING_SDWA;
        changed->fields.dst_unused = kept.kind ? UNUSED_PRESERVE : UNUSED_PAD;
        result.part = (uint8_t)part;
    } else {
        result.modifiers = MODIFIER_HIGH;
    }
    *machine_result(changed, 0) = result;
    if (kept.kind) {
        kept.constraints = CONSTRAINT_TIED;
        *machine_source(changed, definition->source_count) = kept;
    }
    return is_no_worse(selector, changed, definition) ? changed : NULL;
}

static bool dies_here(const Selector *selector, MachineOperand word) {
    return is_one_temp(word) && !is_scalar(selector, word) && word_info(selector, word.few[0])->use_count == 1;
}

MachineInstruction *write_part(Selector *selector, const MachineInstruction *placing) {
    enum { TAKE_LOW_HALVES = 0x05040100 };
    const MachineOperand *sources = machine_source(placing, 0);
    MachineOperand result = *machine_result(placing, 0);
    switch (placing->opcode) {
    case V_PERM_B32:
        return is_constant_of(sources[2], TAKE_LOW_HALVES) && dies_here(selector, sources[1])
                   ? redirect(selector, sources[0], result, PART_WORD_1, sources[1])
                   : NULL;
    case V_LSHLREV_B32:
        return is_constant(sources[0])
                   ? redirect(selector, sources[1], result,
                              part_at(sources[0].constant, WORD_BITS - sources[0].constant), NO_OPERAND)
                   : NULL;
    case V_AND_B32: return redirect(selector, sources[1], result, extracted_part(placing).part, NO_OPERAND);
    default: return NULL;
    }
}
