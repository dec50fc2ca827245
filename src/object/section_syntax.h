/* object/section_syntax.h: a section's flags and type as the .section directive spells them. */
#pragma once

#include "object/object.h"

/* Adds the flag. Returns false for a letter that is none. */
bool section_flag_named(char letter, uint64_t *flags);
/* SHT_NULL for a name that is none. */
uint32_t section_type_named(String name);

/* Appends the whole line that switches to the section. */
void section_print_directive(Buffer *out, const ObjectSection *section);
