/* fuzz/targets.h: each function gives any bytes to one of lanec's parsers, and to what consumes its result.
 *
 * Refusing the bytes is fine. Each returns false, after printing why, on an internal error, on running out of memory
 * and on an answer that contradicts another. The sanitizers find the rest. */
#pragma once

#include "support/text.h"

typedef bool FuzzTarget(String bytes);

FuzzTarget fuzz_ir_text, fuzz_bitcode, fuzz_elf;
/* The first line of these inputs is a comment that names the processor and its features: ";gfx1100 +wavefrontsize64".
 */
FuzzTarget fuzz_assembly, fuzz_decoder, fuzz_compiler;
