/* middle/optimise/combine/numbering.h: finds an earlier instruction that gives the same result.
 * Blocks must be entered after their dominators, and each instruction offered in its turn. */
#pragma once

#include "ir/module.h"

/* What an instruction may depend on besides its operands. */
typedef enum { STATE_GLOBAL, STATE_LOCAL, STATE_PRIVATE, STATE_LANES, STATE_COUNT } State;

/* Each is a number that changes whenever that state may. */
typedef struct {
    uint32_t of[STATE_COUNT];
} Versions;

typedef struct {
    Arena *arena;
    struct Numbered *table;
    uint32_t count, capacity;
    const Block *block;
    Versions *versions; /* by block id: at its end, or at the point reached */
    uint32_t latest_version;
    bool keeps_loops_closed; /* so no value serves outside its loop */
} Numbering;

Numbering numbering_create(const Function *function, bool keeps_loops_closed);
void numbering_enter(Numbering *numbering, const Block *block);
/* An equal value that dominates the instruction, with only the flags that both have; or else the instruction.
 * A load may equal what was stored. */
Value *numbering_offer(Numbering *numbering, Value *instruction);
