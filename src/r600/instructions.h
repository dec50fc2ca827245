/* r600/instructions.h: scheduled nodes, with their registers, as the hardware's instructions. */
#pragma once

#include "r600/machine.h"

/* The instruction in one slot of a group. Its `last` is not set. */
R600Instruction r600_alu_instruction(const Machine *machine, const Clause *clause, const Group *group, uint32_t slot);
R600Instruction r600_fetch_instruction(const Machine *machine, const Node *node);
/* For a global write or an export. */
R600Instruction r600_write_instruction(const Machine *machine, const Node *node);
