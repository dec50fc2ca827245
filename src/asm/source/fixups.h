/* asm/source/fixups.h: the end of assembly: variables become symbols, and what waited gets a value or a relocation. */
#pragma once

#include "asm/source/state.h"

void resolve_fixups(Assembler *assembler);

/* Fails unless the value, signed or not, fits in so many bytes. */
void require_fit(Assembler *assembler, SourceLocation at, int64_t value, uint32_t size);
