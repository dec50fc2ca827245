#include "object/r600_program.h"

#include "object/kernel.h"

enum {
    WORD = 4,
    SHADER_CONTROL = 0x2880c,
    KILL_ENABLE = 1 << 6,
    LDS_ALLOCATION = 0x288e8,
    RESOURCE_FIELD_BITS = 8, /* the registers, then the stack */
};

/* Each stage's SQ_PGM_RESOURCES, which begins a record: before Evergreen, and since. */
static const uint32_t resource_registers[][2] = {
    [R600_STAGE_COMPUTE] = {0x28868, 0x288d4},
    [R600_STAGE_VERTEX] = {0x28868, 0x28860},
    [R600_STAGE_GEOMETRY] = {0x28868, 0x28878},
    [R600_STAGE_PIXEL] = {0x28850, 0x28844},
};

static uint32_t resource_register(const ObjectFile *object, R600Stage stage) {
    return resource_registers[stage][object->target.generation >= GEN_EVERGREEN];
}

static void append_setting(Buffer *config, uint32_t name, uint64_t value) {
    append_number(config, name, WORD);
    append_number(config, value, WORD);
}

void r600_add_config(ObjectFile *object, const R600Resources *resources) {
    Buffer *config = &object_section(object, STRING(".AMDGPU.config"))->bytes;
    append_setting(config, resource_register(object, resources->stage),
                   resources->gprs | resources->stack_entries << RESOURCE_FIELD_BITS);
    append_setting(config, SHADER_CONTROL, resources->kills_pixels ? KILL_ENABLE : 0);
    if (resources->stage == R600_STAGE_COMPUTE)
        append_setting(config, LDS_ALLOCATION, round_up(resources->lds_bytes, WORD) / WORD);
}

static bool begins_record(const ObjectFile *object, uint32_t name, R600Stage *stage) {
    FOR_EACH_INDEX (candidate, COUNT_OF(resource_registers)) {
        *stage = candidate;
        if (resource_register(object, candidate) == name)
            return true;
    }
    return false;
}

static bool take_record(const ObjectFile *object, String *config, R600Resources *resources) {
    bool has_begun = false;
    for (; config->size >= 2 * WORD; config->bytes += 2 * WORD, config->size -= 2 * WORD) {
        uint32_t name = (uint32_t)load_number(config->bytes, WORD);
        uint32_t value = (uint32_t)load_number(config->bytes + WORD, WORD);
        R600Stage stage;
        if (begins_record(object, name, &stage)) {
            if (has_begun)
                break;
            has_begun = true;
            *resources = (R600Resources){stage, (uint8_t)value, (uint8_t)(value >> RESOURCE_FIELD_BITS), 0, false};
        } else if (name == LDS_ALLOCATION) {
            resources->lds_bytes = (uint16_t)value * WORD;
        } else if (name == SHADER_CONTROL) {
            resources->kills_pixels = value & KILL_ENABLE;
        }
    }
    return has_begun;
}

R600Programs r600_programs(const ObjectFile *object) {
    const ObjectSection *section = object_find_section(object, STRING(".AMDGPU.config"));
    String config = section ? buffer_string(&section->bytes) : STRING("");
    ObjectSymbols symbols = object_symbols_in_order(object);
    R600Programs programs = {0};
    FOR_EACH_INDEX (index, symbols.count) {
        const ObjectSymbol *symbol = symbols.items[index];
        if (symbol->type != STT_FUNC || symbol->value >= symbol->section->bytes.size)
            continue;
        size_t room = symbol->section->bytes.size - symbol->value;
        R600Program program = {.symbol = symbol};
        program.code =
            (String){symbol->section->bytes.bytes + symbol->value, symbol->size ? MIN(symbol->size, room) : room};
        if (programs.count && ARRAY_LAST(programs).code.bytes == program.code.bytes)
            program.resources = ARRAY_LAST(programs).resources; /* an alias */
        else if (!take_record(object, &config, &program.resources))
            context_fail(object->context, object->location, "'%.*s' has no record in .AMDGPU.config",
                         STRING_ARGUMENTS(symbol->name));
        ARRAY_PUSH(object->context->arena, programs, program);
    }
    return programs;
}

R600Program r600_find_program(const ObjectFile *object, String name) {
    R600Programs programs = r600_programs(object);
    Suggestion suggestion = {.word = name};
    FOR_EACH_INDEX (index, programs.count) {
        String candidate = programs.items[index].symbol->name;
        if (string_equal(candidate, name))
            return programs.items[index];
        suggestion_offer(&suggestion, string_copy(object->context->arena, candidate).bytes);
    }
    if (suggestion.best)
        context_fail(object->context, object->location, "no kernel is named '%.*s'; did you mean '%s'?",
                     STRING_ARGUMENTS(name), suggestion.best);
    context_fail(object->context, object->location, "no kernel is named '%.*s'", STRING_ARGUMENTS(name));
}
