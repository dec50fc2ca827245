/* isa/isa.c: questions that the tables answer. */
#include "isa/tables.h"

Format isa_format(const Target *target, Opcode opcode) {
    return form_of(target, opcode)->format;
}

const OperandSignature *isa_signature(const Target *target, Opcode opcode) {
    return &isa_signatures[form_of(target, opcode)->signature];
}

bool isa_can_pair(const Target *target, Opcode opcode, bool as_first) {
    const Form *form = form_of(target, opcode);
    return target->wave_size == 32 && form_is_available(form, target) &&
           form->dual_code < (as_first ? FIRST_DUAL_CODES : DUAL_CODES);
}

bool isa_has(const Target *target, Opcode opcode) {
    const Form *form = form_of(target, opcode);
    return form_is_available(form, target) && form->code != NO_CODE;
}

bool isa_has_encoding(const Target *target, Opcode opcode, Encoding encoding) {
    if (!isa_has(target, opcode))
        return false;
    const Form *form = form_of(target, opcode);
    switch (encoding) {
    case ENCODING_NATURAL: return true;
    case ENCODING_E64: return form_has(form, TRAIT_E64);
    case ENCODING_SDWA: return form_has(form, TRAIT_SDWA);
    case ENCODING_DPP: return form_has(form, TRAIT_DPP);
    case ENCODING_DPP8: return form_has(form, TRAIT_DPP) && target_has(target, FEATURE_DPP8);
    case ENCODING_E64_DPP:
    case ENCODING_E64_DPP8: return form_has(form, TRAIT_E64_DPP);
    }
    return false;
}

const char *isa_opcode_name(Opcode opcode) {
    return spelling_text(isa_opcodes[opcode].name);
}

const char *isa_mnemonic(const Target *target, Opcode opcode) {
    uint32_t spelling = form_of(target, opcode)->spelling;
    for (uint32_t column = 0; column < COLUMN_COUNT && !spelling; column++)
        spelling = isa_forms[column][opcode].spelling;
    return spelling_text(spelling);
}
