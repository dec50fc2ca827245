/* isa/generator/main.c: generate_tables HEADER SOURCE TABLE... */
#include "isa/generator/generator.h"
#include "isa/generator/r600.h"

#include <stdio.h>

enum { HEADER_ARGUMENT = 1, SOURCE_ARGUMENT, FIRST_TABLE_ARGUMENT };

typedef struct {
    Context *context;
    int argument_count;
    char **arguments;
} Job;

static bool read_file(const char *path, Buffer *contents) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    char block[BUFSIZ];
    while (!feof(file) && !ferror(file))
        buffer_append(contents, block, fread(block, 1, sizeof block, file));
    bool is_whole = !ferror(file);
    fclose(file);
    return is_whole;
}

/* A file that would not change is left alone, so that what depends on it is not rebuilt. */
static void update_file(const Tables *tables, const char *path, void (*write)(const Tables *, Buffer *)) {
    Buffer old = {.arena = tables->arena}, fresh = {.arena = tables->arena};
    write(tables, &fresh);
    if (read_file(path, &old) && string_equal(buffer_string(&old), buffer_string(&fresh)))
        return;
    FILE *file = fopen(path, "wb");
    bool is_written = file && fwrite(fresh.bytes, 1, fresh.size, file) == fresh.size;
    if (!file || fclose(file) != 0 || !is_written)
        context_fail(tables->context, NO_LOCATION, "cannot write %s", path);
}

static void generate(void *data) {
    const Job *job = data;
    Arena *arena = job->context->arena;
    Tables *tables = tables_create(job->context);
    for (int index = FIRST_TABLE_ARGUMENT; index < job->argument_count; index++) {
        const char *path = job->arguments[index];
        Buffer text = {.arena = arena};
        if (!read_file(path, &text))
            context_fail(job->context, NO_LOCATION, "cannot read %s", path);
        read_table(tables, context_add_source(job->context, path, buffer_string(&text), false));
    }
    link_operations(tables);
    check_r600_rows(job->context);
    update_file(tables, job->arguments[HEADER_ARGUMENT], write_opcodes);
    update_file(tables, job->arguments[SOURCE_ARGUMENT], write_tables);
}

int main(int argument_count, char **arguments) {
    if (argument_count <= FIRST_TABLE_ARGUMENT) {
        fputs("usage: generate_tables HEADER SOURCE TABLE...\n", stderr);
        return 1;
    }
    Job job = {context_create(), argument_count, arguments};
    if (!job.context)
        return 1;
    bool failed = context_guard(job.context, generate, &job).error != NULL;
    for (const Diagnostic *next = job.context->first_diagnostic; next; next = next->next) {
        if (next->file)
            fprintf(stderr, "%s:%u:%u: ", next->file, next->line, next->column);
        fprintf(stderr, "%s: %s\n", next->severity == SEVERITY_NOTE ? "note" : "error", next->message);
    }
    context_destroy(job.context);
    return failed;
}
