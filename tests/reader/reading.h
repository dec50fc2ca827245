/* Reads IR for a test, and gives what became of it as text. */
#pragma once

#include "reader/reader.h"
#include "testing.h"

typedef struct {
    Context *context;
    Module *module;          /* NULL after an error */
    const Diagnostic *error; /* NULL after success */
    const char *listing;     /* the printed module, or the error's message */
} Reading;

/* The caller destroys the context. */
Reading read_inputs(const ReaderInput *inputs, uint32_t count);
Reading read_bytes(String bytes);

void assert_contains(const char *text, const char *part);
/* All that a shell command prints, in the arena. Empty where it fails. */
String output_of(Arena *arena, const char *command);
