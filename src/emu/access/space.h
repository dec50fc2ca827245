/* emu/access/space.h: checked bytes of global memory, LDS and scratch. */
#pragma once

#include "emu/wave/wave.h"

/* Scratch lies in the global space, with each wave's lanes interleaved. */
typedef enum { SPACE_GLOBAL, SPACE_LDS } Space;

/* Small enough to be passed in registers. */
typedef struct {
    uint64_t address;
    uint8_t space; /* Space */
    uint8_t cut;   /* so many bytes at the end failed a range check: they read as zero, and are not written */
    /* For interleaved data, else 0: after `run` bytes, skip `gap`, and again after every `element_size`. */
    uint16_t run, gap, element_size;
} Location;

/* A lane's byte in records that are interleaved so many at a time, in elements of so many bytes. */
Location interleaved_location(uint64_t base, uint32_t lane, uint32_t lanes, uint32_t element_size, uint64_t offset);
/* A lane's byte of private memory, by the wave's flat_scratch. */
Location private_location(const Wave *wave, uint32_t lane, uint64_t offset);

void space_read(Wave *wave, Location location, void *bytes, uint32_t size);
void space_write(Wave *wave, Location location, const void *bytes, uint32_t size);
/* The bytes that an atomic operation updates in place. They must be aligned to their size. */
uint8_t *space_modify(Wave *wave, Location location, uint32_t size);
