/* emu/r600/run.h: runs a compute kernel of Evergreen, Northern Islands or Cayman, from its binary.
 * An illegal group or clause, a register or stack entry beyond those declared, and an access outside a buffer all fail
 * the context, with the instruction and its address. */
#pragma once

#include "emu/launch.h"
#include "object/object.h"

/* Returns how many instructions the waves executed. */
uint64_t r600_emulate(Context *context, const ObjectFile *object, const Launch *launch);
