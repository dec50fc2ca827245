/* asm/listing/kernels.h: the target, kernel descriptors and notes as AMD's directives. */
#pragma once

#include "object/kernel.h"

void print_target(Buffer *out, const Target *target, const Document *metadata, uint32_t wave_size);
void print_descriptor(Buffer *out, const ObjectKernel *kernel);
void print_code_header(Buffer *out, const char *bytes);
void print_notes(Buffer *out, const ObjectFile *object, const Document *metadata);
