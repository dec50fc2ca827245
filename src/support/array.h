/* support/array.h: growing arrays in an arena. A zeroed array is empty. Growing moves the items.
 * The macros evaluate `array` more than once. */
#pragma once

#include "support/arena.h"

#define ARRAY(Type)               \
    struct {                      \
        Type *items; /* NOLINT */ \
        uint32_t count, capacity; \
    }

typedef ARRAY(uint32_t) IndexArray;

/* Returns storage for at least `wanted` items, holding the first `count` of the old ones. */
void *array_grow(Arena *arena, const void *items, uint32_t count, uint32_t *capacity, uint64_t wanted,
                 size_t item_size);

/* Makes room for `wanted` items in all. */
#define ARRAY_RESERVE(arena, array, wanted)                                                                  \
    ((uint64_t)(wanted) > (array).capacity                                                                   \
         ? (void)((array).items = array_grow(arena, (array).items, (array).count, &(array).capacity, wanted, \
                                             sizeof *(array).items))                                         \
         : (void)0)

/* The item must not be an expression that itself pushes to this array. */
#define ARRAY_PUSH(arena, array, ...)                             \
    do {                                                          \
        ARRAY_RESERVE(arena, array, (uint64_t)(array).count + 1); \
        (array).items[(array).count] = (__VA_ARGS__);             \
        (array).count++;                                          \
    } while (0)

#define ARRAY_POP(array) ((array).items[--(array).count])
#define ARRAY_LAST(array) ((array).items[(array).count - 1])
