/* gcn/flow/whole_wave.h: whole-wave mode, in which inactive lanes compute too.
 * Needs:  SSA form as selection leaves it.
 * Leaves: no PSEUDO_WHOLE_WAVE or PSEUDO_SET_INACTIVE. What the first depends on, back to the second, is marked
 *         MACHINE_WHOLE_WAVE and has its vector results in function->whole_wave_vgprs. Those are never allocated, since
 *         the inactive lanes of any other register may hold values of the other side of a branch.
 * Fails:  where such a value comes through a phi or an accumulation register. */
#pragma once

#include "gcn/machine.h"

void gcn_lower_whole_wave(MachineFunction *function);
