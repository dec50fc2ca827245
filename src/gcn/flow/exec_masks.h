/* gcn/flow/exec_masks.h: gives the function its wave edges, and the code that keeps exec right along them.
 * Needs:  SSA form as selection leaves it.
 * Leaves: SSA form with no PSEUDO_BRANCH_DIVERGENT or PSEUDO_MASK_PHI. A scalar phi has a source for each wave
 *         predecessor, and every phi's sources are temporaries of its own bank, or NO_TEMP.
 *         A block with lane edges runs only while some lane is active.
 * Method: see gcn/flow/route.h. A guard is a block with no lane edges that sets exec, before one where lanes rejoin.
 *         PSEUDO_NARROW_EXEC leaves active the lanes for lane successor `fields.immediate`, and goes to its first wave
 *         successor or, with no lane left, to its second if it has one. Its result, if any, is the old exec. */
#pragma once

#include "gcn/machine.h"

void gcn_insert_exec_masks(MachineFunction *function);
