/* r600/passes.h: the passes of the R600 back end, in the order in which they run. */
#pragma once

#include "r600/machine.h"
#include "r600/r600.h"

/* Makes the steps from a function in legal form. Fails, naming it, on what the GPU cannot do. */
void r600_select(Machine *machine);

/* Removes the nodes and results that nothing needs, and counts each temp's uses. */
void r600_remove_dead_code(Machine *machine);

/* Makes a loop's copies before its last exit test where it can, and has instructions write variables directly. */
void r600_simplify_copies(Machine *machine);

/* Marks the global writes that a later read or barrier must wait for. */
void r600_order_writes(Machine *machine);

/* Leaves every operand of a fetch or a write in a temp, pinned to its channel and tied to the others of its register.
 */
void r600_constrain(Machine *machine);

/* Fills each step's clauses, and gives every temp a channel. Where a channel has more than `pressure_limit` live temps,
 * keeps near the order of the source. May be run again. */
void r600_schedule(Machine *machine, uint32_t pressure_limit);

/* Gives each temp a register, by linear scan. Returns NULL, or the node for whose result there is none. */
const Node *r600_assign_registers(Machine *machine);

/* Also sets the size of the stack, and fails where the GPU has less. */
R600Code r600_emit(Machine *machine, Arena *results);
