/* isa/syntax/buffer_format.h: the `format` of a typed buffer access.
 * Before GFX10 it is a data format and a number format side by side. Since, it numbers the pairs that make sense. */
#pragma once

#include "isa/syntax/names.h"

enum { DEFAULT_BUFFER_FORMAT = 1, DATA_FORMAT_BITS = 4, NUMBER_FORMAT_BITS = 3 };

void print_buffer_format(Buffer *out, const Target *target, uint32_t format);
uint32_t scan_buffer_format(Scanner *scanner);
