/* Programs written by hand: what the emulator computes, and what it refuses. */
#include "r600/harness.h"

enum { LANES = 4 };

/* Four registers, two stack entries and 16 bytes of LDS. */
static Outcome run_program(Build build, const char *program, uint32_t out[LANES]) {
    static const uint32_t in[LANES] = {3, 0, 5, 1};
    String source = string_format(build.arena,
                                  ".section .AMDGPU.config\n.long 0x288d4, 0x204, 0x288e8, 4\n"
                                  ".text\n.type test,@function\ntest:\n%s\n",
                                  program);
    return run(build, succeeded(assemble(build, source.bytes)), LANES, out, LANES * sizeof *out, in, sizeof in);
}

static void sums_in_a_loop_that_lanes_leave_apart(void **state) {
    static const char program[] = "ALU 6, @14, KC0[CB0:0-32], KC1[]\n"
                                  "TEX 0 @12\n"
                                  "LOOP_START_DX10 @9\n"
                                  "ALU_PUSH_BEFORE 0, @21, KC0[], KC1[]\n"
                                  "JUMP @7 POP:1\n"
                                  "LOOP_BREAK @8\n"
                                  "POP @7 POP:1\n"
                                  "ALU 1, @22, KC0[], KC1[]\n"
                                  "END_LOOP @3\n"
                                  "MEM_RAT_CACHELESS STORE_RAW T2.X, T1.X, 1\n"
                                  "CF_END\n"
                                  "PAD\n"
                                  "VTX_READ_32 T3._X, T3.Y, 0, #1\n"
                                  "MOV T2.X, 0.0,\n"
                                  "LSHL T3.Y, T0.X, literal.x,\n"
                                  "LSHR * T3.Z, KC0[2].Y, literal.x,\n"
                                  "2, 0\n"
                                  "ADD_INT T1.X, PV.Z, T0.X,\n"
                                  "NOP T0.Y (MASKED),\n"
                                  "ADD_INT * T3.Y, PV.Y, KC0[2].Z,\n"
                                  "PRED_SETE_INT * ExecMask,PredicateBit (MASKED), T3.Y, 0.0,\n"
                                  "ADD_INT T2.X, T2.X, T3.Y,\n"
                                  "SUB_INT * T3.Y, T3.Y, 1,\n";
    uint32_t out[LANES];
    succeeded(run_program(build_for(state, "redwood"), program, out));
    assert_memory_equal(out, ((uint32_t[]){6, 0, 15, 1}), sizeof out);
}

static void refuses_illegal_alu_clauses(void **state) {
    static const struct {
        const char *cpu, *clause, *error;
    } rows[] = {
        {"redwood", "ADD T0.X, T0.X, T1.X,\nADD * T0.Y, T2.X, T3.X,", "read ports"},
        {"redwood", "MULADD * T0.X, KC0[0].X, KC0[1].X, KC0[2].X,", "read ports"},
        {"redwood", "MOV T0.X, 1,\nCNDE * T1.X, 1, 0.0, 1.0,", "read ports"},
        {"redwood", "SIN T0.X, 1.0,\nCOS * T0.Y, 1.0,", "transcendental slot"},
        {"redwood", "MOV T0.X, 1,\nBCNT_INT * T1.X, 1,", "slot is taken"},
        {"cayman", "MOV T0.X, 1,\nMOV * T1.X, 1,", "slot is taken"},
        {"cayman", "MULLO_INT * T0.X, 1, 1,", "not repeated"},
        {"redwood", "MOV T0.X, 1,\nMOV * T0.X, 1,", "write one register"},
        {"redwood", "MOV T0.X, 1,", "ends within a group"},
        {"redwood", "MOV * T0.X, literal.x,", "before the group's literals"},
        {"redwood", "MOV * T0.X, PV.X,", "previous group"},
        {"redwood", "MOV * T4.X, 1,", "declares 4 registers"},
        {"redwood", "MOV * T0.X, KC1[0].X,", "not locked"},
        {"redwood", "MOV * T0.X, T(0 + AR.x).X+,", "AR is used before"},
        {"redwood", "MOV * T0.X, OQAP,", "queue is empty"},
        {"redwood", "LDS_READ_RET * OQAP, 0.0,", "left in the LDS queue"},
        {"redwood", "LDS_WRITE * 1, 1,", "misaligned"},
        {"redwood", "LDS_WRITE * literal.x, 1,\n16, 0", "which has 16 bytes"},
    };
    FOR_EACH_INDEX (index, COUNT_OF(rows)) {
        Build build = build_for(state, rows[index].cpu);
        String program = string_format(build.arena, "ALU %u, @2, KC0[CB0:0-32], KC1[]\nCF_END\n%s",
                                       count_occurrences(string_from(rows[index].clause), "\n"), rows[index].clause);
        uint32_t out[LANES];
        expect_error(run_program(build, program.bytes, out), rows[index].error);
    }
}

static void refuses_illegal_control_flow(void **state) {
    static const struct {
        const char *program, *error;
    } rows[] = {
        {"POP @1 POP:1\nCF_END", "not a push"},
        {"PUSH @1 POP:0\nCF_END", "ends with entries"},
        {"LOOP_START_DX10 @4\nLOOP_START_DX10 @4\nPUSH @3 POP:0\nCF_END", "outgrows the 2 entries"},
        {"LOOP_BREAK @1\nCF_END", "no loop"},
        {"PAD", "left the kernel's code"},
        {"TEX 0 @1\nVTX_READ_32 T0.X, T0.X, 0, #1", "even address"},
        {"TEX 16 @2\nCF_END", "too long"},
        {"MEM_RAT_CACHELESS STORE_RAW T0.X, T1.X, 1", "in no buffer"},
    };
    FOR_EACH_INDEX (index, COUNT_OF(rows)) {
        uint32_t out[LANES];
        expect_error(run_program(build_for(state, "redwood"), rows[index].program, out), rows[index].error);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        R600_TEST(sums_in_a_loop_that_lanes_leave_apart),
        R600_TEST(refuses_illegal_alu_clauses),
        R600_TEST(refuses_illegal_control_flow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
