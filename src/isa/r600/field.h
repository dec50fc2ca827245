/* isa/r600/field.h: the members of an instruction by number, for the tables of layouts and of syntax. */
#pragma once

#include "isa/r600/instruction.h"

#define R600_FIELD(member) offsetof(R600Instruction, member)

static inline uint32_t r600_field(const R600Instruction *instruction, size_t field) {
    uint32_t value;
    memcpy(&value, (const char *)instruction + field, sizeof value);
    return value;
}

static inline void r600_set_field(R600Instruction *instruction, size_t field, uint32_t value) {
    memcpy((char *)instruction + field, &value, sizeof value);
}
