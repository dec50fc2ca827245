/* gcn/output/kernel_metadata.h: what an amdhsa runtime is told of a module's kernels and their arguments. */
#pragma once

#include "gcn/output/entry.h"

Document *kernel_metadata(Arena *arena, const EntryPoint *kernel, String symbol_name);
/* `kernels` is an array of the above. */
Document *module_metadata(Arena *arena, const Module *module, const Target *target, Document *kernels);
