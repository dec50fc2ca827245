/* gcn/hardware/shifts.h: keeps the amount of a 64-bit shift out of the last VGPR of a wave, where gfx90a misreads it.
 * Method: the amount's pair of registers changes places with another pair, for that one instruction.
 * Needs:  no waits or hazard padding yet. */
#pragma once

#include "gcn/machine.h"

void gcn_guard_shift_amounts(MachineFunction *function);
