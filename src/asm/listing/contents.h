/* asm/listing/contents.h: the bytes of a section as instructions or data. Each function prints from the cursor up to
 * `end`, and moves the cursor there. */
#pragma once

#include "object/object.h"

/* An instruction that has been printed. Programs repeat themselves, and to copy a line is much faster than to make it.
 */
typedef struct {
    const uint32_t *words;
    size_t start; /* in the output */
    uint16_t size;
    uint8_t word_count, wave_size;
} PrintedLine;

typedef struct {
    Buffer *out;
    const Target *target;
    const ObjectSection *section;
    bool shows_encoding;
    uint64_t offset;
    uint32_t next_relocation;
    uint64_t *branch_targets; /* a bit for each word; NULL where branches are printed as distances */
    uint64_t next_label;      /* the first word that may still need its label */
    PrintedLine *printed;     /* by a hash of their words; the newest wins */
    uint32_t printed_log2;
} SectionCursor;

SectionCursor start_section(Buffer *out, const Target *target, const ObjectSection *section, bool shows_encoding,
                            bool labels_branches);
void finish_section(SectionCursor *cursor);

/* Words that are no instruction, or that the instruction's text would not give back, are printed as data. */
void print_code(SectionCursor *cursor, uint64_t end);
void print_r600_program(SectionCursor *cursor, uint64_t end);
void print_data(SectionCursor *cursor, uint64_t end);
/* Prints nothing, and returns false, unless the bytes are just what aligning to `alignment` would add, or are the
 * filler at the end of code. */
bool print_padding(SectionCursor *cursor, uint64_t end, uint64_t alignment);
