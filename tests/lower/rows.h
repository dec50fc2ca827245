/* Runs a few lines of IR once for each row of a table, in the emulator. */
#pragma once

#include "lanec.h"
#include "support/base.h"
#include "testing.h"

#include <gmp.h>

enum { SLOT_BYTES = 64, OPERAND_COUNT = 3, ROW_COUNT = 128, TEXT_SIZE = 8192 };

typedef struct {
    uint8_t operands[OPERAND_COUNT][SLOT_BYTES];
    uint8_t result[SLOT_BYTES];
} Row;

typedef struct {
    const char *triple, *cpu;
    bool is_uniform; /* one row to a work-group, so that the scalar unit does the work */
    bool is_r600;
} Gpu;

/* Between them, these have and lack each feature that lowering asks about. */
enum { GPU_COUNT = 6 };
extern const Gpu gpus[GPU_COUNT];

static inline bool gpu_has_flat_memory(const Gpu *gpu) {
    return strcmp(gpu->triple, "amdgcn-amd-amdhsa") == 0;
}

// NOLINTNEXTLINE(bugprone-macro-parentheses): `gpu` is declared here
#define FOR_EACH_GPU(gpu) for (const Gpu *gpu = gpus; gpu < gpus + GPU_COUNT; gpu++)

typedef struct {
    /* Has %rows, the row's number %id, and the global pointers %pa, %pb, %pc and %pr to its operands and result. */
    const char *body;
    const char *declarations, *attributes; /* may be NULL */
} Kernel;

/* The caller destroys the result. */
lanec_result *compile_module(const Gpu *gpu, const char *text);
/* These fail the test where the code does not compile or run. */
void run_module(const Gpu *gpu, const char *text, const lanec_launch *launch);
void run_rows(const Gpu *gpu, Kernel kernel, Row rows[ROW_COUNT]);

/* Formats into an array of TEXT_SIZE. */
PRINTF_LIKE(2) const char *format_text(char *text, const char *format, ...);
/* Copies the pattern with each `mark` replaced. */
const char *substitute(char *text, const char *pattern, char mark, const char *replacement);
/* "<lanes x element>", or the element for 0 lanes. */
const char *vector_name(char *text, const char *element, uint32_t lanes);

/* The same sequence on every run. */
uint64_t random_bits(void);
void fill_randomly(void *bytes, size_t size);

/* An unsigned field of a slot. */
void read_field(mpz_t value, const uint8_t *slot, uint32_t position, uint32_t bits);
void write_field(uint8_t *slot, uint32_t position, uint32_t bits, const mpz_t value);
/* A number of so many bits that is often near a limit or a power of two. */
void random_integer(mpz_t value, uint32_t bits);
/* Reads the low bits as two's complement. */
void make_signed(mpz_t value, uint32_t bits);
