/* emu/access/atomic.h: what each atomic operation makes of the value in memory, for every kind of memory. */
#pragma once

#include "emu/mnemonic.h"

typedef struct {
    uint8_t operation;
    bool is_packed;
    bool compares_first; /* the first operand is the one to compare with, and the second the new value */
    Number type;         /* of one half, where it is packed */
} Atomic;

/* Reads the verb, less the word "atomic". Returns false where it names no atomic operation. */
bool atomic_parse(Mnemonic *name, Atomic *atomic);

static inline uint32_t atomic_bits(const Atomic *atomic) {
    return (uint32_t)atomic->type.bits << atomic->is_packed;
}

/* The new value. `flushes` is whether a floating-point sum flushes denormals. */
uint64_t atomic_apply(const Atomic *atomic, uint64_t old, uint64_t first, uint64_t second, bool flushes);
