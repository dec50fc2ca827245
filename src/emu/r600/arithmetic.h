/* emu/r600/arithmetic.h: what the ALU computes for one lane.
 * Floating-point instructions flush denormal inputs and results to zero. Transcendental results are rounded correctly,
 * where the hardware's may be an ulp or so away. */
#pragma once

#include "isa/r600/instruction.h"

/* For an instruction whose result depends on its sources alone. A predicate instruction gives whether it holds. */
uint32_t r600_evaluate(R600Family family, R600Opcode opcode, uint32_t a, uint32_t b, uint32_t c);
uint32_t r600_modify_output(const R600Instruction *instruction, uint32_t result);
/* The word that an LDS or global atomic leaves in memory. Exchanges compare with, and MSKOR masks by, `other`. */
uint32_t r600_evaluate_atomic(R600Opcode opcode, uint32_t old, uint32_t data, uint32_t other);
