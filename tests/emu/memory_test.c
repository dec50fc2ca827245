/* Memory instructions against values worked out from AMD's manuals. */
#include "emu/harness.h"

/* A descriptor in s[12:15] for the trial's memory. */
#define BUFFER(stride, records, settings)                                                \
    "s_mov_b32 s12, s4\n s_or_b32 s13, s5, " #stride " << 16\n s_mov_b32 s14, " #records \
    "\n s_mov_b32 s15, " #settings "\n"
/* A descriptor in s[16:23] for the same memory, as a linear image of 2 by 2 texels of one float. */
#define IMAGE(format_word, size_word)                                                                        \
    "s_lshr_b64 s[16:17], s[4:5], 8\n s_or_b32 s17, s17, " #format_word "\n s_mov_b32 s18, " #size_word "\n" \
    "s_mov_b32 s19, 0x90000fac\n s_mov_b64 s[20:21], 0\n s_mov_b64 s[22:23], 0\n"
#define GFX9_IMAGE IMAGE(0x1c400000, 0x4001)
#define GFX10_IMAGE IMAGE(0x41600000, 0x4000)
#define SAMPLER(clamps, filter) \
    "s_mov_b32 s24, " #clamps "\n s_mov_b32 s25, 0\n s_mov_b32 s26, " #filter " << 20\n s_mov_b32 s27, 0\n"
#define AT(x, y) "v_mov_b32 v12, " #x "\n v_mov_b32 v13, " #y "\n"
#define FLOATS {0x3f800000, 0x40000000, 0x40400000, 0x40c00000}
#define IN_LDS "v_mov_b32 v12, 0\n ds_write_b32 v12, v4\n"
#define FROM_LDS "\n ds_read_b32 v5, v12"

/* One work-item runs. Its record, which is also v4 to v7, starts as `before`; v4 and v5 end as `after`. */
static const struct {
    const char *cpu, *code;
    uint32_t before[4], after[2];
} examples[] = {
    /* clang-format off */
    {"gfx900",  BUFFER(0, 12, 0x27000) "buffer_load_dwordx2 v[4:5], off, s[12:15], 0 offset:8",     {1, 2, 3, 4}, {3, 0}},
    {"gfx1100", BUFFER(0, 12, 0x31016000) "buffer_load_b64 v[4:5], off, s[12:15], 8",               {1, 2, 3, 4}, {3, 0}},
    {"gfx1100", BUFFER(0, 16, 0x31016000) "s_buffer_load_b64 s[10:11], s[12:15], 12\n s_waitcnt 0\n"
                "v_mov_b32 v4, s10\n v_mov_b32 v5, s11",                                            {1, 2, 3, 4}, {4, 0}},
    {"gfx900",  BUFFER(8, 2, 0x27000) "buffer_load_dword v4, v4, s[12:15], 0 idxen offset:4\n"
                "buffer_load_dword v5, v5, s[12:15], 0 idxen",                                      {1, 2, 3, 4}, {4, 0}},
    {"gfx900",  BUFFER(0, 16, 0x50f2e) "buffer_load_format_xy v[4:5], off, s[12:15], 0",            {0x00ff0000}, {0x3f800000, 0}},
    {"gfx1100", BUFFER(0, 16, 0x31016000) "tbuffer_load_format_xy v[4:5], off, s[12:15], 0 format:[BUF_FMT_16_16_SINT]",
                                                                                                    {0x0005fffe}, {0xfffffffe, 5}},
    {"gfx1030", BUFFER(0, 16, 0x31016000) "tbuffer_store_format_xy v[6:7], off, s[12:15], 0 format:[BUF_FMT_16_16_FLOAT]\n"
                "buffer_load_dword v4, off, s[12:15], 0",                                           FLOATS,       {0x46004200, 0x40000000}},
    {"gfx900",  "global_load_sbyte_d16_hi v5, v[2:3], off",                                         {0x80, 0x1234}, {0x80, 0xff801234}},

    {"gfx900",  "global_atomic_inc v5, v[2:3], v5, off glc\n global_load_dword v4, v[2:3], off",    {7, 7},       {0, 7}},
    {"gfx900",  "global_atomic_cmpswap v[2:3], v[6:7], off\n global_load_dword v4, v[2:3], off",    {7, 0, 9, 7}, {9, 0}},
    {"gfx900",  IN_LDS "ds_cmpst_b32 v12, v6, v7" FROM_LDS,                                         {7, 0, 7, 9}, {7, 9}},
    {"gfx1100", IN_LDS "ds_cmpstore_b32 v12, v6, v7" FROM_LDS,                                      {7, 0, 9, 7}, {7, 9}},
    {"gfx900",  IN_LDS "ds_min_rtn_i32 v4, v12, v6" FROM_LDS,                                       {7, 0, -3u},  {7, -3u}},
    {"gfx942",  IN_LDS "ds_pk_add_bf16 v12, v4" FROM_LDS,                                           {0x40003f80}, {0x40003f80, 0x40804000}},
    {"gfx900",  IN_LDS "ds_write2st64_b32 v12, v6, v7 offset0:1 offset1:2\n ds_read2_b32 v[4:5], v12 offset0:128 offset1:64",
                                                                                                    {1, 2, 3, 4}, {4, 3}},

    {"gfx900",  GFX9_IMAGE AT(0, 1) "image_load v4, v[12:13], s[16:23] dmask:1 unorm\n s_waitcnt 0\n"
                AT(2, 0) "image_load v5, v[12:13], s[16:23] dmask:1 unorm",                         FLOATS,       {0x40400000, 0}},
    {"gfx1030", GFX10_IMAGE AT(0, 0) "image_store v7, v[12:13], s[16:23] dmask:1 dim:SQ_RSRC_IMG_2D\n"
                "global_load_dword v5, v[2:3], off\n image_get_resinfo v4, v12, s[16:23] dmask:2 dim:SQ_RSRC_IMG_2D",
                                                                                                    FLOATS,       {2, 0x40c00000}},
    {"gfx900",  GFX9_IMAGE SAMPLER(0, 0) AT(1.75, 0.25) "image_sample_lz v4, v[12:13], s[16:23], s[24:27] dmask:1\n"
                SAMPLER(022, 1) AT(0.5, 0.5) "image_sample_lz v5, v[12:13], s[16:23], s[24:27] dmask:1",
                                                                                                    FLOATS,       {0x40000000, 0x40400000}},
    /* clang-format on */
};

static void accesses_give_the_manuals_values(void **state) {
    (void)state;
    FOR_EACH_INDEX (index, COUNT_OF(examples)) {
        Trial trial = {examples[index].cpu, examples[index].code, .work_items = 1};
        memcpy(trial.records[0], examples[index].before, sizeof examples[index].before);
        run_good_trial(&trial);
        if (memcmp(trial.records[0], examples[index].after, sizeof examples[index].after) != 0)
            fail_msg("%s: %s\ngives 0x%x and 0x%x", trial.cpu, trial.code, trial.records[0][0], trial.records[0][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(accesses_give_the_manuals_values)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
