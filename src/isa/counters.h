/* isa/counters.h: the three counts in s_waitcnt's immediate, whose places differ between generations. */
#pragma once

#include "target/target.h"

typedef struct {
    uint32_t vm, exp, lgkm;
} CounterValues;

CounterValues isa_unpack_counters(const Target *target, uint32_t immediate);
/* Each count must be within its field. */
uint32_t isa_pack_counters(const Target *target, CounterValues counts);

/* The counts that wait for nothing. */
static inline CounterValues isa_largest_counters(const Target *target) {
    return isa_unpack_counters(target, UINT16_MAX);
}
