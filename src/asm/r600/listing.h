/* asm/r600/listing.h: one R600 program as text that assembles to the same bytes. */
#pragma once

#include "object/object.h"

/* A word that the loader fills in. */
typedef struct {
    uint64_t offset; /* from the program's start */
    String symbol;
    int64_t addend;
} R600ListedReference;

typedef struct {
    String code;
    const R600ListedReference *references; /* in order of offset */
    size_t reference_count;
    bool shows_encoding;
} R600Listing;

/* What no control-flow instruction leads to, and what does not decode, is listed as data. */
void r600_list_program(Context *context, Buffer *out, const Target *target, const R600Listing *listing);

typedef struct {
    uint32_t flow, fetches, alu_instructions, alu_groups, clauses;
} R600Counts;

R600Counts r600_count_program(Context *context, const Target *target, String code);

/* Appends the comment of -show-encoding. */
void r600_print_encoding(Buffer *out, String bytes);
