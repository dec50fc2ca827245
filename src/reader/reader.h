/* reader/reader.h: LLVM IR, as text or bitcode, becomes a verified module. Bad input fails the context. */
#pragma once

#include "ir/module.h"

/* The name and the bytes must outlive the context. `triple`, where not empty, overrides the module's, and gives the
 * data layout where the module has none. */
Module *reader_read(Context *context, const char *name, String bytes, String triple);
