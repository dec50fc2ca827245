#define _DEFAULT_SOURCE /* NOLINT(bugprone-reserved-identifier): for madvise */
#include "support/arena.h"

#include "support/context.h"

#include <stdlib.h>
#include <sys/mman.h>

/* With AddressSanitizer, each allocation is followed by poisoned bytes, and released memory is poisoned. */
#ifdef LANEC_GUARDED_ARENAS
#include <sanitizer/asan_interface.h>
enum { GUARD_BYTES = 8 };
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
enum { GUARD_BYTES = 0 };
#endif

/* Page faults would otherwise be a quarter of the compile time. So a small chunk is mapped all at once, and an arena
 * that outgrows those goes on in huge pages, where the system has them. */
enum { PAGE = 4 << 10, CHUNK_STEP = 16 << 10, LARGEST_SMALL_CHUNK = 160 << 10, HUGE_PAGE = 2 << 20 };
#define LARGEST_ALLOCATION ((size_t)1 << 40)

struct ArenaChunk {
    ArenaChunk *older;
    size_t size;
    char bytes[];
};

Arena *arena_create(Context *context) {
    Arena *arena = NEW(context->arena, Arena);
    arena->context = context;
    arena->sibling = context->arena->sibling;
    context->arena->sibling = arena;
    return arena;
}

static void free_chunks(ArenaChunk *chunk) {
    while (chunk) {
        ArenaChunk *older = chunk->older;
        free(chunk);
        chunk = older;
    }
}

void arena_free_memory(Arena *arena) {
    free_chunks(arena->chunks);
    free_chunks(arena->spare);
    arena->chunks = arena->spare = NULL;
    arena->next = arena->end = NULL;
}

ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->chunks, arena->next, arena->end};
}

void arena_release(Arena *arena, ArenaMark mark) {
    while (arena->chunks != mark.chunk) {
        ArenaChunk *chunk = arena->chunks;
        arena->chunks = chunk->older;
        chunk->older = arena->spare;
        arena->spare = chunk;
        ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
    }
    arena->next = mark.next;
    arena->end = mark.end;
    ASAN_POISON_MEMORY_REGION(mark.next, (size_t)(mark.end - mark.next));
}

/* Spare chunks that are too small are freed on the way, so that they cannot pile up. */
static ArenaChunk *take_spare_chunk(Arena *arena, size_t size) {
    while (arena->spare) {
        ArenaChunk *chunk = arena->spare;
        arena->spare = chunk->older;
        if (chunk->size >= size)
            return chunk;
        free(chunk);
    }
    return NULL;
}

static ArenaChunk *create_chunk(Context *context, size_t size) {
    bool is_huge = size > LARGEST_SMALL_CHUNK;
    size_t alignment = is_huge ? HUGE_PAGE : PAGE;
    size_t total = round_up(sizeof(ArenaChunk) + size, alignment);
    ArenaChunk *chunk =
        ++context->allocation_count == context->failing_allocation ? NULL : aligned_alloc(alignment, total);
    if (!chunk)
        context_fail_out_of_memory(context);
    madvise(chunk, total, is_huge ? MADV_HUGEPAGE : MADV_POPULATE_WRITE);
    chunk->size = total - sizeof(ArenaChunk);
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
    return chunk;
}

static void add_chunk(Arena *arena, size_t least) {
    ArenaChunk *chunk = take_spare_chunk(arena, least);
    if (!chunk) {
        size_t usual = arena->chunks ? MIN(arena->chunks->size, LARGEST_SMALL_CHUNK) + CHUNK_STEP
                                     : CHUNK_STEP - sizeof(ArenaChunk);
        chunk = create_chunk(arena->context, MAX(usual, least));
    }
    chunk->older = arena->chunks;
    arena->chunks = chunk;
    arena->next = chunk->bytes;
    arena->end = chunk->bytes + chunk->size;
}

void *arena_allocate_slowly(Arena *arena, size_t size) {
    if (size > LARGEST_ALLOCATION)
        context_fail_out_of_memory(arena->context);
    size_t padded = round_up(size, 8) + GUARD_BYTES;
    if (!arena->next || padded > (size_t)(arena->end - arena->next))
        add_chunk(arena, padded);
    void *memory = arena->next;
    arena->next += padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, size);
    return memory;
}

void *arena_copy(Arena *arena, const void *bytes, size_t size) {
    void *copy = arena_allocate(arena, size);
    return size ? memcpy(copy, bytes, size) : copy;
}
