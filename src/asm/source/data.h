/* asm/source/data.h: the directives that choose a section and put bytes in it. */
#pragma once

#include "asm/source/state.h"

/* The present section's bytes. Fails in a section that can hold only zeros. */
Buffer *section_bytes(Assembler *assembler);

typedef enum {
    SECTION_TEXT,
    SECTION_DATA,
    SECTION_BSS,
    SECTION_RODATA,
    SECTION_NAMED,
    SECTION_PUSH,
    SECTION_POP,
    SECTION_PREVIOUS
} SectionChoice;

void directive_section(Assembler *assembler, uint32_t choice);
void directive_integers(Assembler *assembler, uint32_t size);
void directive_floats(Assembler *assembler, uint32_t size);
void directive_strings(Assembler *assembler, uint32_t is_terminated);
void directive_variable_length(Assembler *assembler, uint32_t is_signed);
void directive_space(Assembler *assembler, uint32_t is_absolute);
void directive_fill(Assembler *assembler, uint32_t unused);
/* The argument is the size of the padding's unit. */
void directive_align_bytes(Assembler *assembler, uint32_t unit);
void directive_align_power(Assembler *assembler, uint32_t unit);
void directive_include_bytes(Assembler *assembler, uint32_t unused);
