/* support/bits.h: dense bit sets, as plain arrays of words. */
#pragma once

#include "support/arena.h"

#define BIT_WORDS(count) (((size_t)(count) + 63) / 64)

static inline uint64_t *bits_create(Arena *arena, size_t count) {
    return NEW_ARRAY(arena, uint64_t, BIT_WORDS(count));
}

static inline bool bits_test(const uint64_t *bits, size_t index) {
    return bits[index / 64] >> (index % 64) & 1;
}

static inline void bits_set(uint64_t *bits, size_t index) {
    bits[index / 64] |= UINT64_C(1) << (index % 64);
}

static inline void bits_clear(uint64_t *bits, size_t index) {
    bits[index / 64] &= ~(UINT64_C(1) << (index % 64));
}
