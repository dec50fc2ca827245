/* object/write.c: an ObjectFile to ELF bytes. */
#include "object/identity.h"
#include "object/layout.h"
#include "object/relocation.h"

typedef struct {
    Elf64_Shdr header;
    const Buffer *bytes;
} OutputSection;

typedef struct {
    const ObjectFile *object;
    Arena *arena;
    size_t word; /* 8, or 4 in ELF32 */
    ARRAY(OutputSection) sections;
    uint32_t *section_numbers; /* by ObjectSection.index */
    uint32_t *symbol_numbers;  /* by ObjectSymbol.index, in the table that relocations use */
    Buffer strings, symbols;
    ARRAY(Elf64_Phdr) segments;
} ElfWriter;

static uint32_t add_string(ElfWriter *writer, const char *prefix, String text) {
    uint32_t offset = (uint32_t)writer->strings.size;
    buffer_append_text(&writer->strings, prefix);
    buffer_append_string(&writer->strings, text);
    buffer_append_char(&writer->strings, 0);
    return offset;
}

static uint32_t add_output(ElfWriter *writer, Elf64_Shdr header, const Buffer *bytes) {
    if (writer->sections.count >= SHN_LORESERVE)
        context_fail(writer->object->context, writer->object->location, "there are too many sections for ELF");
    ARRAY_PUSH(writer->arena, writer->sections, (OutputSection){header, bytes});
    return writer->sections.count - 1;
}

static void add_section(ElfWriter *writer, const ObjectSection *section) {
    Elf64_Shdr header = {.sh_name = add_string(writer, "", section->name),
                         .sh_type = section->type,
                         .sh_flags = section->flags,
                         .sh_addr = section->address,
                         .sh_size = section->zero_bytes,
                         .sh_addralign = section->alignment,
                         .sh_entsize = section->entry_size};
    writer->section_numbers[section->index] = add_output(writer, header, &section->bytes);
}

static void append_symbol(const ElfWriter *writer, Buffer *table, const ObjectSymbol *symbol, uint32_t name) {
    static const uint16_t special_sections[] = {
        [DEFINITION_ABSOLUTE] = SHN_ABS, [DEFINITION_COMMON] = SHN_COMMON, [DEFINITION_LDS] = SHN_AMDGPU_LDS};
    uint16_t section = symbol->section ? (uint16_t)writer->section_numbers[symbol->section->index]
                                       : special_sections[symbol->definition];
    uint8_t info = ELF64_ST_INFO(symbol->binding, symbol->type);
    Elf64_Sym wide = {name, info, symbol->visibility, section, symbol_address(symbol), symbol->size};
    Elf32_Sym narrow = {name, (uint32_t)wide.st_value, (uint32_t)wide.st_size, info, wide.st_other, section};
    if (writer->word == 8)
        buffer_append(table, &wide, sizeof wide);
    else
        buffer_append(table, &narrow, sizeof narrow);
}

static size_t symbol_entry_size(const ElfWriter *writer) {
    return writer->word == 8 ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

static uint32_t next_symbol_number(const ElfWriter *writer) {
    return (uint32_t)(writer->symbols.size / symbol_entry_size(writer));
}

static bool *find_relocated_symbols(const ElfWriter *writer) {
    const ObjectFile *object = writer->object;
    bool *is_relocated = NEW_ARRAY(writer->arena, bool, object->symbols.count);
    FOR_EACH_INDEX (number, object->sections.count) {
        const ObjectSection *section = object->sections.items[number];
        FOR_EACH_INDEX (index, section->relocations.count)
            if (section->relocations.items[index].symbol)
                is_relocated[section->relocations.items[index].symbol->index] = true;
    }
    return is_relocated;
}

static void list_symbols(ElfWriter *writer, const bool *is_relocated, bool are_local) {
    FOR_EACH_INDEX (index, writer->object->symbols.count) {
        const ObjectSymbol *symbol = writer->object->symbols.items[index];
        bool is_dispensable = symbol_is_temporary(symbol) || (are_local && !symbol->definition);
        if ((symbol->binding == STB_LOCAL) != are_local || (is_dispensable && !is_relocated[index]))
            continue;
        writer->symbol_numbers[index] = next_symbol_number(writer);
        append_symbol(writer, &writer->symbols, symbol, add_string(writer, "", symbol->name));
    }
}

/* Returns the number of the symbol table's section. The strings follow it. */
static uint32_t add_symbol_table(ElfWriter *writer) {
    const bool *is_relocated = find_relocated_symbols(writer);
    buffer_append_zeros(&writer->symbols, symbol_entry_size(writer));
    list_symbols(writer, is_relocated, true);
    Elf64_Shdr symbols = {.sh_name = add_string(writer, ".symtab", STRING("")),
                          .sh_type = SHT_SYMTAB,
                          .sh_link = writer->sections.count + 1,
                          .sh_info = next_symbol_number(writer),
                          .sh_addralign = writer->word,
                          .sh_entsize = symbol_entry_size(writer)};
    list_symbols(writer, is_relocated, false);
    Elf64_Shdr strings = {
        .sh_name = add_string(writer, ".strtab", STRING("")), .sh_type = SHT_STRTAB, .sh_addralign = 1};
    uint32_t number = add_output(writer, symbols, &writer->symbols);
    add_output(writer, strings, &writer->strings);
    return number;
}

static void append_relocations(const ElfWriter *writer, Buffer *table, const ObjectSection *section,
                               bool with_addends) {
    FOR_EACH_INDEX (index, section->relocations.count) {
        const ObjectRelocation *relocation = &section->relocations.items[index];
        uint64_t symbol = relocation->symbol ? writer->symbol_numbers[relocation->symbol->index] : 0;
        append_number(table, section->address + relocation->offset, writer->word);
        append_number(table, symbol << (writer->word == 8 ? 32 : 8) | relocation->type, writer->word);
        if (with_addends)
            append_number(table, (uint64_t)relocation->addend, writer->word);
        else if (relocation->type == RELOCATION_REL16)
            relocation_apply(relocation->type, section->bytes.bytes + relocation->offset, 0,
                             (uint64_t)relocation->addend);
        else if (relocation->type != RELOCATION_NONE)
            memcpy(section->bytes.bytes + relocation->offset, &relocation->addend,
                   relocation_info[relocation->type].size);
    }
}

/* Only HSA's loaders take explicit addends; the others find them in the section's bytes. */
static void add_relocation_table(ElfWriter *writer, const ObjectSection *section, uint32_t symbol_table) {
    bool with_addends = writer->object->target.os == OS_AMDHSA;
    Buffer *table = NEW(writer->arena, Buffer);
    table->arena = writer->arena;
    append_relocations(writer, table, section, with_addends);
    Elf64_Shdr header = {.sh_name = add_string(writer, with_addends ? ".rela" : ".rel", section->name),
                         .sh_type = with_addends ? SHT_RELA : SHT_REL,
                         .sh_flags = SHF_INFO_LINK,
                         .sh_link = symbol_table,
                         .sh_info = writer->section_numbers[section->index],
                         .sh_addralign = writer->word,
                         .sh_entsize = writer->word * (with_addends ? 3 : 2)};
    add_output(writer, header, table);
}

static void append_dynamic_entry(Buffer *table, int64_t tag, uint64_t value) {
    buffer_append(table, &(Elf64_Dyn){tag, {value}}, sizeof(Elf64_Dyn));
}

static void fill_dynamic_section(const ElfWriter *writer, ObjectSection *const *tables) {
    static const struct {
        char name[12];
        int64_t address_tag, size_tag;
    } arrays[] = {{".init_array", DT_INIT_ARRAY, DT_INIT_ARRAYSZ}, {".fini_array", DT_FINI_ARRAY, DT_FINI_ARRAYSZ}};
    Buffer entries = tables[TABLE_DYNAMIC]->bytes;
    entries.size = 0;
    if (tables[TABLE_RELOCATIONS]->bytes.size) {
        append_dynamic_entry(&entries, DT_RELA, tables[TABLE_RELOCATIONS]->address);
        append_dynamic_entry(&entries, DT_RELASZ, tables[TABLE_RELOCATIONS]->bytes.size);
        append_dynamic_entry(&entries, DT_RELAENT, sizeof(Elf64_Rela));
    }
    append_dynamic_entry(&entries, DT_SYMTAB, tables[TABLE_SYMBOLS]->address);
    append_dynamic_entry(&entries, DT_SYMENT, sizeof(Elf64_Sym));
    append_dynamic_entry(&entries, DT_STRTAB, tables[TABLE_STRINGS]->address);
    append_dynamic_entry(&entries, DT_STRSZ, tables[TABLE_STRINGS]->bytes.size);
    append_dynamic_entry(&entries, DT_GNU_HASH, tables[TABLE_GNU_HASH]->address);
    append_dynamic_entry(&entries, DT_HASH, tables[TABLE_HASH]->address);
    FOR_EACH_INDEX (index, COUNT_OF(arrays)) {
        const ObjectSection *array = object_find_section(writer->object, string_from(arrays[index].name));
        if (array) {
            append_dynamic_entry(&entries, arrays[index].address_tag, array->address);
            append_dynamic_entry(&entries, arrays[index].size_tag, array->bytes.size);
        }
    }
}

static Elf64_Shdr *table_header(const ElfWriter *writer, const Layout *layout, LoaderTable table) {
    return &writer->sections.items[writer->section_numbers[layout->tables[table]->index]].header;
}

static void fill_loader_tables(ElfWriter *writer, const Layout *layout) {
    static const uint8_t links[TABLE_COUNT] = {[TABLE_SYMBOLS] = TABLE_STRINGS,
                                               [TABLE_GNU_HASH] = TABLE_SYMBOLS,
                                               [TABLE_HASH] = TABLE_SYMBOLS,
                                               [TABLE_RELOCATIONS] = TABLE_SYMBOLS,
                                               [TABLE_DYNAMIC] = TABLE_STRINGS};
    const uint32_t *names = layout_fill_name_tables(writer->arena, layout);
    Buffer *symbols = &layout->tables[TABLE_SYMBOLS]->bytes, *relocations = &layout->tables[TABLE_RELOCATIONS]->bytes;
    symbols->size = sizeof(Elf64_Sym);
    FOR_EACH_INDEX (index, layout->exports.count) {
        append_symbol(writer, symbols, layout->exports.items[index], names[index]);
        writer->symbol_numbers[layout->exports.items[index]->index] = index + 1;
    }
    relocations->size = 0;
    FOR_EACH_INDEX (index, writer->object->sections.count)
        append_relocations(writer, relocations, writer->object->sections.items[index], true);
    fill_dynamic_section(writer, layout->tables);
    FOR_EACH_INDEX (table, TABLE_COUNT)
        if (table != TABLE_STRINGS && layout->tables[table]->bytes.size)
            table_header(writer, layout, table)->sh_link = writer->section_numbers[layout->tables[links[table]]->index];
    table_header(writer, layout, TABLE_SYMBOLS)->sh_info = 1;
}

static uint32_t segment_flags(uint64_t section_flags) {
    return PF_R | (section_flags & SHF_EXECINSTR ? PF_X : section_flags & SHF_WRITE ? PF_W : 0);
}

static Elf64_Phdr segment_at(uint32_t type, const Elf64_Shdr *first) {
    return (Elf64_Phdr){type,
                        segment_flags(first->sh_flags),
                        first->sh_offset,
                        first->sh_addr,
                        first->sh_addr,
                        first->sh_size,
                        first->sh_size,
                        type == PT_LOAD ? PAGE_SIZE_BYTES : first->sh_addralign};
}

/* Places a loaded section in the file, in the last segment or a new one. */
static void place_in_segment(ElfWriter *writer, Elf64_Shdr *header) {
    Elf64_Phdr *segment = &ARRAY_LAST(writer->segments);
    if (segment->p_flags != segment_flags(header->sh_flags)) {
        uint64_t end = segment->p_offset + segment->p_filesz;
        header->sh_offset = end + (header->sh_addr - end) % PAGE_SIZE_BYTES;
        ARRAY_PUSH(writer->arena, writer->segments, segment_at(PT_LOAD, header));
        segment = &ARRAY_LAST(writer->segments);
        segment->p_filesz = 0;
    }
    header->sh_offset = segment->p_offset + header->sh_addr - segment->p_vaddr;
    segment->p_memsz = header->sh_addr + header->sh_size - segment->p_vaddr;
    if (header->sh_type != SHT_NOBITS)
        segment->p_filesz = segment->p_memsz;
}

static void add_other_segments(ElfWriter *writer) {
    Elf64_Phdr notes = {0};
    FOR_EACH_INDEX (index, writer->sections.count) {
        const Elf64_Shdr *header = &writer->sections.items[index].header;
        if (header->sh_type == SHT_DYNAMIC)
            ARRAY_PUSH(writer->arena, writer->segments, segment_at(PT_DYNAMIC, header));
        if (header->sh_type == SHT_NOTE && header->sh_flags == SHF_ALLOC) {
            if (!notes.p_type)
                notes = segment_at(PT_NOTE, header);
            notes.p_filesz = notes.p_memsz = header->sh_addr + header->sh_size - notes.p_vaddr;
        }
    }
    ARRAY_PUSH(writer->arena, writer->segments, (Elf64_Phdr){.p_type = PT_GNU_STACK, .p_flags = PF_R | PF_W});
    if (notes.p_type)
        ARRAY_PUSH(writer->arena, writer->segments, notes);
    writer->segments.items[0].p_filesz = writer->segments.items[0].p_memsz =
        writer->segments.count * sizeof(Elf64_Phdr);
}

/* Gives every section its offset, and returns that of the section headers. */
static uint64_t place_sections(ElfWriter *writer) {
    bool is_linked = writer->object->is_linked;
    uint64_t end = sizeof(Elf64_Ehdr);
    if (is_linked) {
        ARRAY_PUSH(writer->arena, writer->segments, (Elf64_Phdr){PT_PHDR, PF_R, end, end, end, .p_align = 8});
        ARRAY_PUSH(writer->arena, writer->segments, (Elf64_Phdr){PT_LOAD, PF_R, .p_align = PAGE_SIZE_BYTES});
    }
    for (uint32_t index = 1; index < writer->sections.count; index++) {
        OutputSection *section = &writer->sections.items[index];
        section->header.sh_size += section->bytes->size;
        if (is_linked && section->header.sh_flags & SHF_ALLOC)
            place_in_segment(writer, &section->header);
        else
            section->header.sh_offset = round_up(end, MIN(section->header.sh_addralign, PAGE_SIZE_BYTES));
        if (section->header.sh_type != SHT_NOBITS)
            end = section->header.sh_offset + section->bytes->size;
    }
    if (is_linked)
        add_other_segments(writer);
    return round_up(end, writer->word);
}

static void append_file_header(const ElfWriter *writer, Buffer *file, uint64_t headers_offset, uint32_t strings) {
    bool is_wide = writer->word == 8;
    ElfIdentity identity = identity_of_target(&writer->object->target);
    const uint8_t ident[EI_NIDENT] = {ELFMAG0,
                                      ELFMAG1,
                                      ELFMAG2,
                                      ELFMAG3,
                                      is_wide ? ELFCLASS64 : ELFCLASS32,
                                      ELFDATA2LSB,
                                      EV_CURRENT,
                                      identity.os_abi,
                                      identity.abi_version};
    buffer_append(file, ident, sizeof ident);
    append_number(file, writer->object->is_linked ? ET_DYN : ET_REL, 2);
    append_number(file, EM_AMDGPU, 2);
    append_number(file, EV_CURRENT, 4);
    append_number(file, 0, writer->word); /* no entry point */
    append_number(file, writer->segments.count ? sizeof(Elf64_Ehdr) : 0, writer->word);
    append_number(file, headers_offset, writer->word);
    append_number(file, identity.flags, 4);
    append_number(file, is_wide ? sizeof(Elf64_Ehdr) : sizeof(Elf32_Ehdr), 2);
    append_number(file, writer->segments.count ? sizeof(Elf64_Phdr) : 0, 2);
    append_number(file, writer->segments.count, 2);
    append_number(file, is_wide ? sizeof(Elf64_Shdr) : sizeof(Elf32_Shdr), 2);
    append_number(file, writer->sections.count, 2);
    append_number(file, strings, 2);
}

static void append_section_header(const ElfWriter *writer, Buffer *file, const Elf64_Shdr *header) {
    append_number(file, header->sh_name, 4);
    append_number(file, header->sh_type, 4);
    append_number(file, header->sh_flags, writer->word);
    append_number(file, header->sh_addr, writer->word);
    append_number(file, header->sh_offset, writer->word);
    append_number(file, header->sh_size, writer->word);
    append_number(file, header->sh_link, 4);
    append_number(file, header->sh_info, 4);
    append_number(file, header->sh_addralign, writer->word);
    append_number(file, header->sh_entsize, writer->word);
}

static String write_file(ElfWriter *writer, uint32_t strings) {
    uint64_t headers_offset = place_sections(writer), padding = headers_offset;
    for (uint32_t index = 1; index < writer->sections.count; index++)
        padding -= writer->sections.items[index].bytes->size;
    require_bounded_filler(writer->object->context, writer->object->location, padding);
    Buffer file = {.arena = writer->arena};
    buffer_grow(&file, headers_offset + writer->sections.count * sizeof(Elf64_Shdr));
    append_file_header(writer, &file, headers_offset, strings);
    buffer_append(&file, writer->segments.items, writer->segments.count * sizeof(Elf64_Phdr));
    for (uint32_t index = 1; index < writer->sections.count; index++) {
        const OutputSection *section = &writer->sections.items[index];
        if (section->bytes->size) {
            buffer_append_zeros(&file, section->header.sh_offset - file.size);
            buffer_append_string(&file, buffer_string(section->bytes));
        }
    }
    buffer_append_zeros(&file, headers_offset - file.size);
    FOR_EACH_INDEX (index, writer->sections.count)
        append_section_header(writer, &file, &writer->sections.items[index].header);
    return buffer_string(&file);
}

String object_write(const ObjectFile *object) {
    Arena *arena = object->context->arena;
    ElfWriter writer = {
        .object = object,
        .arena = arena,
        .word = target_is_r600(&object->target) ? 4 : 8,
        .section_numbers = NEW_ARRAY(arena, uint32_t, object->sections.count + TABLE_COUNT),
        .symbol_numbers = NEW_ARRAY(arena, uint32_t, object->symbols.count),
        .strings = {.arena = arena},
        .symbols = {.arena = arena},
    };
    buffer_append_char(&writer.strings, 0);
    add_output(&writer, (Elf64_Shdr){0}, NULL);
    if (object->is_linked) {
        if (target_is_r600(&object->target))
            context_fail(object->context, object->location, "R600 has no code objects: its loaders take -filetype=obj");
        Layout layout = layout_code_object(object);
        FOR_EACH_INDEX (index, layout.sections.count)
            add_section(&writer, layout.sections.items[index]);
        fill_loader_tables(&writer, &layout);
        return write_file(&writer, add_symbol_table(&writer) + 1);
    }
    FOR_EACH_INDEX (index, object->sections.count)
        add_section(&writer, object->sections.items[index]);
    uint32_t symbol_table = add_symbol_table(&writer);
    FOR_EACH_INDEX (index, object->sections.count)
        if (object->sections.items[index]->relocations.count)
            add_relocation_table(&writer, object->sections.items[index], symbol_table);
    return write_file(&writer, symbol_table + 1);
}
