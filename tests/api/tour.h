/* A tour calls every operation of the library on a small module. It asserts nothing, so any thread may take one. */
#pragma once

#include "lanec.h"

/* Its kernel "first" takes a buffer and an index, and stores 5 or 7. */
extern const char kernel_ir[];

lanec_input text_input(const char *name, const char *text);

typedef struct {
    uint64_t digest;   /* of every output and diagnostic */
    char failure[200]; /* the error that ended the tour early; empty if none did */
} Tour;

/* The options name a GCN processor and ask for an object. */
Tour take_tour(const lanec_options *options);
/* NULL where memory has run out. */
lanec_options *tour_options(const char *cpu, const char *threads);

/* The number in the environment variable LANEC_ROUNDS, or else `usual`. */
uint32_t round_count(uint32_t usual);
