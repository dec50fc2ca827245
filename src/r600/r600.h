/* r600/r600.h: the back end for R600, R700, Evergreen, Northern Islands and Cayman. */
#pragma once

#include "ir/module.h"
#include "object/r600_program.h"
#include "support/pass_log.h"

/* A literal that is the offset of a global in the code's section. */
typedef struct {
    uint32_t offset;
    const Global *global;
} R600Reference;

typedef struct {
    Buffer bytes;
    ARRAY(R600Reference) references;
    R600Resources resources;
} R600Code;

/* One function in legal form becomes a program. Works in the function's arena, which the caller may release afterwards;
 * the result is all in `results`. Failures go to the function's context. */
R600Code *r600_compile(Function *function, const Target *target, PassLog *log, Arena *results);

/* Adds a module's programs and constants to the object. `codes` is by global, and NULL for what is no compiled
 * function. */
void r600_fill_object(ObjectFile *object, const Module *module, R600Code *const *codes);
