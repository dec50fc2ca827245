/* gcn/hardware/emit.h: encodes and lists the finished code, and counts its registers. */
#pragma once

#include "gcn/hardware/hardware.h"

/* Fills function->compiled. Returns false where a branch was out of range: it is now a far jump, so hazards must be
 * looked for again before the next try. */
MUST_USE bool gcn_emit(MachineFunction *function);
/* Raises the function's counts of registers to cover the operand. */
void gcn_count_operand(CompiledFunction *compiled, const Operand *operand);
