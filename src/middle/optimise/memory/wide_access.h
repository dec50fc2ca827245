/* middle/optimise/memory/wide_access.h: makes one load or store of several, and takes their values from it or puts them
 * into it, by words. */
#pragma once

#include "ir/module.h"

/* The bytes of a load that are used, or all of a store's. It is whole words, or else lies within one. */
typedef struct {
    Value *instruction;
    uint32_t start;   /* within the wide access */
    uint32_t skipped; /* unused bytes of the instruction's own, before the start */
    uint32_t size;
} AccessPart;

typedef struct {
    Value *base;
    int64_t offset;
    uint32_t size, alignment_log2;
    const AccessPart *parts; /* by their start */
    uint32_t part_count;
    Value *place; /* the first load, or the last store */
} WideAccess;

/* Removes the parts. */
void build_wide_access(Function *function, const WideAccess *access);
