/* asm/listing/labels.h: gives an object the names that its listing needs. */
#pragma once

#include "object/object.h"

/* Afterwards every relocation has a symbol with a name of its own, and each section's are in order. In a code object,
 * the distances that the linker worked out between sections are relocations again. */
void label_relocation_targets(ObjectFile *object);
