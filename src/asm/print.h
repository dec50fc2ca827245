/* asm/print.h: a line of a listing, in llvm-mc's format. */
#pragma once

#include "isa/isa.h"

typedef struct {
    const Instruction *instruction;
    String symbolic; /* as isa_print takes it */
    /* Unless `word_count` is 0, the bytes follow in a comment, with an A for each that a fix-up will set. */
    const uint32_t *words;
    uint32_t word_count, fixup_offset, fixup_size;
} ListingLine;

void print_listing_line(Buffer *out, const Target *target, const ListingLine *line);

/* Prints the instructions that a text of byte values encodes, and warns of bytes that encode none. Bytes between
 * brackets stand alone: no instruction reaches out of them, and a bad one ends them. */
void disassemble_byte_values(Context *context, Buffer *out, const Target *target, const Source *source,
                             bool shows_encoding);
