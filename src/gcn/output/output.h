/* gcn/output/output.h: compiled functions and their module become an object, with what each ABI's loader reads. */
#pragma once

#include "gcn/gcn.h"
#include "object/object.h"

typedef struct {
    const CompiledFunction *compiled;
    const Target *target;
    ObjectSymbol *symbol; /* set here, as is the next */
    String packed_arguments;
} OutputFunction;

/* Does what needs no other function, so it can go on any thread. It must come before the next. */
void gcn_prepare_output(Context *context, OutputFunction *function);

/* Adds the functions, in their order, and the module's variables, aliases, descriptors, metadata and line table. */
void gcn_output(ObjectFile *object, const Module *module, OutputFunction *functions, uint32_t count);
