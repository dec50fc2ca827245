/* object/relocation.h: what each type of relocation computes, and how assembly spells it. */
#pragma once

#include "object/object.h"

typedef struct {
    char name[16];   /* after R_AMDGPU_; empty where the number is no type */
    char suffix[16]; /* after "symbol@"; empty where the place alone implies the type */
    uint8_t size;    /* in bytes */
    bool is_relative, uses_got, is_high_half;
} RelocationInfo;

extern const RelocationInfo relocation_info[RELOCATION_TYPE_COUNT];

/* Writes, at `bytes`, which will be at the address `place`, the reference to `destination`. Returns false where that is
 * out of reach. */
bool relocation_apply(RelocationType type, char *bytes, uint64_t place, uint64_t destination);

/* Appends "name@suffix+addend", quoting the name if it needs that. */
void relocation_print(Buffer *out, String name, RelocationType type, int64_t addend);
void symbol_name_print(Buffer *out, String name);
/* Appends any bytes as a string of assembly, in quotes. */
void quoted_string_print(Buffer *out, String text);
