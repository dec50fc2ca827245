#include "object/layout.h"

#include <stdlib.h>

enum { SYMBOLS_PER_BUCKET = 4, GNU_HASH_HEADER_WORDS = 6, BLOOM_SHIFT = 26 };

static const struct {
    char name[12];
    uint32_t type, flags, alignment, entry_size;
} table_rows[TABLE_COUNT] = {
    [TABLE_SYMBOLS] = {".dynsym", SHT_DYNSYM, SHF_ALLOC, 8, sizeof(Elf64_Sym)},
    [TABLE_GNU_HASH] = {".gnu.hash", SHT_GNU_HASH, SHF_ALLOC, 8, 0},
    [TABLE_HASH] = {".hash", SHT_HASH, SHF_ALLOC, 4, 4},
    [TABLE_STRINGS] = {".dynstr", SHT_STRTAB, SHF_ALLOC, 1, 0},
    [TABLE_RELOCATIONS] = {".rela.dyn", SHT_RELA, SHF_ALLOC, 8, sizeof(Elf64_Rela)},
    [TABLE_DYNAMIC] = {".dynamic", SHT_DYNAMIC, SHF_ALLOC | SHF_WRITE, 8, sizeof(Elf64_Dyn)},
};

typedef enum { SEGMENT_READ_ONLY, SEGMENT_EXECUTABLE, SEGMENT_WRITABLE, SEGMENT_COUNT } SegmentKind;

static SegmentKind section_segment(const ObjectSection *section) {
    if (section->flags & SHF_EXECINSTR)
        return SEGMENT_EXECUTABLE;
    return section->flags & SHF_WRITE ? SEGMENT_WRITABLE : SEGMENT_READ_ONLY;
}

bool symbol_is_exported(const ObjectSymbol *symbol) {
    return symbol->binding != STB_LOCAL && (symbol->visibility == STV_DEFAULT || symbol->visibility == STV_PROTECTED);
}

static uint32_t gnu_hash(String name) {
    uint32_t hash = 5381;
    for (size_t index = 0; index < name.size; index++)
        hash = hash * 33 + (unsigned char)name.bytes[index];
    return hash;
}

static uint32_t system_v_hash(String name) {
    uint32_t hash = 0;
    for (size_t index = 0; index < name.size; index++) {
        hash = (hash << 4) + (unsigned char)name.bytes[index];
        hash ^= hash >> 24 & 0xf0;
    }
    return hash & 0x0fffffff;
}

static uint32_t gnu_bucket_count(const Layout *layout) {
    return layout->exports.count / SYMBOLS_PER_BUCKET + 1;
}

typedef struct {
    uint64_t rank;
    void *item;
} Ranked;

static int compare_ranks(const void *left, const void *right) {
    uint64_t a = ((const Ranked *)left)->rank, b = ((const Ranked *)right)->rank;
    return (a > b) - (a < b);
}

static void order_exports(const ObjectFile *object, Layout *layout) {
    Arena *arena = object->context->arena;
    FOR_EACH_INDEX (index, object->symbols.count)
        if (symbol_is_exported(object->symbols.items[index]))
            ARRAY_PUSH(arena, layout->exports, object->symbols.items[index]);
    Ranked *ranked = NEW_UNSET(arena, Ranked, layout->exports.count);
    FOR_EACH_INDEX (index, layout->exports.count) {
        ObjectSymbol *symbol = layout->exports.items[index];
        uint64_t bucket = symbol->definition ? gnu_hash(symbol->name) % gnu_bucket_count(layout) + 1 : 0;
        ranked[index] = (Ranked){bucket << 32 | index, symbol};
        layout->undefined_count += !symbol->definition;
    }
    qsort(ranked, layout->exports.count, sizeof *ranked, compare_ranks);
    FOR_EACH_INDEX (index, layout->exports.count)
        layout->exports.items[index] = ranked[index].item;
}

static void create_tables(const ObjectFile *object, Layout *layout) {
    Arena *arena = object->context->arena;
    uint64_t symbols = layout->exports.count + 1;
    uint64_t sizes[TABLE_COUNT] = {
        [TABLE_SYMBOLS] = symbols * sizeof(Elf64_Sym),
        [TABLE_GNU_HASH] =
            4 * (GNU_HASH_HEADER_WORDS + gnu_bucket_count(layout) + layout->exports.count - layout->undefined_count),
        [TABLE_HASH] = 4 * (2 + 2 * symbols),
        [TABLE_STRINGS] = 1,
        [TABLE_DYNAMIC] = MOST_DYNAMIC_ENTRIES * sizeof(Elf64_Dyn),
    };
    FOR_EACH_INDEX (index, layout->exports.count)
        sizes[TABLE_STRINGS] += layout->exports.items[index]->name.size + 1;
    FOR_EACH_INDEX (index, object->sections.count)
        sizes[TABLE_RELOCATIONS] += object->sections.items[index]->relocations.count * sizeof(Elf64_Rela);
    FOR_EACH_INDEX (table, TABLE_COUNT) {
        ObjectSection *section = layout->tables[table] = NEW(arena, ObjectSection);
        *section = (ObjectSection){.name = string_from(table_rows[table].name),
                                   .type = table_rows[table].type,
                                   .index = object->sections.count + table,
                                   .flags = table_rows[table].flags,
                                   .alignment = table_rows[table].alignment,
                                   .entry_size = table_rows[table].entry_size,
                                   .bytes = {.arena = arena}};
        section_append_zeros(section, sizes[table]);
    }
}

static uint64_t section_rank(const ObjectSection *section, bool is_table) {
    uint64_t segment = section->flags & SHF_ALLOC ? section_segment(section) : SEGMENT_COUNT;
    uint64_t place = section->type == SHT_NOTE ? 0 : is_table ? 1 : section->type != SHT_NOBITS ? 2 : 3;
    return segment << 40 | place << 32 | section->index;
}

static void order_sections(const ObjectFile *object, Layout *layout) {
    Arena *arena = object->context->arena;
    Ranked *ranked = NEW_UNSET(arena, Ranked, object->sections.count + TABLE_COUNT);
    uint32_t count = 0;
    FOR_EACH_INDEX (index, object->sections.count)
        ranked[count++] = (Ranked){section_rank(object->sections.items[index], false), object->sections.items[index]};
    FOR_EACH_INDEX (table, TABLE_COUNT)
        if (layout->tables[table]->bytes.size)
            ranked[count++] = (Ranked){section_rank(layout->tables[table], true), layout->tables[table]};
    qsort(ranked, count, sizeof *ranked, compare_ranks);
    FOR_EACH_INDEX (index, count)
        ARRAY_PUSH(arena, layout->sections, ranked[index].item);
}

Layout layout_code_object(const ObjectFile *linked) {
    Layout layout = {0};
    order_exports(linked, &layout);
    create_tables(linked, &layout);
    order_sections(linked, &layout);
    uint64_t address = sizeof(Elf64_Ehdr) + MOST_PROGRAM_HEADERS * sizeof(Elf64_Phdr);
    SegmentKind segment = SEGMENT_READ_ONLY;
    FOR_EACH_INDEX (index, layout.sections.count) {
        ObjectSection *section = layout.sections.items[index];
        if (!(section->flags & SHF_ALLOC))
            break;
        if (section_segment(section) != segment)
            address += PAGE_SIZE_BYTES;
        segment = section_segment(section);
        section->address = round_up(address, section->alignment);
        address = section->address + section_size(section);
    }
    if (address >= LARGEST_SECTION)
        context_fail(linked->context, linked->location, "the code object would exceed 4 GiB");
    return layout;
}

/* Its Bloom filter is one word of ones, which lets every name through. */
static void fill_gnu_hash(const Layout *layout) {
    uint32_t *words = (uint32_t *)layout->tables[TABLE_GNU_HASH]->bytes.bytes;
    uint32_t bucket_count = gnu_bucket_count(layout);
    const uint32_t header[GNU_HASH_HEADER_WORDS] = {
        bucket_count, layout->undefined_count + 1, 1, BLOOM_SHIFT, UINT32_MAX, UINT32_MAX};
    memcpy(words, header, sizeof header);
    uint32_t *buckets = words + GNU_HASH_HEADER_WORDS, *chain = buckets + bucket_count;
    for (uint32_t index = layout->exports.count; index > layout->undefined_count; index--) {
        uint32_t hash = gnu_hash(layout->exports.items[index - 1]->name);
        bool ends_chain = !buckets[hash % bucket_count];
        chain[index - 1 - layout->undefined_count] = (hash & ~1U) | ends_chain;
        buckets[hash % bucket_count] = index;
    }
}

static void fill_system_v_hash(const Layout *layout) {
    uint32_t *words = (uint32_t *)layout->tables[TABLE_HASH]->bytes.bytes;
    uint32_t count = words[0] = words[1] = layout->exports.count + 1;
    uint32_t *buckets = words + 2, *chain = buckets + count;
    for (uint32_t index = 1; index < count; index++) {
        uint32_t bucket = system_v_hash(layout->exports.items[index - 1]->name) % count;
        chain[index] = buckets[bucket];
        buckets[bucket] = index;
    }
}

uint32_t *layout_fill_name_tables(Arena *arena, const Layout *layout) {
    fill_gnu_hash(layout);
    fill_system_v_hash(layout);
    Buffer *strings = &layout->tables[TABLE_STRINGS]->bytes;
    uint32_t *offsets = NEW_UNSET(arena, uint32_t, layout->exports.count);
    strings->size = 1;
    FOR_EACH_INDEX (index, layout->exports.count) {
        offsets[index] = (uint32_t)strings->size;
        buffer_append_string(strings, layout->exports.items[index]->name);
        buffer_append_char(strings, 0);
    }
    return offsets;
}
