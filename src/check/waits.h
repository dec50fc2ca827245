/* check/waits.h: finds each use of a register that, on some path, a memory operation may still hold.
 * Method: a forward dataflow over the operations in flight, each with the fewest later ones that any path issues.
 * By the calling convention, a function starts with loads in flight to any register, and returns with none. */
#pragma once

#include "check/routine.h"

void check_waits(Checker *checker, const RoutineCode *code);
