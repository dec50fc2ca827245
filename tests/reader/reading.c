#include "reader/reading.h"

#include "ir/print.h"
#include "ir/verify.h"

#include <stdio.h>

typedef struct {
    const ReaderInput *inputs;
    uint32_t count;
    Reading reading;
} Job;

static void read_and_print(void *data) {
    Job *job = data;
    Module *module = reader_link(job->reading.context, job->inputs, job->count, STRING(""), 2);
    FOR_EACH_INDEX (index, module->globals.count)
        if (module->globals.items[index]->function)
            ir_verify(module->globals.items[index]->function);
    Buffer listing = {.arena = module->arena};
    ir_print_module(&listing, module);
    buffer_append_char(&listing, 0);
    job->reading.module = module;
    job->reading.listing = listing.bytes;
}

Reading read_inputs(const ReaderInput *inputs, uint32_t count) {
    Job job = {inputs, count, {.context = context_create()}};
    job.reading.error = context_guard(job.reading.context, read_and_print, &job).error;
    if (job.reading.error)
        job.reading.listing = job.reading.error->message;
    return job.reading;
}

Reading read_bytes(String bytes) {
    return read_inputs(&(ReaderInput){.name = "input", .bytes = bytes}, 1);
}

void assert_contains(const char *text, const char *part) {
    if (!strstr(text, part))
        fail_msg("expected\n%s\nin\n%s", part, text);
}

String output_of(Arena *arena, const char *command) {
    Buffer output = {.arena = arena};
    FILE *pipe = popen(command, "r"); // NOLINT(bugprone-command-processor): the commands are the tests' own
    assert_non_null(pipe);
    for (int byte; (byte = fgetc(pipe)) != EOF;)
        buffer_append_char(&output, (char)byte);
    return pclose(pipe) == 0 ? buffer_string(&output) : (String){0};
}
