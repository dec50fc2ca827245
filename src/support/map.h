/* support/map.h: hash maps in an arena, from numbers or strings to pointers. A zeroed map is empty.
 * A missing key gives NULL. There is no iteration, so that no output can depend on a hash. */
#pragma once

#include "support/text.h"

static inline uint64_t hash_mix(uint64_t hash, uint64_t value) {
    uint64_t mixed = (hash ^ value) * UINT64_C(0x9e3779b97f4a7c15);
    return mixed ^ (mixed >> 32);
}

uint64_t hash_string(String string);

typedef struct {
    struct NumberEntry *entries;
    uint32_t count, capacity;
} NumberMap;

typedef struct {
    struct StringEntry *entries;
    uint32_t count, capacity;
} StringMap;

/* The key may be any number but UINT64_MAX. */
void *number_map_get(const NumberMap *map, uint64_t key);
/* The key's value, added as NULL if it is new. The pointer holds until the next addition. */
void **number_map_slot(Arena *arena, NumberMap *map, uint64_t key);

void *string_map_get(const StringMap *map, String key);
/* As number_map_slot. The key's bytes are not copied. */
void **string_map_slot(Arena *arena, StringMap *map, String key);
