/* gcn/schedule/nodes.h: a block as the schedulers see it.
 *
 * A node is one instruction, or a run of them from a write of scc to its last read. Only nodes without side effects
 * ever move, so no graph is built: a node follows the definitions of its sources, and a load asks the alias query about
 * just the nodes that it would pass. */
#pragma once

#include "gcn/registers/budget.h"

typedef enum {
    NODE_FREE,
    NODE_LOAD,  /* may not pass what writes its memory */
    NODE_FIXED, /* does not move */
    NODE_WALL,  /* and nothing passes it */
} NodeKind;

/* Slowest last. */
typedef enum { LATENCY_NONE, LATENCY_SCALAR, LATENCY_LDS, LATENCY_MEMORY, LATENCY_COUNT } Latency;

enum { NO_NODE = UINT32_MAX };

typedef struct {
    uint32_t first, count; /* in the block's code */
    uint8_t kind;          /* NodeKind */
    uint8_t latency;       /* Latency */
    bool reads_m0, writes_m0;
    bool is_placed;
} Node;

typedef struct {
    MachineFunction *function;
    Arena *scratch;
    uint32_t *unplaced_uses; /* by temporary; all zero between blocks */

    MachineBlock *block;
    Node *nodes;
    uint32_t node_count;
    uint32_t *node_of; /* by index in the block's code */
    MachineCode placed;
} Schedule;

Schedule schedule_create(MachineFunction *function);
/* Splits the block into nodes and counts their uses. Uses scratch memory, which the caller releases. */
void schedule_begin(Schedule *schedule, MachineBlock *block);
void schedule_place(Schedule *schedule, uint32_t node);
/* Gives the block this order of its own instructions. */
void schedule_commit(MachineBlock *block, MachineInstruction *const *order);

/* The node that defines the temporary, or NO_NODE where it comes from outside the block or from a phi. */
static inline uint32_t defining_node(const Schedule *schedule, Temp temp) {
    uint32_t index = schedule->function->temps.items[temp].definition->position - schedule->block->first_position - 1;
    return index < schedule->block->code.count ? schedule->node_of[index] : NO_NODE;
}

static inline bool is_order_hint(const MachineInstruction *instruction) {
    return instruction->opcode == PSEUDO_SCHEDULE_GROUP || instruction->opcode == PSEUDO_INTERLEAVE;
}

/* Whether a node that is not fixed must stay on its side of a fixed one. */
bool nodes_conflict(const Schedule *schedule, const Node *moving, const Node *fixed);

// NOLINTBEGIN(bugprone-macro-parentheses): these declare their first argument
#define FOR_EACH_MEMBER(instruction, schedule, node)                                              \
    for (MachineInstruction **instruction##_at = (schedule)->block->code.items + (node)->first,   \
                            **instruction##_end = instruction##_at + (node)->count, *instruction; \
         instruction##_at < instruction##_end && (instruction = *instruction##_at); instruction##_at++)
// NOLINTEND(bugprone-macro-parentheses)
