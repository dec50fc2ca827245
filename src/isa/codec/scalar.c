/* isa/codec/scalar.c: the scalar ALU and program control. */
#include "isa/codec/codec.h"

enum { IMMEDIATE_BITS = 16, INDEX_MODE_BITS = 4 };

/* SOP1 and SOPC have no field for an immediate, and keep it in that of a source. */
static void transfer_immediate_as_source(Codec *codec) {
    uint32_t *slot = &codec->slots[SLOT_SOURCE_0 + codec->signature->immediate_position];
    int32_t *immediate = &codec->instruction->fields.immediate;
    if (codec->is_decoding) {
        *immediate = (int32_t)*slot;
    } else {
        *slot = (uint32_t)*immediate;
        *immediate = 0;
    }
}

static void transfer_immediate(Codec *codec) {
    int32_t *immediate = &codec->instruction->fields.immediate;
    ImmediateKind kind = codec->signature->immediate;
    if (codec->form->format != FORMAT_SOPK && codec->form->format != FORMAT_SOPP)
        transfer_immediate_as_source(codec);
    else if (!codec->is_decoding && *immediate < 0 && kind != IMMEDIATE_UNSIGNED)
        transfer_signed_immediate(codec, IMMEDIATE_BITS);
}

void transfer_scalar(Codec *codec) {
    Instruction *instruction = codec->instruction;
    const OperandSignature *signature = codec->signature;
    transfer_register(codec, SLOT_RESULT, &instruction->results[0], signature->results[0]);
    Slot slot = codec->form->format == FORMAT_SOPK ? SLOT_RESULT : SLOT_SOURCE_0;
    FOR_EACH_INDEX (index, signature->source_count) {
        if (signature->sources[index].accepts == ACCEPTS_LITERAL)
            transfer_literal(codec, &instruction->sources[index], signature->sources[index]);
        else
            transfer_source(codec, slot++, &instruction->sources[index], signature->sources[index]);
    }
    if (signature->immediate)
        transfer_immediate(codec);
    else
        require(codec, !instruction->fields.immediate, "this instruction takes no immediate");

    const Operand *first = &instruction->sources[0];
    if (signature->sources[0].accepts == ACCEPTS_SGPR)
        require_of(codec, first,
                   first->reg < REGISTER_SHARED_BASE || (first->reg >= REGISTER_VCCZ && first->width == 1),
                   "expected an SGPR");
    if (codec_has(codec, TRAIT_NULL_SOURCE))
        require_of(codec, first, operand_is(first, REGISTER_NULL), "expected null");
    if (codec_has(codec, TRAIT_M0_SOURCE))
        require_of(codec, first, first->kind != OPERAND_REGISTER || first->reg == REGISTER_M0,
                   "expected m0 or an inline constant");
}
