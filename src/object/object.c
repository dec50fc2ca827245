#include "object/object.h"

enum { MOST_FILLER_MEBIBYTES = 256 };

void require_bounded_filler(Context *context, SourceLocation at, uint64_t bytes) {
    if (bytes > (uint64_t)MOST_FILLER_MEBIBYTES << 20)
        context_fail(context, at, "data and padding come to more than %d MiB, which is the limit",
                     MOST_FILLER_MEBIBYTES);
}

ObjectFile *object_create(Context *context, SourceLocation location, const Target *target) {
    ObjectFile *object = NEW(context->arena, ObjectFile);
    object->context = context;
    object->location = object->filler.asked_at = location;
    object->target = *target;
    return object;
}

ObjectSection *object_find_section(const ObjectFile *object, String name) {
    return string_map_get(&object->sections_by_name, name);
}

ObjectSymbol *object_find_symbol(const ObjectFile *object, String name) {
    return string_map_get(&object->symbols_by_name, name);
}

ObjectSection *object_add_section(ObjectFile *object, String name, uint32_t type, uint64_t flags) {
    Arena *arena = object->context->arena;
    ObjectSection *section = NEW(arena, ObjectSection);
    *section = (ObjectSection){.filler = &object->filler,
                               .name = name,
                               .type = type,
                               .index = object->sections.count,
                               .flags = flags,
                               .alignment = 1,
                               .bytes = {.arena = arena}};
    ARRAY_PUSH(arena, object->sections, section);
    void **slot = string_map_slot(arena, &object->sections_by_name, name);
    if (!*slot)
        *slot = section;
    return section;
}

ObjectSymbol *object_add_symbol(ObjectFile *object, String name) {
    Arena *arena = object->context->arena;
    ObjectSymbol *symbol = NEW(arena, ObjectSymbol);
    symbol->name = name;
    symbol->index = object->symbols.count;
    ARRAY_PUSH(arena, object->symbols, symbol);
    if (name.size) {
        void **slot = string_map_slot(arena, &object->symbols_by_name, name);
        const ObjectSymbol *namesake = *slot;
        if (!namesake || namesake->binding == STB_LOCAL)
            *slot = symbol;
    }
    return symbol;
}

static const struct {
    char name[16];
    uint32_t type, flags;
} usual_sections[] = {
    {".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR},
    {".rodata", SHT_PROGBITS, SHF_ALLOC},
    {".data", SHT_PROGBITS, SHF_ALLOC | SHF_WRITE},
    {".bss", SHT_NOBITS, SHF_ALLOC | SHF_WRITE},
    {".init_array", SHT_INIT_ARRAY, SHF_ALLOC | SHF_WRITE},
    {".fini_array", SHT_FINI_ARRAY, SHF_ALLOC | SHF_WRITE},
    {".note.GNU-stack", SHT_PROGBITS, 0},
    {".note", SHT_NOTE, 0},
};

bool section_name_extends(String name, const char *base) {
    size_t size = strlen(base);
    return string_starts_with(name, base) && (name.size == size || name.bytes[size] == '.');
}

ObjectSection *object_section(ObjectFile *object, String name) {
    ObjectSection *section = object_find_section(object, name);
    if (section)
        return section;
    FOR_EACH_INDEX (index, COUNT_OF(usual_sections))
        if (section_name_extends(name, usual_sections[index].name))
            return object_add_section(object, name, usual_sections[index].type, usual_sections[index].flags);
    return object_add_section(object, name, SHT_PROGBITS, 0);
}

ObjectSymbol *object_symbol(ObjectFile *object, String name) {
    ObjectSymbol *symbol = object_find_symbol(object, name);
    return symbol ? symbol : object_add_symbol(object, name);
}

void section_append_zeros(ObjectSection *section, uint64_t size) {
    Context *context = section->bytes.arena->context;
    Filler *filler = section->filler ? section->filler : &(Filler){0};
    if (size > LARGEST_SECTION || section_size(section) + size > LARGEST_SECTION)
        context_fail(context, filler->asked_at, "the section '%.*s' exceeds 4 GiB", STRING_ARGUMENTS(section->name));
    if (section->type == SHT_NOBITS) {
        section->zero_bytes += size;
    } else if (size) {
        require_bounded_filler(context, filler->asked_at, filler->bytes + size);
        filler->bytes += size;
        buffer_append_zeros(&section->bytes, size);
    }
}

void section_align(const ObjectFile *object, ObjectSection *section, uint64_t alignment) {
    uint64_t start = section_size(section), end = round_up(start, alignment);
    require_bounded_filler(object->context, object->filler.asked_at, alignment);
    section->alignment = MAX(section->alignment, alignment);
    section_append_zeros(section, end - start);
    if (!(section->flags & SHF_EXECINSTR) || section->type == SHT_NOBITS || target_is_r600(&object->target))
        return;
    const uint32_t nop = S_NOP_WORD;
    for (uint64_t offset = round_up(start, sizeof nop); offset + sizeof nop <= end; offset += sizeof nop)
        memcpy(section->bytes.bytes + offset, &nop, sizeof nop);
}

void section_add_relocation(ObjectSection *section, ObjectRelocation relocation) {
    ARRAY_PUSH(section->bytes.arena, section->relocations, relocation);
}

void symbol_define_here(ObjectSymbol *symbol, ObjectSection *section) {
    symbol->definition = DEFINITION_IN_SECTION;
    symbol->section = section;
    symbol->value = section_size(section);
}

bool symbol_is_temporary(const ObjectSymbol *symbol) {
    return symbol->binding == STB_LOCAL && string_starts_with(symbol->name, ".L");
}
