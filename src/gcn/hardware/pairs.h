/* gcn/hardware/pairs.h: joins independent vector instructions into VOPD pairs, where the target has them.
 * Needs:  no waits or hazard padding yet, since it moves instructions.
 * Method: each instruction looks back over a few unpaired ones. It moves up to its partner, or the partner down to it,
 *         whichever the registers in between allow; the encoder knows the rules of banks and operands. */
#pragma once

#include "gcn/hardware/hardware.h"

void gcn_form_pairs(MachineFunction *function);
