/* Single instructions. The expected words are from objects that llc-22 made. */
#include "isa/r600/encoding.h"
#include "r600/harness.h"

#define R600 R600_FAMILY_R600
#define R700 R600_FAMILY_R700
#define EVERGREEN R600_FAMILY_EVERGREEN
#define CAYMAN R600_FAMILY_CAYMAN

static const struct {
    R600Family family;
    const char *text;
    uint64_t words[2];
} examples[] = {
    {R600, "MUL_IEEE * T0.Y, PS, T1.W,", {0x20000210818020ff}},
    {R700, "MUL_IEEE * T0.Y, PS, T1.W,", {0x20000110818020ff}},
    {R700, "CNDE * T2.W, PV.W, 0.0, literal.x,", {0x604300fd801f0cfe}},
    {R600, "TEX 0 @4", {0x8080000000000004}},
    {R600, "EXPORT_DONE T0.XYZW END", {0x94200688c0000000}},
    {R700, "CF_END", {0x8020000000000000}},
    {R700, "TEX_SAMPLE T0.XYZW, T0.XYZW RID:3 SID:2 CT:NNUU", {0x300d100000000310, 0x68810000}},
    {EVERGREEN, "ALU 23, @27, KC0[CB0:0-32], KC1[]", {0xa05c00008000001b}},
    {EVERGREEN, "LOOP_START_DX10 @14", {0x818000000000000e}},
    {EVERGREEN, "JUMP @9 POP:1", {0x8280000100000009}},
    {EVERGREEN, "MEM_RAT MSKOR T44.XW, T45.X", {0x9580f00016962110}},
    {EVERGREEN, "MEM_RAT_CACHELESS STORE_RAW T0.X, T45.X, 1", {0x95e0100016802020}},
    {EVERGREEN, "VTX_READ_8 T44.X, T44.X, 40, #3", {0x105ff02c042c0340, 0x80028}},
    {EVERGREEN, "BFE_INT * T1.W, T44.X, 0.0, literal.x,", {0x6020a0fd801f002c}},
    {EVERGREEN, "MOVA_INT * AR.x (MASKED), PV.W,", {0x0000660080000cfe}},
    {EVERGREEN, "MOV * T(0 + AR.x).X+, T1.W,", {0x10000c9080000c01}},
    {EVERGREEN, "LDS_READ_RET * OQAP, T0.W,", {0x0642200080000c00}},
    {EVERGREEN, "PRED_SETE_INT * ExecMask,PredicateBit (MASKED), PV.W, 0.0,", {0x00002104801f0cfe}},
    {EVERGREEN, "GROUP_BARRIER", {0x00002a0080000000}},
    {CAYMAN, "EXP_IEEE   T0.Z (MASKED), T1.W,", {0x4000408000000c01}},
    {CAYMAN, "MEM_RAT_CACHELESS STORE_DWORD T0.X, T45.X", {0x95c0100016802140}},
    {CAYMAN, "VTX_READ_32 T45.X, T45.X, 0, #2", {0x135ff02d002d0240}},
    {CAYMAN, "CF_END", {0x8800000000000000}},
};

static String encoded(Arena *arena, R600Family family, String text) {
    R600Instruction instruction;
    Buffer bytes = {.arena = arena};
    R600ParseError error = r600_parse(family, text, &instruction);
    if (error.message || !r600_encode(family, &instruction, &bytes))
        fail_msg("%s: %s", text.bytes, error.message);
    return buffer_string(&bytes);
}

/* Empty where some field has no spelling. */
static String printed(Arena *arena, R600Family family, R600Section section, const void *bytes) {
    R600Instruction instruction;
    Buffer text = {.arena = arena};
    assert_true(r600_decode(family, section, bytes, &instruction));
    return r600_print(&instruction, &text) ? string_copy(arena, buffer_string(&text)) : STRING("");
}

static void examples_encode_and_decode(void **state) {
    Arena *arena = ((Context *)*state)->arena;
    FOR_EACH_INDEX (index, COUNT_OF(examples)) {
        R600Family family = examples[index].family;
        String text = string_from(examples[index].text);
        String bytes = encoded(arena, family, text);
        assert_memory_equal(bytes.bytes, examples[index].words, bytes.size);
        R600Instruction instruction;
        r600_parse(family, text, &instruction);
        assert_string_equal(printed(arena, family, r600_section(instruction.opcode), bytes.bytes).bytes, text.bytes);
    }
}

/* Sparse bits, so that most fields have a spelling. The two bits of an acknowledged write must agree. */
static R600Bits random_encoding(R600Family family, R600Opcode opcode, uint64_t *seed) {
    R600Pattern pattern = r600_pattern(family, opcode);
    if (r600_rows[opcode].format >= R600_FORMAT_RAT_STORE)
        pattern.fields.words[0] &= ~(UINT64_C(1) << 14 | UINT64_C(1) << 62);
    FOR_EACH_INDEX (bit, 128) {
        if (next_random(seed) % 5 == 0)
            pattern.fixed.words[bit / 64] |= pattern.fields.words[bit / 64] & UINT64_C(1) << bit % 64;
    }
    return pattern.fixed;
}

static void what_is_printed_parses_to_the_same_text(void **state) {
    Arena *arena = ((Context *)*state)->arena;
    uint64_t seed = 1;
    for (R600Family family = R600; family <= CAYMAN; family++) {
        FOR_EACH_INDEX (opcode, R600_OPCODE_COUNT) {
            for (uint32_t trial = 0; trial < 30 && r600_has(family, opcode); trial++) {
                String text =
                    printed(arena, family, r600_section(opcode), random_encoding(family, opcode, &seed).words);
                if (!text.size || strstr(text.bytes, "CB"))
                    continue; /* a random lock may be of a mode that has no syntax */
                assert_true(string_starts_with(text, r600_rows[opcode].mnemonic));
                String again = printed(arena, family, r600_section(opcode), encoded(arena, family, text).bytes);
                assert_string_equal(again.bytes, text.bytes);
            }
        }
    }
}

static void bad_assembly_is_refused(void **state) {
    static const struct {
        const char *cpu, *text, *error;
    } rows[] = {
        {"redwood", "FROB * T0.X, T0.X,", "invalid instruction"},
        {"rv770", "BFE_INT * T0.X, T0.X, 1, 1,", "not supported on this GPU"},
        {"redwood", "MOV * T128.X, T0.X,", "out of range"},
        {"redwood", "MOV * T0.Q, T0.X,", "expected a channel"},
        {"redwood", "ADD * T0.X, T0.X", "too few operands"},
        {"redwood", "MULADD * T0.X, |T0.X|, 1, 1,", "modifier"},
        {"redwood", "ALU 128, @0, KC0[], KC1[]", "out of range"},
        {"redwood", "ALU 1, @0, KC0[CB0:3-9], KC1[]", "one or two lines"},
        {"r600", "TEX 8 @2", "out of range"},
        {"redwood", "1(0.0)", "expected"},
    };
    FOR_EACH_INDEX (index, COUNT_OF(rows))
        expect_error(assemble(build_for(state, rows[index].cpu), rows[index].text), rows[index].error);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        R600_TEST(examples_encode_and_decode),
        R600_TEST(what_is_printed_parses_to_the_same_text),
        R600_TEST(bad_assembly_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
