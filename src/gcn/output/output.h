/* gcn/output/output.h: compiled functions and their module become an object, with what each ABI's loader reads. */
#pragma once

#include "gcn/gcn.h"
#include "object/object.h"

typedef struct {
    const CompiledFunction *compiled;
    const Target *target;
    ObjectSymbol *symbol; /* set here */
} OutputFunction;

/* Adds the functions, in their order, and the module's variables, aliases, descriptors, metadata and line table. */
void gcn_output(ObjectFile *object, const Module *module, OutputFunction *functions, uint32_t count);
