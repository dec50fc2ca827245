/* gcn/schedule/schedule.h: the passes that reorder instructions within blocks.
 * All need and keep SSA form, liveness and a budget. */
#pragma once

#include "gcn/machine.h"

/* Gives a block with scheduling hints the order that they ask for, which the others then leave alone. */
void gcn_follow_order_hints(MachineFunction *function);

/* Where a block's demand costs occupancy or would spill, tries the order in which whatever takes a register waits until
 * it is needed and whatever frees one runs at once. Keeps the better order, and chooses the budget's goal again. */
void gcn_lower_pressure(MachineFunction *function);

/* Before each wait for a load, starts the later loads that could already run, with what computes their addresses, as
 * far as the budget's goal has registers for them. So loads go out in batches, and one wait serves many. */
void gcn_hoist_loads(MachineFunction *function);

/* From CDNA3 on, a comparison's result cannot be read at once. Moves later arithmetic up into such gaps, which would
 * otherwise be padded, as far as the budget's goal has registers for it. */
void gcn_fill_gaps(MachineFunction *function);
