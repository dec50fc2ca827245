#include "isa/fixture.h"

Target target_named(Context *context, const char *description) {
    size_t size = strcspn(description, " ");
    String features = string_from(description + size + (description[size] != '\0'));
    return target_create(context, NO_LOCATION, STRING("amdgcn"), (String){description, size}, features);
}

int create_context(void **state) {
    *state = context_create();
    return *state == NULL;
}

int destroy_context(void **state) {
    context_destroy(*state);
    return 0;
}

bool parse_text(Context *context, const Target *target, String text, ParsedInstruction *parsed) {
    return isa_parse(&(InstructionSyntax){.target = target, .arena = context->arena}, text, parsed);
}

const char *instruction_text(Context *context, const Target *target, const Instruction *instruction) {
    Buffer text = {.arena = context->arena};
    isa_print(&text, target, instruction, STRING(""));
    buffer_append_char(&text, '\0');
    return text.bytes;
}

const char *words_text(Context *context, const EncodedInstruction *encoded) {
    Buffer text = {.arena = context->arena};
    FOR_EACH_INDEX (index, encoded->word_count)
        buffer_format(&text, "%s%08x", index ? " " : "", encoded->words[index]);
    buffer_append_char(&text, '\0');
    return text.bytes;
}
