#include "middle/sample.h"

#include "reader/reader.h"

typedef struct {
    Sample sample;
    const char *text;
    void (*check)(Sample *sample, const void *data);
    const void *data;
} Job;

static void read_and_check(void *data) {
    Job *job = data;
    Sample *sample = &job->sample;
    String triple = STRING("amdgcn-amd-amdhsa");
    sample->module = reader_read(sample->context, "sample.ll", string_from(job->text), triple);
    FOR_EACH_INDEX (id, sample->module->globals.count) {
        const Global *global = sample->module->globals.items[id];
        if (global->kind == GLOBAL_FUNCTION && global->is_defined)
            sample->function = global->function;
    }
    sample->target = target_create(sample->context, NO_LOCATION, triple, STRING("gfx1100"), STRING(""));
    sample->log.dump.arena = sample->context->arena;
    sample->options = (MiddleOptions){.target = &sample->target, .level = 2, .verifies = true, .log = &sample->log};
    job->check(sample, job->data);
}

void with_sample(const char *text, void (*check)(Sample *sample, const void *data), const void *data) {
    Job job = {{.context = context_create()}, text, check, data};
    Status status = context_guard(job.sample.context, read_and_check, &job);
    if (status.error)
        fail_msg("line %u: %s\n%s", status.error->line, status.error->message, text);
    context_destroy(job.sample.context);
}

void sample_optimise(Sample *sample) {
    middle_run_on_module(sample->module, &sample->options);
    middle_run_on_function(sample->function, &sample->options);
}

uint64_t next_random(uint64_t *state, uint64_t limit) {
    *state += UINT64_C(0x632be59bd9b4e019);
    uint64_t number = hash_mix(hash_mix(0, *state), 1);
    return limit ? number % limit : number;
}
