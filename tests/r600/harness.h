/* Compiles, assembles and runs R600 kernels through the public library. All memory lasts until the test's teardown. */
#pragma once

#include "lanec.h"
#include "support/context.h"
#include "testing.h"

#define R600_TEST(function) cmocka_unit_test_setup_teardown(function, begin_test, end_test)

int begin_test(void **state);
int end_test(void **state);

typedef struct {
    Arena *arena;
    const char *cpu, *level;
} Build;

/* A VLIW5 chip with the push bug and narrow waves, one without, and the VLIW4 one; each with and without optimising. */
enum { BUILD_COUNT = 6 };
Build nth_build(void **state, uint32_t index);
Build build_for(void **state, const char *cpu);

/* The output, followed by a zero byte, or else the first error. */
typedef struct {
    String output;
    const char *error;
    uint32_t line;
} Outcome;

Outcome compile(Build build, const char *ir, const char *filetype);
Outcome assemble(Build build, const char *source);
Outcome disassemble(Build build, String object);
/* Runs the kernel "test", whose arguments are an output buffer and an input buffer. */
Outcome run(Build build, String object, uint32_t items, void *out, size_t out_size, const void *in, size_t in_size);
Outcome launch(Build build, String object, const lanec_launch *dispatch);

/* Each fails the test if the outcome is not as it says. */
String succeeded(Outcome outcome);
void expect_error(Outcome outcome, const char *part);

uint32_t count_occurrences(String text, const char *part);
uint32_t next_random(uint64_t *seed);
