/* cli/kernel_argument.h: the words that give `lanec run` a kernel's arguments, such as u32:5 and inout:data.bin. */
#pragma once

#include "lanec.h"

/* Reads any file that the word names. `result_path` becomes the file that the buffer is to be written to, or NULL.
 * Returns false, having said why, on a bad word. Either way, the caller frees the argument's bytes. */
bool parse_kernel_argument(const char *word, lanec_argument *argument, const char **result_path);

/* Reads a decimal number, or a hexadecimal one after 0x, from the start of the text. Returns what follows, or NULL. */
const char *parse_whole_number(const char *text, uint64_t largest, uint64_t *value);
