/* check/registers.h: holds the registers that a kernel and its callees name against what its descriptor declares. */
#pragma once

#include "check/routine.h"

RegisterUsage measure_registers(const RoutineCode *code);
/* Every routine must have been measured. */
void check_registers(Checker *checker, uint32_t kernel_index);
