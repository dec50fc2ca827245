#include "r600/harness.h"

int begin_test(void **state) {
    *state = context_create();
    return !*state;
}

int end_test(void **state) {
    context_destroy(*state);
    return 0;
}

Build build_for(void **state, const char *cpu) {
    return (Build){((Context *)*state)->arena, cpu, "2"};
}

Build nth_build(void **state, uint32_t index) {
    static const char *const cpus[] = {"cedar", "cypress", "cayman"};
    Build build = build_for(state, cpus[index / 2]);
    build.level = index % 2 ? "0" : "2";
    return build;
}

static lanec_options *options_for(Build build, const char *filetype) {
    lanec_options *options = lanec_options_create();
    assert_true(lanec_options_set(options, "mtriple", "r600--") && lanec_options_set(options, "triple", "r600--"));
    assert_true(lanec_options_set(options, "mcpu", build.cpu) && lanec_options_set(options, "O", build.level));
    assert_true(lanec_options_set(options, "filetype", filetype));
    return options;
}

static Outcome finish(Build build, lanec_result *result, lanec_options *options) {
    Outcome outcome = {.error = NULL};
    if (lanec_result_succeeded(result)) {
        outcome.output.bytes = lanec_result_output(result, &outcome.output.size);
        outcome.output = string_copy(build.arena, outcome.output);
    } else {
        const lanec_diagnostic *first = lanec_result_diagnostic(result, 0);
        outcome.error = string_copy(build.arena, string_from(first->message)).bytes;
        outcome.line = first->line;
    }
    lanec_result_destroy(result);
    lanec_options_destroy(options);
    return outcome;
}

Outcome compile(Build build, const char *ir, const char *filetype) {
    lanec_options *options = options_for(build, filetype);
    return finish(build, lanec_compile(options, &(lanec_input){"test.ll", ir, strlen(ir), 0}, 1), options);
}

Outcome assemble(Build build, const char *source) {
    lanec_options *options = options_for(build, "obj");
    return finish(build, lanec_assemble(options, &(lanec_input){"test.s", source, strlen(source), 0}), options);
}

Outcome disassemble(Build build, String object) {
    return finish(build, lanec_disassemble(NULL, &(lanec_input){"test.o", object.bytes, object.size, 0}), NULL);
}

Outcome launch(Build build, String object, const lanec_launch *dispatch) {
    return finish(build, lanec_run(NULL, &(lanec_input){"test.o", object.bytes, object.size, 0}, dispatch), NULL);
}

Outcome run(Build build, String object, uint32_t items, void *out, size_t out_size, const void *in, size_t in_size) {
    lanec_argument arguments[] = {{LANEC_ARGUMENT_BUFFER, out, out_size},
                                  {LANEC_ARGUMENT_BUFFER, arena_copy(build.arena, in, in_size), in_size}};
    return launch(build, object, &(lanec_launch){"test", 1, {items}, {items}, {0}, arguments, COUNT_OF(arguments)});
}

String succeeded(Outcome outcome) {
    if (outcome.error)
        fail_msg("line %u: %s", outcome.line, outcome.error);
    return outcome.output;
}

void expect_error(Outcome outcome, const char *part) {
    if (!outcome.error || !strstr(outcome.error, part))
        fail_msg("expected an error with '%s', but got: %s", part, outcome.error ? outcome.error : "none");
}

uint32_t count_occurrences(String text, const char *part) {
    uint32_t count = 0;
    for (const char *found = strstr(text.bytes, part); found; found = strstr(found + 1, part))
        count++;
    return count;
}

uint32_t next_random(uint64_t *seed) {
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (uint32_t)(*seed >> 32);
}
