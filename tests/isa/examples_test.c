/* An instruction of each kind. The words are those that llvm-mc 22 gives. */
#include "isa/fixture.h"

typedef struct {
    const char *target, *words, *text;
} Example;

/* Each is written as it is printed. */
static const Example printed[] = {
    {"gfx600", "c0800509", "s_load_dwordx4 s[0:3], s[4:5], 0x9"},
    {"gfx600", "c2008803", "s_buffer_load_dword s1, s[8:11], s3"},
    {"gfx600", "4a020602", "v_add_i32_e32 v1, vcc, s2, v3"},
    {"gfx600", "02030b02", "v_readlane_b32 s1, v2, 5"},
    {"gfx600", "d2820900 2bd80501", "v_mad_f32 v0, -|v1|, s2, 4.0 clamp mul:2"},
    {"gfx600", "e030c010 80010102", "buffer_load_dword v1, v[2:3], s[4:7], 0 addr64 offset:16 glc"},
    {"gfx600", "ebdd0000 01010100",
     "tbuffer_store_format_xy v[1:2], off, s[4:7], s1 format:[BUF_DATA_FORMAT_32_32,BUF_NUM_FORMAT_FLOAT]"},
    {"gfx600", "c8060e02", "v_interp_mov_f32 v1, p0, attr3.z"},
    {"gfx600", "7e0016ff 00003c00", "v_cvt_f32_f16_e32 v0, lit(0x3c00)"},
    {"gfx700", "c00082ff 00012345", "s_load_dword s1, s[2:3], 0x12345"},
    {"gfx700", "dcc50000 00000402", "flat_atomic_cmpswap v0, v[2:3], v[4:5] glc"},
    {"gfx700", "bee80472", "s_mov_b64 flat_scratch, ttmp[2:3]"},
    {"gfx803", "320206ff 00001234", "v_add_u32_e32 v1, vcc, 0x1234, v3"},
    {"gfx803", "440206f9 26121502",
     "v_mul_f16_sdwa v1, -v2, |v3| dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_2 src1_sel:DWORD"},
    {"gfx803", "7e0202fa cf094302", "v_mov_b32_dpp v1, v2 row_bcast:31 row_mask:0xc bank_mask:0xf bound_ctrl:1"},
    {"gfx803", "e0280000 80010100", "buffer_load_format_d16_xyz v[1:3], off, s[4:7], 0"},
    {"gfx803", "c4001c0f 00000201", "exp mrt0 v1, v1, v2, v2 done compr vm"},
    {"gfx803", "bf900222", "s_sendmsg sendmsg(MSG_GS, GS_OP_EMIT, 2)"},
    {"gfx803", "d87a0906 01000002", "ds_swizzle_b32 v1, v2 offset:swizzle(BITMASK_PERM,\"01pi0\")"},
    {"gfx900", "bf8c8078", "s_waitcnt vmcnt(40) lgkmcnt(0)"},
    {"gfx900", "b8810901", "s_getreg_b32 s1, hwreg(HW_REG_MODE, 4, 2)"},
    {"gfx900", "ba008004 00000040", "s_setreg_imm32_b32 hwreg(HW_REG_HW_ID, 0, 17), 64"},
    {"gfx900", "c0024041 08000000", "s_load_dword s1, s[2:3], s4 offset:0x0"},
    {"gfx900", "c0070001 001ffff0", "s_load_dwordx2 s[0:1], s[2:3], -0x10 glc"},
    {"gfx900", "bf110901", "s_set_gpr_idx_on s1, gpr_idx(SRC0,DST)"},
    {"gfx900", "d1cc0000 241004f0", "v_fma_f64 v[0:1], neg(0.5), s[2:3], v[4:5]"},
    {"gfx900", "d2800000 000204f8", "v_add_f64 v[0:1], 0.15915494309189532, v[2:3]"},
    {"gfx900", "d38e4c00 140e0501", "v_pk_fma_f16 v0, v1, v2, v3 op_sel:[1,0,0] op_sel_hi:[0,1,1] neg_hi:[0,0,1]"},
    {"gfx900", "d3a00100 2c0e0501", "v_mad_mix_f32 v0, -|v1|, v2, v3 op_sel_hi:[1,0,0]"},
    {"gfx900", "7d8208f9 84098201", "v_cmp_lt_i32_sdwa s[2:3], sext(v1), s4 src0_sel:BYTE_1 src1_sel:WORD_0"},
    {"gfx900", "d8f0ff01 00000004", "ds_read2st64_b64 v[0:3], v4 offset0:1 offset1:255"},
    {"gfx900", "dc569000 00040002", "global_load_dwordx2 v[0:1], v2, s[4:5] offset:-4096 slc"},
    {"gfx900", "dc704008 00020100", "scratch_store_dword off, v1, s2 offset:8"},
    {"gfx900", "f0810300 00820004", "image_sample v[0:2], v4, s[8:15], s[16:19] dmask:0x3 tfe"},
    {"gfx908", "d3cc1100 74022100", "v_mfma_f32_32x32x8f16 a[0:15], v[0:1], a[16:17], a[0:15] cbsz:1 abid:2 blgp:3"},
    {"gfx908", "d3d94001 180000f2", "v_accvgpr_write_b32 a1, 1.0"},
    {"gfx90a", "dd3d8000 00ff0402", "global_atomic_add_f64 a[0:1], v[2:3], a[4:5], off glc"},
    {"gfx90a", "7e0202fa ff015302", "v_mov_b32_dpp v1, v2 row_newbcast:3 row_mask:0xf bank_mask:0xf"},
    {"gfx942", "e052d000 80010102", "buffer_load_dword v1, v2, s[4:7], 0 offen sc0 nt sc1"},
    {"gfx942", "d3ee0000 a4021508", "v_mfma_f64_16x16x4_f64 v[0:7], v[8:9], v[10:11], v[0:7] neg:[1,0,1]"},
    {"gfx942", "dc506000 01030002", "scratch_load_dword v1, v2, s3"},
    {"gfx950", "d2340501 1c120702", "v_bitop3_b32 v1, v2, v3, v4 bitop3:0xe8"},
    {"gfx950", "d3ac0000 10022b14 d3ad0c00 44021904",
     "v_mfma_scale_f32_16x16x128_f8f6f4 v[0:3], v[4:7], v[12:17], v[0:3], v20, v21 op_sel_hi:[0,1,0] cbsz:4 blgp:2"},
    {"gfx950", "d19a1801 00000102", "v_permlane32_swap_b32_e64 v1, v2 bound_ctrl:1 fi:1"},
    {"gfx1010", "02020602", "v_cndmask_b32_e32 v1, s2, v3, vcc_lo"},
    {"gfx1010 +wavefrontsize64", "02020602", "v_cndmask_b32_e32 v1, s2, v3, vcc"},
    {"gfx1010", "500206ea 05397702", "v_add_co_ci_u32_dpp v1, vcc_lo, v2, v3, vcc_lo dpp8:[7,6,5,4,3,2,1,0] fi:1"},
    {"gfx1010", "d4d2007e 0001fe01 00012345", "v_cmpx_eq_u32_e64 s1, 0x12345"},
    {"gfx1010", "be813c6a", "s_and_saveexec_b32 s1, vcc_lo"},
    {"gfx1010", "d5010000 01fa0501", "v_cndmask_b32_e64 v0, v1, v2, exec_lo"},
    {"gfx1010", "bd81000c", "s_subvector_loop_begin s1, 12"},
    {"gfx1030", "f0900f8a 00820009 00000704",
     "image_sample_l v[0:3], [v9, v4, v7], s[8:15], s[16:19] dmask:0xf dim:SQ_RSRC_IMG_2D dlc"},
    {"gfx1030", "e9200000 80010100", "tbuffer_load_format_x v1, off, s[4:7], 0 format:[BUF_FMT_10_11_11_FLOAT]"},
    {"gfx1030", "dc304004 017f0000", "scratch_load_dword v1, off, off offset:4"},
    {"gfx1030", "bfa3ff83", "s_waitcnt_depctr depctr_vm_vsrc(0)"},
    {"gfx1100", "6503ff02", "v_add_f16_e32 v1.h, v2.l, v127.h"},
    {"gfx1100", "d6130001 201206fa f300b102",
     "v_fma_f32_e64_dpp v1, -v2, v3, s4 quad_perm:[1,0,3,2] row_mask:0xf bank_mask:0x3"},
    {"gfx1100", "c8520501 00020b04 40490fdb",
     "v_dual_fmaak_f32 v0, v1, v2, 0x40490fdb :: v_dual_cndmask_b32 v3, v4, v5"},
    {"gfx1100", "cc404000 1c022108", "v_wmma_f32_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[0:7]"},
    {"gfx1100 +wavefrontsize64", "cc404000 1c022108", "v_wmma_f32_16x16x16_f16 v[0:3], v[8:15], v[16:23], v[0:3]"},
    {"gfx1100", "bf870491", "s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(SALU_CYCLE_1)"},
    {"gfx1100", "be824d83", "s_sendmsg_rtn_b64 s[2:3], sendmsg(MSG_RTN_GET_REALTIME)"},
    {"gfx1100", "ce030901", "lds_param_load v1, attr2.y wait_vdst:3"},
    {"gfx1100", "cd008501 24120702", "v_interp_p10_f32 v1, -v2, v3, v4 clamp wait_exp:5"},
    {"gfx1100", "f0648f81 00010004 0c090605",
     "image_bvh_intersect_ray v[0:3], [v4, v5, v[6:8], v[9:11], v[12:14]], s[4:7]"},
    {"gfx1151", "a3010302 3fc00000", "s_fmamk_f32 s1, s2, 0x3fc00000, s3"},
    {"gfx1201", "ee0d4004 019c0001 80000002",
     "global_atomic_add_u32 v1, v2, v3, s[4:5] offset:-8388608 th:TH_ATOMIC_RETURN scope:SCOPE_SYS"},
    {"gfx1201", "c407407c 40901000 00000004", "buffer_store_b128 v[0:3], v4, s[8:11], null offen th:TH_STORE_NT"},
    {"gfx1201", "e7c70001 08001000 0a060904",
     "image_sample_d v[0:3], [v4, v9, v6, v[10:12]], s[8:15], s[16:19] dmask:0xf dim:SQ_RSRC_IMG_2D"},
    {"gfx1201", "f404c1c1 fa000040", "s_prefetch_data s[2:3], 0x40, m0, 7"},
    {"gfx1201", "d5ec0801 00000102", "v_cvt_f32_fp8_e64 v1, v2 byte_sel:2"},
    {"gfx1201", "cc504800 1c521908", "v_swmmac_f32_16x16x32_f16 v[0:7], v[8:11], v[12:19], v20 index_key:1"},
    {"gfx1201", "be804ec1", "s_barrier_signal -1"},
};

/* Older names, defaults, and other ways to write an instruction. */
static const Example accepted[] = {
    {"gfx600", "d2060001 00000702", "v_add_f32 v1, v2, s3"},
    {"gfx900", "7e0202f2", "V_MOV_B32 v1, 0x3f800000"},
    {"gfx900", "020204f1", "v_add_f32 v1, -|0.5|, v2"},
    {"gfx900", "3e0204ff 00004b80", "v_add_f16 v1, 1.5e1, v2"},
    {"gfx900", "7e0030ff 3ff80000", "v_ceil_f64 v[0:1], 1.5"},
    {"gfx900", "be8201ff ffffffef", "s_mov_b64 [s2,s3], -17"},
    {"gfx900", "7d940501", "v_cmp_eq_u32 v1, v2"},
    {"gfx900", "7e0202fa ff091102", "v_mov_b32 v1, v2 row_shr:1 bound_ctrl:0"},
    {"gfx900", "280206f9 05061602", "v_or_b32 v1, v2, v3 src1_sel:WORD_1"},
    {"gfx900", "bf8ccf1f", "s_waitcnt vmcnt_sat(99) & expcnt(1)"},
    {"gfx900", "eba00000 80010100", "tbuffer_load_format_x v1, off, s[4:7], dfmt:4, nfmt:7, 0"},
    {"gfx1030", "020a04f6", "v_cndmask_b32_e32 v5, |-4.0|, v2, vcc_lo"},
    {"gfx1030", "b9810801", "s_setreg_b32 {size: 2, id: 1}, s1"},
    {"gfx1030", "7e0202ff 00000001", "v_mov_b32 v1, lit(1)"},
    {"gfx1100", "dc520000 017c0002", "global_load_dword v1, v[2:3], off"},
    {"gfx1100", "d53210c8 00020501", "v_add_f16 v200.l, v1.l, v2.h"},
    {"gfx1201", "bf880f9f", "s_waitcnt_depctr depctr_va_vdst(0)"},
};

static EncodedInstruction assemble(Context *context, const Target *target, const Example *example) {
    ParsedInstruction parsed;
    if (!parse_text(context, target, string_from(example->text), &parsed))
        fail_msg("%s: %s", example->text, parsed.error);
    assert_string_equal(words_text(context, &parsed.encoded), example->words);
    return parsed.encoded;
}

static void examples_assemble_and_disassemble(void **state) {
    FOR_EACH_INDEX (index, COUNT_OF(printed)) {
        Target target = target_named(*state, printed[index].target);
        EncodedInstruction encoded = assemble(*state, &target, &printed[index]);
        Instruction decoded[2];
        assert_int_equal(isa_decode(&target, encoded.words, encoded.word_count, decoded), encoded.word_count);
        assert_string_equal(instruction_text(*state, &target, decoded), printed[index].text);
    }
}

static void other_spellings_assemble(void **state) {
    FOR_EACH_INDEX (index, COUNT_OF(accepted)) {
        Target target = target_named(*state, accepted[index].target);
        assemble(*state, &target, &accepted[index]);
    }
}

static void an_opcode_is_one_operation_whatever_its_spelling(void **state) {
    static const char *const spellings[][2] = {
        {"gfx700", "v_add_i32"}, {"gfx803", "v_add_u32"}, {"gfx1030", "v_add_co_u32"}};
    FOR_EACH_INDEX (index, COUNT_OF(spellings)) {
        Target target = target_named(*state, spellings[index][0]);
        assert_string_equal(isa_mnemonic(&target, V_ADD_CO_U32), spellings[index][1]);
        assert_int_equal(isa_has(&target, V_ADD_U32), target.generation >= GFX9);
    }
    assert_int_equal(isa_opcodes[V_CMP_NGE_F32].swapped, V_CMP_NLE_F32);
    assert_int_equal(isa_opcodes[V_SUB_F32].swapped, V_SUBREV_F32);
}

/* A literal has 32 bits, and the operation decides how they become 64. */
static void a_wide_constant_must_be_what_the_hardware_makes_of_a_literal(void **state) {
    Target target = target_named(*state, "gfx900");
    EncodedInstruction encoded;
    Instruction move = {
        .opcode = S_MOV_B64, .results = {operand_register(0, 2)}, .sources = {operand_constant(0xffffff00)}};
    assert_null(isa_encode(&target, &move, &encoded));
    move.sources[0].constant = (uint64_t)-256;
    assert_non_null(isa_encode(&target, &move, &encoded));

    Instruction shift = move;
    shift.opcode = S_ASHR_I64;
    shift.sources[1] = operand_constant(1);
    assert_null(isa_encode(&target, &shift, &encoded));
    shift.sources[0].constant = 0xffffff00;
    assert_non_null(isa_encode(&target, &shift, &encoded));

    Instruction ceiling = {.opcode = V_CEIL_F64,
                           .results = {operand_register(REGISTER_V0, 2)},
                           .sources = {operand_constant(double_to_bits(0.1))}};
    assert_non_null(isa_encode(&target, &ceiling, &encoded));
}

static void an_atomic_with_a_result_asks_for_it(void **state) {
    Instruction atomic = {.opcode = GLOBAL_ATOMIC_ADD, .results = {operand_register(REGISTER_V0, 1)}};
    atomic.sources[SOURCE_ADDRESS] = operand_register(REGISTER_V0 + 2, 2);
    atomic.sources[SOURCE_DATA] = operand_register(REGISTER_V0 + 4, 1);
    Target older = target_named(*state, "gfx900"), newer = target_named(*state, "gfx1201");
    assert_string_equal(instruction_text(*state, &older, &atomic), "global_atomic_add v0, v[2:3], v4, off glc");
    assert_string_equal(instruction_text(*state, &newer, &atomic),
                        "global_atomic_add_u32 v0, v[2:3], v4, off th:TH_ATOMIC_RETURN");
}

static ExpressionOutcome read_symbol(void *data, String *text, bool is_primary, int64_t *value) {
    (void)data;
    (void)is_primary;
    *value = 0;
    while (text->size && text->bytes[0] != ',')
        *text = (String){text->bytes + 1, text->size - 1};
    return EXPRESSION_SYMBOLIC;
}

static void a_symbol_leaves_a_fixup(void **state) {
    Context *context = *state;
    Target target = target_named(context, "gfx1030");
    InstructionSyntax syntax = {.target = &target, .arena = context->arena, .read_expression = read_symbol};
    ParsedInstruction parsed;
    assert_true(isa_parse(&syntax, STRING("s_add_u32 s0, table@rel32@lo+4 , s0"), &parsed));
    assert_int_equal(parsed.fixup, FIXUP_LITERAL);
    assert_int_equal(parsed.encoded.literal_word, 1);
    assert_true(string_is(parsed.symbolic, "table@rel32@lo+4"));
    assert_true(isa_parse(&syntax, STRING("s_cbranch_scc1 .Lloop"), &parsed));
    assert_int_equal(parsed.fixup, FIXUP_BRANCH);
    assert_false(isa_parse(&syntax, STRING("s_add_u32 s0, one, other"), &parsed));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(examples_assemble_and_disassemble),
        cmocka_unit_test(other_spellings_assemble),
        cmocka_unit_test(an_opcode_is_one_operation_whatever_its_spelling),
        cmocka_unit_test(a_wide_constant_must_be_what_the_hardware_makes_of_a_literal),
        cmocka_unit_test(an_atomic_with_a_result_asks_for_it),
        cmocka_unit_test(a_symbol_leaves_a_fixup),
    };
    return cmocka_run_group_tests(tests, create_context, destroy_context);
}
