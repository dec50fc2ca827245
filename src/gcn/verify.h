/* gcn/verify.h: checks of machine code, for tests and -verify-machineinstrs. A finding fails the context. */
#pragma once

#include "gcn/machine.h"

/* Blocks are well formed, each temporary has one definition, and scc is written before it is read. Once there are wave
 * edges, also that every use is reached by its definition along the edges of its bank. */
void gcn_verify_ssa(MachineFunction *function, const char *after);

/* Follows the values through the registers, moves and edges, and checks that every source finds its own. */
void gcn_verify_assignment(MachineFunction *function);
