/* Compiles a kernel through the library, and runs it in the emulator. */
#include <lanec.h>
#include <stdio.h>
#include <string.h>

int main(void) {
    const char *ir = "define amdgpu_kernel void @answer(ptr addrspace(1) %out) {\n"
                     "  store i32 42, ptr addrspace(1) %out\n"
                     "  ret void\n"
                     "}\n";
    lanec_options *options = lanec_options_create();
    lanec_options_set(options, "mtriple", "amdgcn-amd-amdhsa");
    lanec_options_set(options, "mcpu", "gfx1100");
    lanec_options_set(options, "filetype", "hsaco");
    lanec_result *compiled = lanec_compile(options, &(lanec_input){"answer.ll", ir, strlen(ir), 0}, 1);
    lanec_options_destroy(options);

    const lanec_diagnostic *diagnostic;
    for (size_t index = 0; (diagnostic = lanec_result_diagnostic(compiled, index)); index++)
        fprintf(stderr, "line %u: %s\n", diagnostic->line, diagnostic->message);

    int answer = 0;
    if (lanec_result_succeeded(compiled)) {
        lanec_input program = {.name = "answer.hsaco"};
        program.bytes = lanec_result_output(compiled, &program.size);
        lanec_argument out = {LANEC_ARGUMENT_BUFFER, &answer, sizeof answer};
        lanec_launch launch = {"answer",     .dimensions = 1,   .grid = {1},
                               .group = {1}, .arguments = &out, .argument_count = 1};
        lanec_result_destroy(lanec_run(NULL, &program, &launch));
    }
    lanec_result_destroy(compiled);
    printf("%d\n", answer);
}
