/* middle/lower/accesses.h: loads, stores and short copies become accesses that the hardware has. */
#pragma once

#include "middle/lower/emit.h"

/* Copies and fills of up to so many native accesses are written out; lower_to_loops takes the others. */
enum { MOST_UNROLLED_ACCESSES = 32, MOST_ACCESS_BYTES = 16 };

Lowerer lower_load, lower_store;
/* OP_ATOMIC and OP_CMPXCHG that the target has. */
Lowerer lower_atomic;

bool is_memory_intrinsic(const Value *value);
bool is_memory_fill(const Value *call);
/* The most bytes, up to `limit`, that a copy or fill can move with one access at this offset. */
uint32_t memory_intrinsic_step(const Emitter *out, const Value *call, uint64_t offset, uint64_t limit);
/* memcpy, memmove and memset of a constant length. */
Lowerer lower_short_memory_intrinsic;
