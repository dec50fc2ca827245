/* asm/source/kernels.h: AMD's directives for the target, kernel descriptors and metadata. */
#pragma once

#include "asm/source/state.h"

DeclaredTarget parse_target_id(Arena *arena, String id);

void directive_target(Assembler *assembler, uint32_t adds_note);
void directive_code_object_version(Assembler *assembler, uint32_t unused);
void directive_metadata(Assembler *assembler, uint32_t is_pal);

/* The values in these blocks may depend on later symbols, so fix-ups write them. */
void directive_code_header(Assembler *assembler, uint32_t unused);
void finish_header_field(Assembler *assembler, const Fixup *fixup);
void directive_descriptor(Assembler *assembler, uint32_t unused);
void finish_descriptor(Assembler *assembler, const Fixup *fixup);
