/* isa/r600/encoding.h: the bit patterns of the rows, for the table generator's checks. */
#pragma once

#include "isa/r600/instruction.h"

typedef struct {
    uint64_t words[2];
} R600Bits;

/* An encoding is a row's where it equals `fixed` outside `fields`. */
typedef struct {
    R600Bits fixed, fields;
} R600Pattern;

R600Pattern r600_pattern(R600Family family, R600Opcode opcode);
