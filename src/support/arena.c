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
enum { GROWTH_DIVISOR = 16 };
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

void arena_clear(Arena *arena) {
    arena_release(arena, (ArenaMark){0});
}

void arena_move_spare_memory(Context *from, Context *to) {
    ArenaChunk **last = &from->spare_chunks;
    while (*last)
        last = &(*last)->older;
    *last = to->spare_chunks;
    to->spare_chunks = from->spare_chunks;
    from->spare_chunks = NULL;
}

void arena_free_spare_memory(Context *context) {
    while (context->spare_chunks) {
        ArenaChunk *chunk = context->spare_chunks;
        context->spare_chunks = chunk->older;
        free(chunk);
    }
}

ArenaMark arena_mark(const Arena *arena) {
    return (ArenaMark){arena->chunks, arena->next, arena->end};
}

void arena_release(Arena *arena, ArenaMark mark) {
    Context *context = arena->context;
    ArenaChunk *chunk = arena->chunks;
    arena->chunks = mark.chunk;
    arena->next = mark.next;
    arena->end = mark.end;
    while (chunk != mark.chunk) {
        ArenaChunk *older = chunk->older;
        chunk->older = context->spare_chunks;
        context->spare_chunks = chunk;
        ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
        chunk = older;
    }
    ASAN_POISON_MEMORY_REGION(mark.next, (size_t)(mark.end - mark.next));
}

static ArenaChunk *take_spare_chunk(Context *context, size_t size) {
    for (ArenaChunk **link = &context->spare_chunks; *link; link = &(*link)->older) {
        ArenaChunk *chunk = *link;
        if (chunk->size >= size) {
            *link = chunk->older;
            return chunk;
        }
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
    context->chunk_bytes += total;
    ASAN_POISON_MEMORY_REGION(chunk->bytes, chunk->size);
    return chunk;
}

/* Chunks grow with the context's memory, so there are few of them to search. */
static size_t next_chunk_size(const Arena *arena) {
    size_t last = arena->chunks ? MIN(sizeof(ArenaChunk) + arena->chunks->size, LARGEST_SMALL_CHUNK) : 0;
    return MAX(last + CHUNK_STEP, arena->context->chunk_bytes / GROWTH_DIVISOR) - sizeof(ArenaChunk);
}

static void add_chunk(Arena *arena, size_t least) {
    ArenaChunk *chunk = take_spare_chunk(arena->context, least);
    if (!chunk)
        chunk = create_chunk(arena->context, MAX(next_chunk_size(arena), least));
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
