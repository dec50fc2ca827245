/* middle/flow/edges.h: changes to edges, made from the side of their target so that none searches its predecessors. */
#pragma once

#include "ir/build.h"

/* Builds at the end of a block that has no terminator yet, with the locations of `like`. */
Builder builder_at_end(Function *function, Block *block, const Value *like);
/* Ends the block with a terminator that has no operands, in place of any that it had. Its edges are left as they are.
 */
void replace_terminator(Function *function, Block *block, Operation operation);

/* Replaces one of `from`'s successors. The predecessors of both targets are left as they are. */
void replace_successor(Block *from, const Block *old, Block *replacement);
/* Adds a predecessor whose phi operands repeat those of the one at `index`. Its successors are left as they are. */
void repeat_predecessor(Function *function, Block *block, uint32_t index, Block *predecessor);
/* Searches. The edge must exist. */
uint32_t predecessor_index(const Block *block, const Block *predecessor);
/* Makes a branch a jump to the successor at `kept`. */
void keep_one_successor(Function *function, Block *block, uint32_t kept);

typedef enum { EDGES_ENTERING, EDGES_GOING_BACK } EdgeKind;

/* Sends the edges of one kind, as the dominators tell it, through a new block. */
Block *funnel_edges(Function *function, Block *block, EdgeKind kind);
