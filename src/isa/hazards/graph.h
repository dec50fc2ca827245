/* isa/hazards/graph.h: a function's instructions and the ways between them, for searches along all paths. */
#pragma once

#include "isa/hazards/kinds.h"

typedef enum { TRANSFER_NONE, TRANSFER_CALL, TRANSFER_RETURN } Transfer;

typedef struct {
    const Instruction *instruction;
    Kinds kinds;
    uint8_t transfer; /* Transfer; a tail call is a return */
} CodeItem;

#define NO_ITEM UINT32_MAX
#define NO_SUCCESSOR UINT32_MAX

typedef struct {
    uint32_t first, end; /* among the items */
    uint32_t successors[2];
} CodeBlock;

/* It starts at the first block. A VOPD instruction is two items. */
typedef struct {
    const Target *target;
    const CodeItem *items;
    const CodeBlock *blocks;
    uint32_t item_count, block_count;
    bool is_called;
} CodeGraph;

static inline CodeItem code_item(const Target *target, const Instruction *instruction, Transfer transfer) {
    return (CodeItem){instruction, instruction_kinds(target, instruction), (uint8_t)transfer};
}

/* A forward dataflow. `visit` takes a block from its state at entry to its end; `flow` then joins the result into a
 * successor's state, and returns whether that grew. */
typedef struct {
    void (*visit)(void *data, uint32_t block);
    bool (*flow)(void *data, uint32_t successor);
    void *data;
} Dataflow;

/* Visits every block, and again until no state grows. */
void code_graph_settle(Arena *arena, const CodeGraph *graph, Dataflow dataflow);
