/* asm/r600/statement.h: the statements that R600 assembly has of its own: an instruction, a pair of literals, and the
 * heading of a clause. */
#pragma once

#include "asm/source/state.h"

/* Whether the statement is a pair of literals, which would otherwise look like a label or like nothing at all. */
bool r600_are_literals(String text);
void r600_assemble_statement(Assembler *assembler, String text);
