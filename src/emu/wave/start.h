/* emu/wave/start.h: a wave's first state, as the kernel descriptor asks for it. All else is garbage. */
#pragma once

#include "emu/wave/wave.h"

/* Gives the machine as many waves as its largest work-group has. Returns the state that all waves start from. */
const Wave *waves_create(Machine *machine);

/* Starts the waves of the machine's current work-group, and sets their number. */
void waves_start(Machine *machine, const Wave *model);
