/* gcn/hardware/expand.h: turns machine code with assigned registers into hardware instructions.
 * Pseudo-instructions and the moves on edges become real code, and the frame gets its prologue and epilogue.
 * Leaves: function->hardware, with branches not yet laid out.
 * Fails:  at inline assembly that does not assemble. */
#pragma once

#include "gcn/machine.h"

void gcn_expand(MachineFunction *function);
