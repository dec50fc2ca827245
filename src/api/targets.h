/* api/targets.h: what a module and its functions are compiled for, by the options and the functions' attributes.
 * All share one processor. Features may differ, and the options' come last, so they win. */
#pragma once

#include "api/job.h"
#include "ir/module.h"

typedef struct {
    const Job *job;
    const Module *module;
    String triple, cpu;
    const Function *leader; /* the first entry point, or else the first function, or NULL */
    Target *shared;         /* the leader's: for the module's passes, and the object */
    StringMap by_features;
} Targets;

Targets choose_targets(const Job *job, const Module *module);
/* A function that is not an entry point, and names no wave size, has the shared one. */
const Target *function_target(Targets *targets, const Function *function);
