/* The table generator rejects contradictions, and says where they are. */
#include "isa/fixture.h"
#include "isa/generator/generator.h"

#define SECTION "section format=vop2 unit=valu\n"

typedef struct {
    Tables *tables;
    const char *text;
} Job;

static void read_and_link(void *data) {
    const Job *job = data;
    read_table(job->tables, context_add_source(job->tables->context, "test.table", string_from(job->text), false));
    link_operations(job->tables);
}

/* NULL where the table is accepted. */
static const Diagnostic *generate(Context *context, const char *text, Tables **tables) {
    *tables = tables_create(context);
    return context_guard(context, read_and_link, &(Job){*tables, text}).error;
}

static void contradictions_name_both_rows(void **state) {
    static const char *const cases[][2] = {
        {"v_two and v_one decode alike on gfx9", SECTION "v_one i32(i32,i32) - - 1 2 - - - - -\n"
                                                         "v_two i32(i32,i32) - - 2 2 - - - - -\n"},
        /* The second has the opcode of the first's e64 form. */
        {"v_two and v_one decode alike on gfx10", SECTION "v_one i32(i32,i32) - - - - - - 3   - -\n"
                                                          "v_two i32(i32,i32) - - - - - - 259 - - format=vop3\n"},
        /* The conditions differ, but one processor meets both. */
        {"decode alike on gfx908", SECTION "v_one i32(i32,i32) - - - 2 - - - - - needs=dl-insts\n"
                                           "v_two i32(i32,i32) - - - 2 - - - - - needs=mai-insts\n"},
        {"decode alike on gfx11", SECTION "v_one i32(i32,i32) - - - - - - - 1 - dual=4\n"
                                          "v_two i32(i32,i32) - - - - - - - 2 - dual=4\n"},
        {"v_one and v_one have the same name", SECTION "v_one i32(i32,i32) 1 - - - - - - - -\n"
                                                       "v_one i32(i32,i32) - 2 - - - - - - -\n"},
        {"v_two and v_one are spelt alike in gfx7", SECTION "v_one i32(i32,i32) 1 1 - - - - - - -\n"
                                                            "v_two i32(i32,i32) 2 2 - - - - - - - alias=v_one@gfx7\n"},
    };
    FOR_EACH_INDEX (index, COUNT_OF(cases)) {
        Tables *tables;
        const Diagnostic *error = generate(*state, cases[index][1], &tables);
        assert_non_null(error);
        if (!strstr(error->message, cases[index][0]))
            fail_msg("expected '%s', not '%s'", cases[index][0], error->message);
        assert_int_equal(error->line, 3);
        assert_int_equal(error->next->line, 2);
    }
}

static void a_faulty_row_is_named(void **state) {
    static const char *const cases[][2] = {
        {"no processor of gfx9", SECTION "v_one i32(i32,i32) - - - 1 - - 1 - - needs=wavefrontsize32\n"},
        {"no processor of gfx10", SECTION "v_one i32(i32,i32) - - - - - - 1 - - needs=mai-insts\n"},
        {"no processor of gfx10",
         SECTION "v_one i32(i32,i32) - - - - - - 1 - - needs=wavefrontsize32 unless=wavefrontsize32\n"},
        {"no generation has v_one", SECTION "v_one i32(i32,i32) - - - - - - - - -\n"},
        {"too large", SECTION "v_one i32(i32,i32) 64 - - - - - - - -\n"},
        {"no row for v_two", SECTION "v_one i32(i32,i32) 1 - - - - - - - - swapped=v_two\n"},
        {"9 opcodes", SECTION "v_one i32(i32,i32) 1 1\n"},
        {"unknown type 'i33'", SECTION "v_one i32(i33) 1 - - - - - - - -\n"},
        {"unknown name 'no-such'", SECTION "v_one i32(i32) 1 - - - - - - - - no-no-such\n"},
        {"unknown feature", SECTION "v_one i32(i32) 1 - - - - - - - - needs=wings\n"},
        {"no family", SECTION "v_{test} i32(i32) 1 - - - - - - - -\n"},
    };
    FOR_EACH_INDEX (index, COUNT_OF(cases)) {
        Tables *tables;
        const Diagnostic *error = generate(*state, cases[index][1], &tables);
        assert_non_null(error);
        if (!strstr(error->message, cases[index][0]))
            fail_msg("expected '%s', not '%s'", cases[index][0], error->message);
        assert_int_equal(error->line, 2);
    }
}

static void rows_may_share_an_opcode_where_no_target_has_both(void **state) {
    Tables *tables;
    assert_null(generate(*state,
                         SECTION "v_one i32(i32,i32) - - - - - - 2 - - needs=wavefrontsize32\n"
                                 "v_two i32(i32,i32) - - - - - - 2 - - needs=wavefrontsize64\n",
                         &tables));
    assert_int_equal(tables->decoding[COLUMN_GFX10][decoding_slot(FORMAT_VOP2, 2)], 2);
    assert_int_equal(tables->operations.items[2]->cells[COLUMN_GFX10].form.rival, 1);
}

static void a_family_makes_a_row_for_each_member(void **state) {
    Tables *tables;
    assert_null(generate(*state,
                         "family test\n  lt 1 mirror=gt\n  gt 4 mirror=lt\n" SECTION
                         "v_{test}_i32 i32(i32,i32) - - - 8 - - - 16 -\n  rename=v_{}_b32@gfx11\n",
                         &tables));
    const Cell *cells = tables->operations.items[2]->cells;
    assert_int_equal(cells[COLUMN_GFX9].form.code, 12);
    assert_int_equal(cells[COLUMN_GFX11].form.code, 20);
    assert_true(string_is(cells[COLUMN_GFX9].mnemonic, "v_gt_i32") &&
                string_is(cells[COLUMN_GFX11].mnemonic, "v_gt_b32"));
    assert_int_equal(tables->infos[2].swapped, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(contradictions_name_both_rows),
        cmocka_unit_test(a_faulty_row_is_named),
        cmocka_unit_test(rows_may_share_an_opcode_where_no_target_has_both),
        cmocka_unit_test(a_family_makes_a_row_for_each_member),
    };
    return cmocka_run_group_tests(tests, create_context, destroy_context);
}
