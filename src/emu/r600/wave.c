#include "emu/r600/wave.h"

void r600_fault(const R600Wave *wave, const char *format, ...) {
    Context *context = wave->dispatch->context;
    Buffer text = {.arena = context->arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&text, format, arguments);
    va_end(arguments);
    buffer_format(&text, ", in wave %u at @%u", wave->number, wave->current_slot);
    if (wave->current) {
        buffer_append_text(&text, ": ");
        r600_print(wave->current, &text);
    }
    context_fail(context, NO_LOCATION, "%.*s", STRING_ARGUMENTS(buffer_string(&text)));
}

void r600_begin_instruction(R600Wave *wave, uint32_t slot, const R600Instruction *instruction) {
    wave->current_slot = slot;
    wave->current = instruction;
    wave->dispatch->executed++;
    if (++wave->executed > wave->dispatch->launch->instruction_limit)
        r600_fault(wave, "the instruction limit was reached; the kernel may loop for ever");
}

const R600Instruction *r600_load_instruction(R600Wave *wave, R600Section section, uint32_t slot) {
    R600Dispatch *dispatch = wave->dispatch;
    wave->current_slot = slot;
    wave->current = NULL;
    if (slot + r600_size(section) / R600_SLOT_BYTES > dispatch->code_slots)
        r600_fault(wave, "execution left the kernel's code");
    R600Instruction **known = &dispatch->instructions[slot];
    if (!*known || r600_section((*known)->opcode) != section) {
        *known = NEW(dispatch->context->arena, R600Instruction);
        if (!r600_decode(dispatch->family, section, dispatch->code + (size_t)slot * R600_SLOT_BYTES, *known))
            r600_fault(wave, "invalid instruction encoding");
    }
    r600_begin_instruction(wave, slot, *known);
    return *known;
}

uint32_t *r600_register(const R600Wave *wave, uint32_t gpr, uint32_t channel) {
    if (gpr >= wave->dispatch->gpr_count)
        r600_fault(wave, "T%d is used, but the kernel declares %u registers", (int32_t)gpr, wave->dispatch->gpr_count);
    return wave->registers[gpr * R600_CHANNELS + channel];
}
