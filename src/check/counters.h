/* check/counters.h: which queues a memory instruction joins, and what a wait proves about them.
 * This is written apart from the compiler's own placing of waits, so that one mistake cannot be in both. */
#pragma once

#include "isa/hazards/graph.h"

/* Before GFX12, SAMPLE and RAY are LOAD (vmcnt), and SCALAR is LDS (lgkmcnt). Stores hold no register, so the counter
 * that has only stores is left out. */
typedef enum { TALLY_LOAD, TALLY_SAMPLE, TALLY_RAY, TALLY_LDS, TALLY_SCALAR, TALLY_EXPORT, TALLY_COUNT } Tally;

/* Where a stream is in order, a wait for at most N proves that all but its last N are done, whatever else the counter
 * counts. Otherwise only 0 proves anything. */
typedef enum {
    STREAM_LOAD,
    STREAM_SAMPLE,
    STREAM_RAY,
    STREAM_LDS,
    STREAM_GDS,
    STREAM_LDS_DIRECT,
    STREAM_LATE_READ, /* holds its sources, which may be read but not written */
    FIRST_UNORDERED_STREAM,
    STREAM_ANY_LOAD = FIRST_UNORDERED_STREAM,
    STREAM_ANY_SAMPLE,
    STREAM_ANY_LDS,
    STREAM_SCALAR,
    STREAM_COUNT,
} Stream;

enum { NOT_WAITING = UINT8_MAX };

typedef struct {
    uint8_t most_left[TALLY_COUNT];
} TallyLimits;

/* From GFX10, loads of different paths pass the counter in order, but may write their registers out of order. */
typedef enum { PATH_PLAIN, PATH_SAMPLER, PATH_RAY } LoadPath;

LoadPath load_path(const Target *target, const Instruction *instruction);

/* A bit for each Stream that the instruction joins. */
uint32_t streams_of(const Target *target, const CodeItem *item);
Tally tally_of(const Target *target, Stream stream);
/* The most that the counter holds; the wave stalls rather than let it overflow. */
uint32_t tally_capacity(const Target *target, Tally tally);

/* Returns false where the instruction waits for no counter. */
bool limits_of(const Target *target, const Instruction *instruction, TallyLimits *limits);
/* The instruction that waits until at most so many are left. */
Instruction wait_for(const Target *target, Tally tally, uint32_t most_left);
