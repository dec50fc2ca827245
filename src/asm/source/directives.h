/* asm/source/directives.h: the table of directives. */
#pragma once

#include "asm/source/kernels.h"
#include "asm/source/symbols.h"

/* `whole` is the statement from the directive's name on. */
void perform_directive(Assembler *assembler, String name, String whole);
