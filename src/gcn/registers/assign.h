/* gcn/registers/assign.h: gives every temporary a register.
 * Needs:  SSA form, liveness, and demand within the budget's limit.
 * Leaves: each operand with its register. A temporary may move, by a PSEUDO_PARALLEL_COPY or on an edge; phis are done
 *         by the moves on edges, and stay only for the verifier.
 * Method: one walk in block order, where a definition precedes its uses. Every temporary is one word, so any run of
 *         registers can be cleared for a tuple, and assignment cannot fail. Wishes come from gcn/registers/affinity.h.
 */
#pragma once

#include "gcn/machine.h"

typedef struct {
    uint16_t to, from;
} Move;

typedef ARRAY(Move) Moves;

typedef struct {
    Moves moves; /* all at once */
    /* They destroy nothing that the terminator or the other edge needs, so they may be made before the branch. */
    bool is_harmless;
} EdgeMoves;

typedef struct {
    EdgeMoves lane[2], wave[2]; /* by successor: of vector registers, and of scalar ones */
} BlockMoves;

typedef struct Assignment {
    BlockMoves *blocks;
    uint64_t used[BIT_WORDS(REGISTER_COUNT)];
} Assignment;

void gcn_assign_registers(MachineFunction *function);
