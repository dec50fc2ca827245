/* gcn/hardware/preload.h: the header of a kernel whose first arguments come in registers.
 * Firmware that preloads them starts the kernel 256 bytes in. Older firmware starts at the header, which loads them.
 * Needs: code that is otherwise finished, since the header's size must be exact. */
#pragma once

#include "gcn/machine.h"

void gcn_add_preload_header(MachineFunction *function);
