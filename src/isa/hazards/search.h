/* isa/hazards/search.h: finds the table's sequences in a function, along all paths, and the padding that parts them.
 * Method: a forward dataflow over the sequences that have begun and are not yet safe. Rows for which the function lacks
 * some kind of instruction are left out beforehand. The search goes on as if each padding were in place. */
#pragma once

#include "isa/hazards/table.h"

typedef enum { TRANSFER_NONE, TRANSFER_CALL, TRANSFER_RETURN } Transfer;

typedef struct {
    const Instruction *instruction;
    Kinds kinds;      /* the search fills this in */
    uint8_t transfer; /* Transfer; a tail call is a return */
} CodeItem;

#define NO_SUCCESSOR UINT32_MAX

typedef struct {
    uint32_t first, end; /* among the items */
    uint32_t successors[2];
} CodeBlock;

/* It starts at the first block. A VOPD instruction is two items. */
typedef struct {
    const Target *target;
    CodeItem *items;
    const CodeBlock *blocks;
    uint32_t item_count, block_count;
    bool is_called;
} CodeGraph;

#define NO_ITEM UINT32_MAX

typedef struct {
    const Hazard *hazard;
    uint32_t item;        /* the sequence's last instruction, or the call or return that divides it */
    uint32_t earlier;     /* that of the step before; NO_ITEM where it is in other code */
    uint32_t wait_states; /* how many are missing, for REMEDY_NOP */
    /* What to insert before the item, after the padding of earlier findings. NULL where that serves this one too. */
    const Instruction *padding;
} HazardFinding;

typedef ARRAY(HazardFinding) HazardFindings;

/* To pad is also to guard calls and returns in ways that other compilers need not. To report is slower, and gives the
 * exact `earlier`. */
typedef enum { SEARCH_TO_PAD, SEARCH_TO_REPORT } SearchPurpose;

/* The findings are in the order of the blocks. They, and the working sets, are in the arena. */
HazardFindings hazards_search(Arena *arena, const CodeGraph *graph, SearchPurpose purpose);
