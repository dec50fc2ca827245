/* emu/memory.h: the GPU's global address space: separate regions, with wide gaps between them, that check each access.
 * A region can be read up to the next multiple of 64 bytes, since compilers widen aligned loads. */
#pragma once

#include "support/context.h"

typedef enum { MEMORY_READ, MEMORY_WRITE } MemoryAccess;

typedef struct {
    uint64_t address;
    uint64_t size;
    uint8_t *bytes;
    uint64_t first_writable;
    const char *name;
} Region;

/* Start from {.context = ..., .has_short_pointers = ...}. */
typedef struct {
    Context *context;
    bool has_short_pointers; /* every address fits in 32 bits */
    ARRAY(Region) regions; /* in order of address */
    uint32_t latest;   /* the region that the last search found */
} Memory;

/* Returns the address, a multiple of 256. The bytes are used in place. A long pointer's low word overflows 256 bytes
 * into the region, so that code that drops the carry fails. */
uint64_t memory_map(Memory *memory, const char *name, void *bytes, size_t size, MemoryAccess access);
/* The same for a region that must start on a boundary of 4 GiB, or of 1 MiB with short pointers. */
uint64_t memory_map_aligned(Memory *memory, const char *name, void *bytes, size_t size, MemoryAccess access);

/* What memory_map_aligned would return. */
uint64_t memory_next_address(const Memory *memory);
/* Makes the first `size` bytes of the region mapped last read-only. */
void memory_protect(Memory *memory, uint64_t size);

/* The host's bytes, or NULL unless one region holds them all and allows the access. */
uint8_t *memory_find(Memory *memory, uint64_t address, size_t size, MemoryAccess access);
/* Like memory_find and a copy, but takes the bytes that pad a region too, which read as garbage. */
MUST_USE bool memory_read(Memory *memory, uint64_t address, void *bytes, size_t size);
/* Says why an access was refused: "write of 4 bytes at byte 256 of argument 1, which has 256 bytes". */
String memory_explain(Memory *memory, uint64_t address, size_t size, MemoryAccess access);

/* What registers, LDS and scratch start as: the same on every run, and unlike any useful number or address. */
static inline uint32_t garbage_word(uint32_t seed) {
    return 0xdea00000u | (seed + 1) * 0x9e3779b9u >> 12;
}
