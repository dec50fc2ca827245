/* gcn/hardware/wait_counts.h: the instructions that wait on the memory counters, in every generation. */
#pragma once

#include "gcn/hardware/hardware.h"

/* Before GFX12, SAMPLE is LOAD (vmcnt) and SCALAR is LDS (lgkmcnt); before GFX10, STORE is LOAD too. */
typedef enum { WAIT_LOAD, WAIT_STORE, WAIT_SAMPLE, WAIT_LDS, WAIT_SCALAR, WAIT_EXPORT, WAIT_COUNTERS } WaitCounter;

enum { NO_WAIT = UINT8_MAX };

/* How many operations may stay outstanding on each counter. */
typedef struct {
    uint8_t counts[WAIT_COUNTERS];
} WaitCounts;

#define WAIT_FOR_NOTHING ((WaitCounts){{NO_WAIT, NO_WAIT, NO_WAIT, NO_WAIT, NO_WAIT, NO_WAIT}})

/* The counter that the target really uses. */
WaitCounter wait_counter_on(const Target *target, WaitCounter counter);
/* Tightens `counts` by what the instruction waits for. Returns false where it is not a wait of these counters. */
bool wait_counts_read(const Target *target, const Instruction *instruction, WaitCounts *counts);
void wait_counts_emit(MachineFunction *function, HardwareList *code, WaitCounts wait);
