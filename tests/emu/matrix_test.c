/* The layouts that Triton's kernels do not reach. One element of A and one of B are set, and their product must be in
 * the one place of D that the manuals give. */
#include "emu/harness.h"

#include <stdio.h>

typedef struct {
    uint32_t lane, word, value;
} Element;

/* A is in v16 on, B in v24 on and D in v32 on. A sparse A's indices are in v14. */
static const struct {
    const char *cpu, *code;
    bool is_wave64;
    Element a, b, d;
} probes[] = {
    /* clang-format off */
    {"gfx90a",  "v_mfma_f32_32x32x1f32 v[32:63], v16, v24, 0",                true,
                {37, 0, 0x40000000}, {39, 0, 0x40000000}, {39, 17, 0x40800000}},
    {"gfx90a",  "v_mfma_f32_32x32x1f32 v[32:63], v16, v24, 0 cbsz:1 abid:1",  true,
                {37, 0, 0x40000000}, {7, 0, 0x40000000},  {39, 1, 0x40800000}},
    {"gfx90a",  "v_mfma_f32_4x4x4f16 v[32:35], v[16:17], v[24:25], 0",        true,
                {14, 1, 0x4000},     {13, 1, 0x4000},     {13, 2, 0x40800000}},
    {"gfx942",  "v_mfma_f64_16x16x4_f64 v[32:39], v[16:17], v[24:25], 0 neg:[1,0,0]", true,
                {38, 1, 0x40000000}, {35, 1, 0x40000000}, {35, 3, 0xc0100000}},
    {"gfx942",  "v_mfma_i32_16x16x32_i8 v[32:35], v[16:17], v[24:25], 0",     true,
                {25, 1, 0xfe00},     {20, 1, 0x0300},     {36, 1, 0xfffffffa}},
    {"gfx942",  "v_mov_b32 v14, 0xe400\n v_smfmac_f32_16x16x32_f16 v[32:35], v[16:17], v[24:27], v14 abid:1", true,
                {18, 1, 0x4000},     {21, 3, 0x4000},     {5, 2, 0x40800000}},
    {"gfx950",  "v_mfma_f32_16x16x128_f8f6f4 v[32:35], v[16:21], v[24:27], 0 cbsz:2 blgp:4", true,
                {17, 1, 0x4},        {19, 0, 0x400000},   {3, 1, 0x40800000}},
    {"gfx1201", "v_wmma_f32_16x16x16_f16 v[32:35], v[16:17], v[24:25], 0",    true,
                {37, 0, 0x40000000}, {35, 0, 0x40000000}, {35, 1, 0x40800000}},
    {"gfx1201", "v_wmma_f16_16x16x16_f16 v[32:35], v[16:19], v[24:27], 0",    false,
                {27, 1, 0x4000},     {18, 1, 0x4000},     {18, 1, 0x44000000}},
    {"gfx1201", "v_wmma_i32_16x16x16_iu4 v[32:39], v16, v24, 0 neg_lo:[1,0,0]", false,
                {19, 0, 0xf0},       {21, 0, 0xf0},       {5, 3, 0xfffffff1}},
    {"gfx1201", "v_mov_b32 v14, 0xd00\n v_swmmac_f32_16x16x32_f16 v[32:39], v[16:19], v[24:31], v14", false,
                {17, 2, 0x4000},     {18, 4, 0x40000000}, {2, 1, 0x40800000}},
    /* clang-format on */
};

/* Leaves the expected word of D in v4, and all its other words, joined by or, in v5. */
static const char probe_text[] = ".set r, 16\n.rept 48\n v_mov_b32 v[r], 0\n.set r, r + 1\n.endr\n"
                                 "v_mov_b32 v[16 + %u], v4\n v_mov_b32 v[24 + %u], v5\n%s\n"
                                 "v_mov_b32 v4, v[32 + %u]\n v_mov_b32 v[32 + %u], 0\n v_mov_b32 v5, 0\n"
                                 ".set r, 32\n.rept 32\n v_or_b32 v5, v5, v[r]\n.set r, r + 1\n.endr";

static void one_product_lands_where_the_manuals_put_it(void **state) {
    (void)state;
    FOR_EACH_INDEX (index, COUNT_OF(probes)) {
        Element a = probes[index].a, b = probes[index].b, d = probes[index].d;
        char code[1024];
        snprintf(code, sizeof code, probe_text, a.word, b.word, probes[index].code, d.word, d.word);
        Trial trial = {probes[index].cpu, code, .is_wave64 = probes[index].is_wave64};
        trial.records[a.lane][0] = a.value;
        trial.records[b.lane][1] = b.value;
        run_good_trial(&trial);
        FOR_EACH_INDEX (lane, 64)
            if (trial.records[lane][0] != (lane == d.lane ? d.value : 0) || trial.records[lane][1])
                fail_msg("%s leaves lane %u 0x%x and 0x%x", probes[index].code, lane, trial.records[lane][0],
                         trial.records[lane][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(one_product_lands_where_the_manuals_put_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
