/* middle/lower/intrinsics.h: lowering of intrinsics and inline assembly. */
#pragma once

#include "middle/lower/emit.h"

Lowerer lower_intrinsic;
/* For what selection takes as it is: puts each operand and result in a register type. */
Lowerer lower_to_register_types;
