/* object/object.h: an ELF file in memory: what the compiler and assembler build, the reader gives, the linker joins
 * and the writer writes. Types, flags and bindings are <elf.h>'s. Tables that only describe other parts (symbols,
 * strings, relocations, hashes) are not sections here. All memory is in the context's arena. */
#pragma once

#include "support/map.h"
#include "target/target.h"

#include <elf.h>

enum { STT_AMDGPU_HSA_KERNEL = 10 };

typedef enum {
    RELOCATION_NONE,
    RELOCATION_ABS32_LO,
    RELOCATION_ABS32_HI,
    RELOCATION_ABS64,
    RELOCATION_REL32,
    RELOCATION_REL64,
    RELOCATION_ABS32,
    RELOCATION_GOTPCREL,
    RELOCATION_GOTPCREL32_LO,
    RELOCATION_GOTPCREL32_HI,
    RELOCATION_REL32_LO,
    RELOCATION_REL32_HI,
    RELOCATION_RELATIVE64 = 13,
    RELOCATION_REL16,
    RELOCATION_TYPE_COUNT
} RelocationType;

typedef struct ObjectSection ObjectSection;

/* Bytes that an input asks for without holding them: fills, padding, variables. A few words can ask for any number. */
typedef struct {
    uint64_t bytes;
    SourceLocation asked_at; /* for the error */
} Filler;

typedef enum {
    DEFINITION_NONE,
    DEFINITION_IN_SECTION,
    DEFINITION_ABSOLUTE,
    DEFINITION_COMMON, /* the value is an alignment, here and for LDS */
    DEFINITION_LDS,
} SymbolDefinition;

typedef struct {
    String name;
    ObjectSection *section;
    uint64_t value; /* from the start of the section, in linked objects too */
    uint64_t size;
    uint8_t definition;                /* SymbolDefinition */
    uint8_t binding, type, visibility; /* STB_, STT_, STV_ */
    uint32_t index;                    /* in the object's symbols */
} ObjectSymbol;

typedef struct {
    uint64_t offset; /* in its section */
    RelocationType type;
    ObjectSymbol *symbol; /* NULL for RELOCATION_RELATIVE64 */
    int64_t addend;       /* explicit, also where the file keeps it in the section's bytes */
} ObjectRelocation;

struct ObjectSection {
    Filler *filler; /* its object's; NULL in a table of the layout */
    String name;
    uint32_t type;
    uint32_t index; /* in the object's sections */
    uint64_t flags, alignment, entry_size;
    uint64_t address;      /* in a linked object */
    Buffer bytes;          /* empty for SHT_NOBITS */
    uint64_t zero_bytes; /* the size of SHT_NOBITS */
    ARRAY(ObjectRelocation) relocations; /* in a linked object, those left for the loader */
};

typedef struct {
    Context *context;
    SourceLocation location; /* of the file, for errors */
    Target target;           /* a file does not tell its wave size: see ObjectKernel */
    bool is_linked;
    Filler filler;
    ARRAY(ObjectSection *) sections;
    ARRAY(ObjectSymbol *) symbols;
    StringMap sections_by_name, symbols_by_name;
} ObjectFile;

/* What pads GCN code. */
#define S_NOP_WORD UINT32_C(0xbf800000)
#define S_CODE_END_WORD UINT32_C(0xbf9f0000)

/* No section, and no loaded image, is larger. */
#define LARGEST_SECTION (UINT64_C(1) << 32)

/* Fails where so many bytes of filler are more than a file or a loaded image may have. */
void require_bounded_filler(Context *context, SourceLocation at, uint64_t bytes);

ObjectFile *object_create(Context *context, SourceLocation location, const Target *target);

/* Each gives NULL where there is none. Of symbols with one name, a global one is preferred. */
ObjectSection *object_find_section(const ObjectFile *object, String name);
ObjectSymbol *object_find_symbol(const ObjectFile *object, String name);

/* Each adds one, even if the name is taken, and does not copy the name. A new symbol is local and undefined. */
ObjectSection *object_add_section(ObjectFile *object, String name, uint32_t type, uint64_t flags);
ObjectSymbol *object_add_symbol(ObjectFile *object, String name);

/* Each finds, or else adds. A new section has the type and flags that are usual for its name. */
ObjectSection *object_section(ObjectFile *object, String name);
ObjectSymbol *object_symbol(ObjectFile *object, String name);

static inline uint64_t section_size(const ObjectSection *section) {
    return section->type == SHT_NOBITS ? section->zero_bytes : section->bytes.size;
}

/* Whether the name is `base`, alone or followed by a dot and more. */
bool section_name_extends(String name, const char *base);
void section_append_zeros(ObjectSection *section, uint64_t size);
/* Pads, with s_nop in GCN code and otherwise with zeros, and raises the section's alignment. */
void section_align(const ObjectFile *object, ObjectSection *section, uint64_t alignment);
void section_add_relocation(ObjectSection *section, ObjectRelocation relocation);
/* Defines the symbol at the section's present end. */
void symbol_define_here(ObjectSymbol *symbol, ObjectSection *section);

static inline uint64_t symbol_address(const ObjectSymbol *symbol) {
    return symbol->value + (symbol->section ? symbol->section->address : 0);
}

/* Local, and named ".L...": it stays out of the file's symbol table. */
bool symbol_is_temporary(const ObjectSymbol *symbol);

/* Little-endian numbers of up to 8 bytes. */
static inline uint64_t load_number(const void *bytes, size_t size) {
    uint64_t value = 0;
    memcpy(&value, bytes, size);
    return value;
}

static inline void append_number(Buffer *buffer, uint64_t value, size_t size) {
    buffer_append(buffer, &value, size);
}

bool object_is_elf(String bytes);
/* Reads ELF64, or R600's ELF32. Fails on a file that is damaged, or not for an AMD GPU. In the result, every
 * relocation, and the start of every symbol, lies within its section. */
ObjectFile *object_read(Context *context, const Source *source);
/* A relocatable object, or a code object if it is linked. */
String object_write(const ObjectFile *object);
