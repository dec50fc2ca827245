/* emu/wave/counters.h: which memory operations of a wave may still be under way, and what they hold.
 *
 * An operation takes effect at once, but its registers stay held until a wait proves it complete on any real GPU.
 * Each operation joins a queue, and each counter counts some queues. Where a queue completes in order, a wait for at
 * most N proves all but the queue's last N complete, whatever else the counter counts. Otherwise only 0 proves
 * anything. */
#pragma once

#include "support/array.h"

typedef struct Wave Wave;
typedef struct Step Step;

typedef enum {
    QUEUE_LOAD, /* and stores before GFX10, and samples before GFX12 */
    QUEUE_SAMPLE,
    QUEUE_STORE,
    QUEUE_STORE_DATA, /* GFX6 reads a store's data late */
    QUEUE_LDS,
    QUEUE_SCALAR,   /* out of order */
    QUEUE_FLAT_LDS, /* out of order: the LDS part of a flat access before GFX10 */
    QUEUE_COUNT,
} Queue;

/* LGKM is GFX12's DS and KM together; its VM is LOAD and SAMPLE. */
typedef enum {
    COUNTER_VM = 1 << QUEUE_LOAD | 1 << QUEUE_STORE_DATA,
    COUNTER_SAMPLE = 1 << QUEUE_SAMPLE,
    COUNTER_STORE = 1 << QUEUE_STORE,
    COUNTER_EXPORT = 1 << QUEUE_STORE_DATA,
    COUNTER_DS = 1 << QUEUE_LDS | 1 << QUEUE_FLAT_LDS,
    COUNTER_KM = 1 << QUEUE_SCALAR,
    COUNTER_LGKM = COUNTER_DS | COUNTER_KM,
} Counter;

/* Registers by their numbers; bytes of LDS from HELD_LDS on. */
typedef struct {
    uint32_t first, end;
} Span;

enum { HELD_LDS = 1 << 16 };

typedef struct {
    Span span;
    Queue queue;
    bool is_sample;
    uint64_t ticket; /* its place in the queue, from 1 */
    const Step *step;
} Hold;

typedef struct {
    uint64_t issued[QUEUE_COUNT];
    ARRAY(Hold) holds;
} Counters;

/* Adds the current instruction to a queue. It holds the span, which may be empty, until it completes. */
void counters_issue(Wave *wave, Queue queue, Span span);
/* Holds one more span for the operation last added to the queue. */
void counters_hold(Wave *wave, Queue queue, Span span);
void counters_wait(Wave *wave, Counter counter, uint32_t most_left);

/* Faults where an operation of `holder` still holds a part of what `wave` is about to read or write. */
void counters_check(const Wave *wave, const Wave *holder, Span span, bool is_write);
