/* gcn/hardware/branches.h: tidies the control flow that expansion leaves, and makes its branches instructions.
 * Needs:  blocks whose code has no branches yet.
 * Leaves: branches at the ends of blocks, predecessors, and no block that cannot be reached. */
#pragma once

#include "gcn/hardware/hardware.h"

void gcn_lay_out_branches(MachineFunction *function);

/* Sends the branch at `index` in the block through a jump that reaches any distance. That is a new block, which is
 * added to `placed` and must come straight after this one. */
void gcn_lengthen_branch(MachineFunction *function, HardwareBlock *block, uint32_t index, HardwareBlocks *placed);
/* Sets indices and predecessors. */
void gcn_number_hardware_blocks(MachineFunction *function);
