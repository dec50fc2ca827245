/* asm/source/kernels.h: AMD's directives for the target, kernel descriptors and metadata. */
#pragma once

#include "asm/source/state.h"

DeclaredTarget parse_target_id(Arena *arena, String id);

void directive_target(Assembler *assembler, uint32_t adds_note);
void directive_code_object_version(Assembler *assembler, uint32_t unused);
void directive_metadata(Assembler *assembler, uint32_t is_pal);
void directive_code_header(Assembler *assembler, uint32_t unused);

/* The values of .amdhsa_kernel may depend on later symbols, so a fix-up writes the descriptor. */
void directive_descriptor(Assembler *assembler, uint32_t unused);
void finish_descriptor(Assembler *assembler, const Fixup *fixup);
