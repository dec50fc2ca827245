/* emu/wave/control.h: instructions that act on the wave itself: branches, waits, barriers, hardware registers, clocks
 * and register indexing. */
#pragma once

#include "emu/wave/step.h"

void control_prepare(Preparation *preparation);

/* Executes a vector ALU instruction between s_set_gpr_idx_on and s_set_gpr_idx_off. */
void execute_with_index_mode(Wave *wave, const Step *step);

/* Lets waiting waves go on, if every wave that has not ended has signalled the barrier. */
void barrier_try_to_complete(Machine *machine);
