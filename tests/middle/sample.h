/* middle/sample.h: a module read from text, for tests to run passes on and look into. */
#pragma once

#include "ir/build.h"
#include "middle/middle.h"
#include "testing.h"

typedef struct {
    Context *context;
    Module *module;
    Function *function; /* the last that the text defines */
    Target target;
    PassLog log;
    MiddleOptions options;
} Sample;

/* Runs the check on the module, for gfx1100 at -O2. An error in either fails the test. */
void with_sample(const char *text, void (*check)(Sample *sample, const void *data), const void *data);
/* The whole middle, with its verifiers. */
void sample_optimise(Sample *sample);

/* A step of a seeded sequence: a number below the limit, or any number for a limit of 0. */
uint64_t next_random(uint64_t *state, uint64_t limit);
