/* gcn/registers/spill.h: brings register demand within the budget's limit, so that assignment cannot fail.
 * Needs:  SSA form with exec masks, liveness and a budget.
 * Leaves: the same, with PSEUDO_SPILL and PSEUDO_RELOAD, and the number of each bank's slots in the budget.
 * Method: evict the value whose next use is farthest away (after Braun and Hack, 2009). A value is stored once, in the
 *         block that defines it, so under that block's exec; a constant is made again instead. At a join, only what all
 *         predecessors hold under one name stays in a register, and what a loop holds at its header it holds
 *         throughout. So no edge ever needs code, and no new phi is made. */
#pragma once

#include "gcn/machine.h"

void gcn_spill(MachineFunction *function);
