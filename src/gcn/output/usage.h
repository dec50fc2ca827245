/* gcn/output/usage.h: the registers and stack that a function needs together with all that it may call. */
#pragma once

#include "gcn/output/output.h"

typedef struct {
    uint32_t sgprs, vgprs, agprs;
    bool uses_vcc, uses_flat_scratch;
    uint64_t stack_bytes;
    bool has_dynamic_stack; /* recursion, an unknown callee or a dynamic alloca may need more */
    bool calls_foreign;     /* it may reach a function of another object */
} Usage;

/* One for each function. Fails on a call between functions of different wave sizes. */
Usage *total_usage(const Module *module, const OutputFunction *functions, uint32_t count);
