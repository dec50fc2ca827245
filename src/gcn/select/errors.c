/* Reports what a function asks for and the target cannot do. */
#include "gcn/select/selector.h"
#include "ir/intrinsics.h"
#include "target/processors.h"

void select_fail(const Selector *selector, const char *format, ...) {
    Buffer message = {.arena = selector->scratch};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&message, format, arguments);
    va_end(arguments);
    const Value *origin = selector->origin;
    SourceLocation at = origin && origin->location.position ? origin->location : selector->source->global->location;
    context_fail(selector->context, at, "%.*s", STRING_ARGUMENTS(buffer_string(&message)));
}

static String processors_with(const Selector *selector, Opcode opcode) {
    Buffer names = {.arena = selector->scratch};
    FOR_EACH_INDEX (index, processor_count) {
        const Processor *processor = &processors[index];
        if (processor->generation < GFX6 || processor_is_generic(processor))
            continue;
        Target other =
            target_create(selector->context, NO_LOCATION, STRING("amdgcn--"), string_from(processor->name), STRING(""));
        if (isa_has(&other, opcode))
            buffer_format(&names, "%s%s", names.size ? ", " : "", processor->name);
    }
    return buffer_string(&names);
}

void require_opcode(const Selector *selector, Opcode opcode) {
    if (has_opcode(selector, opcode))
        return;
    const Value *origin = selector->origin;
    bool is_call = origin && origin->operation == OP_INTRINSIC;
    const char *subject = is_call ? intrinsic_name(selector->scratch, origin->intrinsic) : "this operation";
    if (opcode == OPCODE_INVALID)
        select_fail(selector, "%s is not supported with these types", subject);
    select_fail(selector, "%s needs %s, which %s lacks; it is available on %.*s", subject,
                isa_mnemonic(selector->target, opcode), selector->target->name,
                STRING_ARGUMENTS(processors_with(selector, opcode)));
}
