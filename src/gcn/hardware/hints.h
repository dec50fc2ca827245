/* gcn/hardware/hints.h: instructions that only tell the hardware how to issue the others. Code is right without them.
 * Needs: waits and hazard padding in place, since neither may come inside a clause. */
#pragma once

#include "gcn/hardware/hardware.h"

/* Puts s_clause before each run of like loads, so that no other wave's come between them. */
void gcn_mark_clauses(MachineFunction *function);
/* Puts s_delay_alu before an instruction whose source is not ready, so that other waves issue instead of the ALU
 * stalling (RDNA3 ISA 5.7). */
void gcn_mark_delays(MachineFunction *function);
