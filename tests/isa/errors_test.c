/* What is refused, where the error points, and what it says. llvm-mc 22 refuses each of these too. */
#include "isa/fixture.h"

/* A ^ in the text marks the place of the error. */
static const struct {
    const char *target, *text, *message;
} refusals[] = {
    {"gfx900", "^v_add_f23 v1, v2, v3", "did you mean v_add_f32?"},
    {"gfx900", "^v_add_nc_u32 v1, v2, v3", "gfx900 spells v_add_nc_u32 as v_add_u32"},
    {"gfx900", "^v_permlane64_b32 v1, v2", "it is on GFX11, GFX12"},
    {"gfx900", "^v_dot2_i32_i16 v1, v2, v3, v4", "it is on gfx906"},
    {"gfx900", "v_add_f32 v1, v2^", "too few operands"},
    {"gfx900", "v_mov_b32 v1, v2, ^v3", "too many operands"},
    {"gfx900", "v_add_f32 ^s1, v2, v3", "expected a VGPR"},
    {"gfx900", "v_add_f64 v[0:1], ^v2, v[4:5]", "expected 2 registers"},
    {"gfx900", "v_mov_b32 ^v256, 0", "there is no register v256"},
    {"gfx900", "s_mov_b32 ^s102, 0", "this GPU has no such register"},
    {"gfx900", "s_mov_b64 ^s[1:2], 0", "a multiple of 2"},
    {"gfx90a", "v_add_f64 ^v[1:2], v[2:3], v[4:5]", "an even register"},
    {"gfx900", "v_add_f32 v1, s2, ^s3", "the constant bus carries only one value"},
    {"gfx1030", "v_fma_f32 v1, s2, s3, ^s4", "the constant bus carries only two values"},
    {"gfx1030", "v_lshlrev_b64 v[0:1], s2, ^s[4:5]", "the constant bus carries only one value"},
    {"gfx900", "v_fma_f32 v1, v2, ^0x1234, v3", "only an inline constant"},
    {"gfx1030", "v_fma_f32 v1, 0x1234, ^0x5678, v3", "only one literal"},
    {"gfx900", "v_add_f16 v1, ^0x10000, v2", "does not fit in 16 bits"},
    {"gfx900", "v_add_f16 v1, ^1e9, v2", "too large or too small"},
    {"gfx900", "v_sqrt_f32 v2, lit(^v1)", "expected a number"},
    {"gfx900", "v_and_b32 v1, ^-v2, v3", "cannot have this modifier"},
    {"gfx1010", "v_cmp_eq_u32_e32 ^vcc, v1, v2", "expected vcc_lo, in wave32"},
    {"gfx1010 +wavefrontsize64", "v_cndmask_b32_e32 v1, v2, v3, ^vcc_lo", "expected vcc, in wave64"},
    {"gfx1010", "v_cmp_eq_u32_e64 ^s[0:1], v1, v2", "expected 1 register"},
    {"gfx1100", "^v_mov_b32_sdwa v1, v2", "no such encoding"},
    {"gfx1100", "v_add_f16_e32 ^v128.l, v1.l, v2.l", "needs e64"},
    {"gfx1030", "v_mov_b32 v1, v2 ^row_bcast:15", "this GPU has no row_bcast"},
    {"gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 ^v2, v2", "even register and the other in an odd one"},
    {"gfx1100", "v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, ^v5", "different VGPR banks"},
    {"gfx1100 +wavefrontsize64", "^v_dual_mov_b32 v0, v1 :: v_dual_mov_b32 v3, v2", "needs wave32"},
    {"gfx900", "global_load_dword v1, v[2:3], off ^offset:4096", "out of range"},
    {"gfx900", "global_load_dword v1, v[2:3], off ^dlc", "no modifier 'dlc'"},
    {"gfx900", "global_load_dword v1, v[2:3], off glc ^glc", "given twice"},
    {"gfx900", "^global_atomic_add v0, v[2:3], v4, off", "needs glc"},
    {"gfx900", "buffer_load_dword v1, ^off, s[4:7], 0 offen", "expected a VGPR"},
    {"gfx1030", "image_load v[0:3], ^v4, s[8:15] dmask:0xf dim:2D", "expected 2 registers"},
    {"gfx803", "s_waitcnt vmcnt(^16)", "from 0 to 15"},
    {"gfx900", "s_getreg_b32 s1, hwreg(^HW_REG_HW_ID1)", "this GPU has no HW_REG_HW_ID1"},
};

static void errors_point_at_the_fault_and_name_it(void **state) {
    Context *context = *state;
    FOR_EACH_INDEX (index, COUNT_OF(refusals)) {
        Target target = target_named(context, refusals[index].target);
        const char *marked = refusals[index].text;
        int column = (int)strcspn(marked, "^");
        String text = string_format(context->arena, "%.*s%s", column, marked, marked + column + 1);
        ParsedInstruction parsed;
        if (parse_text(context, &target, text, &parsed))
            fail_msg("%s: accepted", marked);
        if (!strstr(parsed.error, refusals[index].message) || parsed.error_at != text.bytes + column)
            fail_msg("%s: at '%s': %s", marked, parsed.error_at, parsed.error);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(errors_point_at_the_fault_and_name_it)};
    return cmocka_run_group_tests(tests, create_context, destroy_context);
}
