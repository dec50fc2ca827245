#include "lower/rows.h"

#include <stdio.h>

#define HSA "amdgcn-amd-amdhsa"

const Gpu gpus[GPU_COUNT] = {
    {HSA, "gfx1100", false, false},
    {HSA, "gfx90a", false, false},
    {HSA, "gfx803", false, false},
    {HSA, "gfx1201", true, false},
    {"amdgcn-mesa-mesa3d", "tahiti", false, false},
    {"r600--", "cypress", false, true},
};

const char *format_text(char *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int size = vsnprintf(text, TEXT_SIZE, format, arguments);
    va_end(arguments);
    assert_in_range(size, 0, TEXT_SIZE - 1);
    return text;
}

const char *substitute(char *text, const char *pattern, char mark, const char *replacement) {
    size_t size = 0;
    for (; *pattern; pattern++) {
        size_t count = *pattern == mark ? strlen(replacement) : 1;
        assert_true(size + count < TEXT_SIZE);
        memcpy(text + size, *pattern == mark ? replacement : pattern, count);
        size += count;
    }
    text[size] = '\0';
    return text;
}

const char *vector_name(char *text, const char *element, uint32_t lanes) {
    return lanes ? format_text(text, "<%u x %s>", lanes, element) : format_text(text, "%s", element);
}

lanec_result *compile_module(const Gpu *gpu, const char *text) {
    lanec_options *options = lanec_options_create();
    assert_true(lanec_options_set(options, "mtriple", gpu->triple));
    assert_true(lanec_options_set(options, "mcpu", gpu->cpu));
    assert_true(lanec_options_set(options, "filetype", strcmp(gpu->triple, HSA) == 0 ? "hsaco" : "obj"));
    assert_true(lanec_options_set(options, "verify-machineinstrs", NULL));
    lanec_result *result = lanec_compile(options, &(lanec_input){"test.ll", text, strlen(text), 0}, 1);
    lanec_options_destroy(options);
    return result;
}

static void require_success(const lanec_result *result, const Gpu *gpu, const char *text) {
    if (!lanec_result_succeeded(result))
        fail_msg("%s: %s\n%s", gpu->cpu, lanec_result_diagnostic(result, 0)->message, text);
}

void run_module(const Gpu *gpu, const char *text, const lanec_launch *launch) {
    lanec_result *compiled = compile_module(gpu, text);
    require_success(compiled, gpu, text);
    lanec_input program = {.name = "test"};
    program.bytes = lanec_result_output(compiled, &program.size);
    lanec_result *ran = lanec_run(NULL, &program, launch);
    require_success(ran, gpu, text);
    lanec_result_destroy(ran);
    lanec_result_destroy(compiled);
}

void run_rows(const Gpu *gpu, Kernel kernel, Row rows[ROW_COUNT]) {
    const char *id = gpu->is_uniform ? "amdgcn.workgroup.id" : gpu->is_r600 ? "r600.read.tidig" : "amdgcn.workitem.id";
    char text[TEXT_SIZE];
    format_text(text,
                "%s\n"
                "define amdgpu_kernel void @test(ptr addrspace(1) %%rows) %s {\n"
                "entry:\n"
                "  %%id = call i32 @llvm.%s.x()\n"
                "  %%pa = getelementptr [4 x [64 x i8]], ptr addrspace(1) %%rows, i32 %%id\n"
                "  %%pb = getelementptr [64 x i8], ptr addrspace(1) %%pa, i32 1\n"
                "  %%pc = getelementptr [64 x i8], ptr addrspace(1) %%pa, i32 2\n"
                "  %%pr = getelementptr [64 x i8], ptr addrspace(1) %%pa, i32 3\n"
                "%s\n"
                "  ret void\n"
                "}\n",
                kernel.declarations ? kernel.declarations : "", kernel.attributes ? kernel.attributes : "", id,
                kernel.body);
    lanec_argument table = {LANEC_ARGUMENT_BUFFER, rows, ROW_COUNT * sizeof *rows};
    lanec_launch launch = {"test", 1, {ROW_COUNT}, {gpu->is_uniform ? 1 : ROW_COUNT}, {0}, &table, 1};
    run_module(gpu, text, &launch);
}

uint64_t random_bits(void) {
    static uint64_t state = 1;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return state * UINT64_C(0x2545f4914f6cdd1d) >> 32 | state << 32;
}

void fill_randomly(void *bytes, size_t size) {
    for (size_t index = 0; index < size; index++)
        ((uint8_t *)bytes)[index] = (uint8_t)random_bits();
}

void read_field(mpz_t value, const uint8_t *slot, uint32_t position, uint32_t bits) {
    mpz_import(value, SLOT_BYTES / 8, -1, 8, -1, 0, slot);
    mpz_fdiv_q_2exp(value, value, position);
    mpz_fdiv_r_2exp(value, value, bits);
}

void write_field(uint8_t *slot, uint32_t position, uint32_t bits, const mpz_t value) {
    FOR_EACH_INDEX (bit, bits) {
        uint32_t place = position + bit;
        slot[place / 8] =
            (uint8_t)((slot[place / 8] & ~(1U << place % 8)) | (uint32_t)mpz_tstbit(value, bit) << place % 8);
    }
}

void random_integer(mpz_t value, uint32_t bits) {
    uint32_t length = random_bits() % 3 ? (uint32_t)(random_bits() % (bits + 1)) : bits - random_bits() % 2;
    mpz_set_ui(value, 0);
    if (random_bits() % 3 == 0) {
        mpz_setbit(value, length);
        mpz_sub_ui(value, value, random_bits() % 2);
    } else {
        for (uint32_t done = 0; done < length; done += 64) {
            mpz_mul_2exp(value, value, 64);
            mpz_add_ui(value, value, random_bits());
        }
        mpz_fdiv_r_2exp(value, value, length);
    }
    if (random_bits() % 3 == 0)
        mpz_neg(value, value);
    mpz_fdiv_r_2exp(value, value, bits);
}

void make_signed(mpz_t value, uint32_t bits) {
    if (mpz_tstbit(value, bits - 1))
        mpz_cdiv_r_2exp(value, value, bits);
    else
        mpz_fdiv_r_2exp(value, value, bits);
}
