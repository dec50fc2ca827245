/* gcn/output/kernel_metadata.h: what an amdhsa runtime is told of a module's kernels and their arguments. */
#pragma once

#include "gcn/output/entry.h"

Document *arguments_metadata(Arena *arena, const OutputFunction *kernel);
Document *kernel_metadata(Arena *arena, const EntryPoint *kernel, const OutputFunction *output);
/* `kernels` is an array of the above. */
Document *module_metadata(Arena *arena, const Module *module, const Target *target, Document *kernels);
