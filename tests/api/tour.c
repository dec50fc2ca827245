#include "api/tour.h"

#include "support/map.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_STEPS = 12 };

const char kernel_ir[] = "target triple = \"amdgcn-amd-amdhsa\"\n"
                         "@table = addrspace(4) constant [2 x i32] [i32 5, i32 7]\n"
                         "@pointer = addrspace(1) global ptr addrspace(4) @table\n"
                         "%word = type {i32}\n"
                         "attributes #0 = {nounwind}\n"
                         "define i32 @look_up(i32 %i) noinline {\n"
                         "  %p = getelementptr %word, ptr addrspace(4) @table, i32 %i\n"
                         "  %v = load i32, ptr addrspace(4) %p\n"
                         "  ret i32 %v\n"
                         "}\n"
                         "define amdgpu_kernel void @first(ptr addrspace(1) %out, i32 %i) {\n"
                         "  %v = call i32 @look_up(i32 %i) #0\n"
                         "  %p = getelementptr [3 x %word], ptr addrspace(1) %out, i32 0\n"
                         "  store i32 %v, ptr addrspace(1) %p\n"
                         "  ret void\n"
                         "}\n";

/* The host's arithmetic folds the first two values, and its strtof reads the third, whose bits are s_nop. */
static const char floats_ir[] = "target triple = \"amdgcn-amd-amdhsa\"\n"
                                "define double @inexact() {\n"
                                "  %third = fdiv double 1.0, 3.0\n"
                                "  ret double %third\n"
                                "}\n"
                                "define double @denormal() {\n"
                                "  %half = fmul double 0x0010000000000000, 0.5\n"
                                "  ret double %half\n"
                                "}\n"
                                "define void @spelt() {\n"
                                "  call void asm sideeffect \".float -1.0\", \"\"()\n"
                                "  ret void\n"
                                "}\n";

static const char r600_ir[] = "target triple = \"r600--\"\n"
                              "define amdgpu_kernel void @k(ptr addrspace(1) %out) \"target-cpu\"=\"redwood\" {\n"
                              "  store i32 1, ptr addrspace(1) %out\n"
                              "  ret void\n"
                              "}\n";

typedef struct {
    Tour tour;
    lanec_result *results[MOST_STEPS];
    uint32_t count;
} Steps;

lanec_input text_input(const char *name, const char *text) {
    return (lanec_input){name, text, strlen(text), 0};
}

static void note_failure(Steps *steps, const char *message) {
    if (!steps->tour.failure[0])
        snprintf(steps->tour.failure, sizeof steps->tour.failure, "%s", message);
}

static void digest(Steps *steps, String bytes) {
    steps->tour.digest = hash_mix(steps->tour.digest, hash_string(bytes));
}

/* Returns the output, which lasts to the end of the tour. The step must succeed, or fail with `expected_error`. */
static lanec_input step(Steps *steps, lanec_result *result, const char *expected_error) {
    steps->results[steps->count++] = result;
    lanec_input output = {.name = "output"};
    output.bytes = lanec_result_output(result, &output.size);
    digest(steps, (String){output.bytes, output.size});
    String page;
    page.bytes = lanec_result_report(result, &page.size);
    digest(steps, page);
    const lanec_diagnostic *diagnostic;
    for (size_t index = 0; (diagnostic = lanec_result_diagnostic(result, index)); index++) {
        digest(steps, string_from(diagnostic->message));
        if (!expected_error || !strstr(diagnostic->message, expected_error))
            note_failure(steps, diagnostic->message);
    }
    if (lanec_result_succeeded(result) != !expected_error)
        note_failure(steps, "a step ended otherwise than it should, with no diagnostic");
    return output;
}

static void run_kernel(Steps *steps, const lanec_input *program) {
    uint32_t out = 0, index = 1;
    lanec_argument arguments[] = {{LANEC_ARGUMENT_BUFFER, &out, sizeof out},
                                  {LANEC_ARGUMENT_VALUE, &index, sizeof index}};
    step(steps, lanec_run(NULL, program, &(lanec_launch){"first", 1, {1}, {1}, {0}, arguments, 2}), NULL);
    if (out != 7)
        note_failure(steps, "the kernel gave a wrong answer");
}

Tour take_tour(const lanec_options *options) {
    Steps steps = {0};
    lanec_input kernel = text_input("kernel.ll", kernel_ir), floats = text_input("floats.ll", floats_ir);
    lanec_input r600 = text_input("r600.ll", r600_ir), broken = text_input("broken.ll", "define void @f() { oops }");
    lanec_input object = step(&steps, lanec_compile(options, &kernel, 1), NULL);
    lanec_input listing = step(&steps, lanec_disassemble(NULL, &object), NULL);
    lanec_input again = step(&steps, lanec_assemble(options, &listing), NULL);
    lanec_input program = step(&steps, lanec_link(NULL, &again, 1), NULL);
    step(&steps, lanec_check(NULL, &program), NULL);
    step(&steps, lanec_stats(NULL, &program, 1), NULL);
    run_kernel(&steps, &program);
    step(&steps, lanec_compile(options, &floats, 1), NULL);
    step(&steps, lanec_compile(NULL, &r600, 1), NULL);
    step(&steps, lanec_compile(options, &broken, 1), "oops");
    FOR_EACH_INDEX (index, steps.count)
        lanec_result_destroy(steps.results[index]);
    return steps.tour;
}

lanec_options *tour_options(const char *cpu, const char *threads) {
    lanec_options *options = lanec_options_create();
    if (lanec_options_set(options, "mcpu", cpu) && lanec_options_set(options, "j", threads) &&
        lanec_options_set(options, "filetype", "obj") && lanec_options_set(options, "report", NULL))
        return options;
    lanec_options_destroy(options);
    return NULL;
}

uint32_t round_count(uint32_t usual) {
    const char *given = getenv("LANEC_ROUNDS");
    return given ? (uint32_t)strtoul(given, NULL, 10) : usual;
}
