/* object/layout.h: where the parts of a code object lie in memory. The linker and the writer must agree on it.
 *
 *   read-only:  headers, notes, the loader's tables, constant data
 *   executable: code
 *   writable:   .dynamic, .got, data, zeroed data
 *
 * Each segment starts on a new page in memory, but follows the last at once in the file. */
#pragma once

#include "object/object.h"

enum { PAGE_SIZE_BYTES = 0x1000, MOST_PROGRAM_HEADERS = 7, MOST_DYNAMIC_ENTRIES = 14 };

/* The sections that the writer fills. */
typedef enum {
    TABLE_SYMBOLS,
    TABLE_GNU_HASH,
    TABLE_HASH,
    TABLE_STRINGS,
    TABLE_RELOCATIONS,
    TABLE_DYNAMIC,
    TABLE_COUNT
} LoaderTable;

typedef struct {
    ObjectSection *tables[TABLE_COUNT];
    ARRAY(ObjectSection *) sections; /* the object's and the tables: those that are loaded, by address, then the rest */
    ARRAY(ObjectSymbol *) exports; /* the dynamic symbols: first the undefined ones, then by hash bucket */
    uint32_t undefined_count;
} Layout;

/* Whether the loader sees the symbol. */
bool symbol_is_exported(const ObjectSymbol *symbol);

/* Gives each loaded section its address. Every section must have its final size and number of relocations. */
Layout layout_code_object(const ObjectFile *linked);
/* Fills the hash tables and the dynamic string table, and gives the offset of each export's name. */
uint32_t *layout_fill_name_tables(Arena *arena, const Layout *layout);
