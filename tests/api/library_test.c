/* The library as a caller sees it: results, threads, and input that is damaged at random. */
#include "lanec.h"
#include "support/map.h"
#include "testing.h"

#include <pthread.h>
#include <stdlib.h>

enum { THREAD_COUNT = 4, ROUNDS = 20, MUTATIONS = 3000 };

static const char kernel_ir[] = "target triple = \"amdgcn-amd-amdhsa\"\n"
                                "@table = addrspace(4) constant [2 x i32] [i32 5, i32 7]\n"
                                "@pointer = addrspace(1) global ptr addrspace(4) @table\n"
                                "define i32 @look_up(i32 %i) noinline {\n"
                                "  %p = getelementptr i32, ptr addrspace(4) @table, i32 %i\n"
                                "  %v = load i32, ptr addrspace(4) %p\n"
                                "  ret i32 %v\n"
                                "}\n"
                                "define amdgpu_kernel void @first(ptr addrspace(1) %out, i32 %i) {\n"
                                "  %v = call i32 @look_up(i32 %i)\n"
                                "  store i32 %v, ptr addrspace(1) %out\n"
                                "  ret void\n"
                                "}\n";

static lanec_input text_input(const char *name, const char *text) {
    return (lanec_input){name, text, strlen(text), 0};
}

static lanec_input output_of(const lanec_result *result) {
    lanec_input input = {.name = "output"};
    assert_true(lanec_result_succeeded(result));
    input.bytes = lanec_result_output(result, &input.size);
    return input;
}

static lanec_options *options_for(const char *filetype) {
    lanec_options *options = lanec_options_create();
    assert_true(lanec_options_set(options, "mcpu", "gfx1030"));
    assert_true(lanec_options_set(options, "filetype", filetype));
    return options;
}

static lanec_result *compile_kernel(const char *filetype) {
    lanec_options *options = options_for(filetype);
    lanec_input input = text_input("kernel.ll", kernel_ir);
    lanec_result *result = lanec_compile(options, &input, 1);
    lanec_options_destroy(options);
    return result;
}

static void a_diagnostic_outlives_its_input(void **state) {
    (void)state;
    char *name = strdup("bad.s"), *text = strdup("s_nop 0\n  .lonk 1\n");
    lanec_input input = text_input(name, text);
    lanec_result *result = lanec_assemble(NULL, &input);
    free(name);
    free(text);
    const lanec_diagnostic *diagnostic = lanec_result_diagnostic(result, 0);
    assert_false(lanec_result_succeeded(result));
    assert_string_equal(diagnostic->file, "bad.s");
    assert_int_equal(diagnostic->line, 2);
    assert_int_equal(diagnostic->column, 3);
    assert_string_equal(diagnostic->line_text, "  .lonk 1");
    assert_null(lanec_result_diagnostic(result, 1));
    lanec_result_destroy(result);
}

static void misuse_is_an_error(void **state) {
    (void)state;
    lanec_options *options = options_for("exe");
    assert_false(lanec_options_set(options, "no-such-option", "1"));
    lanec_input input = text_input(NULL, kernel_ir);
    lanec_result *results[] = {lanec_compile(options, &input, 1), lanec_compile(NULL, NULL, 0),
                               lanec_disassemble(NULL, &input), NULL};
    FOR_EACH_INDEX (index, COUNT_OF(results)) {
        assert_false(lanec_result_succeeded(results[index]));
        assert_int_equal(lanec_result_diagnostic(results[index], 0)->severity, LANEC_ERROR);
        lanec_result_destroy(results[index]);
    }
    lanec_options_destroy(options);
}

typedef struct {
    const lanec_options *options;
    lanec_input expected;
    uint32_t agreements;
} Caller;

static void *compile_repeatedly(void *data) {
    Caller *caller = data;
    lanec_input input = text_input("kernel.ll", kernel_ir);
    FOR_EACH_INDEX (round, ROUNDS) {
        lanec_result *result = lanec_compile(caller->options, &input, 1);
        size_t size;
        const void *bytes = lanec_result_output(result, &size);
        caller->agreements += size == caller->expected.size && memcmp(bytes, caller->expected.bytes, size) == 0;
        lanec_result_destroy(result);
    }
    return NULL;
}

static void threads_change_nothing(void **state) {
    (void)state;
    lanec_result *alone = compile_kernel("hsaco");
    lanec_options *options = options_for("hsaco");
    lanec_options_set(options, "j", "2");
    Caller callers[THREAD_COUNT];
    pthread_t threads[THREAD_COUNT];
    FOR_EACH_INDEX (index, THREAD_COUNT) {
        callers[index] = (Caller){options, output_of(alone), 0};
        assert_int_equal(pthread_create(&threads[index], NULL, compile_repeatedly, &callers[index]), 0);
    }
    FOR_EACH_INDEX (index, THREAD_COUNT) {
        pthread_join(threads[index], NULL);
        assert_int_equal(callers[index].agreements, ROUNDS);
    }
    lanec_options_destroy(options);
    lanec_result_destroy(alone);
}

static void expect_an_answer(lanec_result *result) {
    assert_non_null(result);
    assert_true(lanec_result_succeeded(result) || lanec_result_diagnostic(result, 0));
    lanec_result_destroy(result);
}

static void damage(const char *filetype, void (*use)(const lanec_input *input)) {
    lanec_result *original = compile_kernel(filetype);
    lanec_input whole = output_of(original);
    const char *bytes = whole.bytes;
    uint64_t random = 1;
    FOR_EACH_INDEX (round, MUTATIONS) {
        size_t size = round % 50 ? whole.size : (random = hash_mix(random, 1)) % whole.size + 1;
        char *copy = memcpy(malloc(size), bytes, size);
        FOR_EACH_INDEX (change, 1 + round % 4) {
            random = hash_mix(random, round);
            copy[random % size] = change % 2 ? (char)(random >> 40) : bytes[(random >> 32) % size];
        }
        use(&(lanec_input){"damaged", copy, size, 0});
        free(copy);
    }
    lanec_result_destroy(original);
}

static void inspect(const lanec_input *input) {
    expect_an_answer(lanec_disassemble(NULL, input));
    expect_an_answer(lanec_stats(NULL, input, 1));
}

static void inspect_and_link(const lanec_input *input) {
    inspect(input);
    expect_an_answer(lanec_link(NULL, input, 1));
}

static void assemble(const lanec_input *input) {
    lanec_options *options = options_for("hsaco");
    expect_an_answer(lanec_assemble(options, input));
    lanec_options_destroy(options);
}

static void damaged_input_gets_an_answer(void **state) {
    (void)state;
    damage("obj", inspect_and_link);
    damage("hsaco", inspect);
    damage("asm", assemble);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_diagnostic_outlives_its_input),
        cmocka_unit_test(misuse_is_an_error),
        cmocka_unit_test(threads_change_nothing),
        cmocka_unit_test(damaged_input_gets_an_answer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
