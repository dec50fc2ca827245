/* asm/source/instructions.h: a statement that is an instruction. */
#pragma once

#include "asm/source/state.h"

void assemble_instruction(Assembler *assembler, String text);
/* At the end of the source. */
void finish_instructions(Assembler *assembler);
