#include "api/assemble.h"

#include "asm/print.h"
#include "asm/source/scan.h"

static Target choose_target(const Job *job, const Source *source) {
    Context *context = job->context;
    const String *values = job->options->values;
    String triple = job_triple(job, OPTION_TRIPLE, OPTION_ARCH), cpu = values[OPTION_MCPU];
    DeclaredTarget declared =
        triple.size && cpu.size ? (DeclaredTarget){0} : assembly_declared_target(context->arena, source->text);
    if (!triple.size)
        triple = declared.triple.size ? declared.triple : STRING("amdgcn-amd-amdhsa");
    Target target = target_create(context, NO_LOCATION, triple, cpu.size ? cpu : declared.cpu,
                                  values[OPTION_MATTR].size ? values[OPTION_MATTR] : declared.features);
    job_set_code_object_version(job, NO_LOCATION, &target, 0);
    return target;
}

AssemblerOptions job_assembler_options(const Job *job) {
    return (AssemblerOptions){
        .definitions = job->options->values[OPTION_DEFSYM],
        .read_file = job->options->file_reader,
        .read_file_data = job->options->file_reader_data,
        .shows_encoding = option_switch(job->context, job->options, OPTION_SHOW_ENCODING),
    };
}

/* By the first line that is no comment. */
static bool is_llvm_ir(String text) {
    static const char openings[][20] = {
        "BC\300\336", "source_filename = \"", "target datalayout", "target triple", "define ", "declare ", "@"};
    String line = {0};
    while (text.size && (!line.size || line.bytes[0] == ';'))
        line = trim(split_off(&text, '\n'));
    FOR_EACH_INDEX (index, COUNT_OF(openings))
        if (string_starts_with(line, openings[index]))
            return true;
    return false;
}

ObjectFile *job_assemble(Job *job, const AssemblerOptions *options) {
    const Source *source = job_add_source(job, 0, false);
    if (object_is_elf(source->text))
        context_fail(job->context, NO_LOCATION, "%s is an object, not assembly; `lanec dis` prints it", source->name);
    if (is_llvm_ir(source->text))
        context_fail(job->context, NO_LOCATION, "%s is LLVM IR, not assembly; `lanec compile` reads it", source->name);
    Target target = choose_target(job, source);
    ObjectFile *object = object_create(job->context, (SourceLocation){source->first_position}, &target);
    assemble_source(object, source, options);
    return object;
}

static void assemble(Job *job) {
    Buffer text = {.arena = job->context->arena};
    AssemblerOptions options = job_assembler_options(job);
    if (option_switch(job->context, job->options, OPTION_DISASSEMBLE)) {
        const Source *source = job_add_source(job, 0, false);
        Target target = choose_target(job, source);
        disassemble_byte_values(job->context, &text, &target, source, options.shows_encoding);
    } else if (job_filetype(job) == FILETYPE_ASSEMBLY) {
        options.echo = &text;
        job_assemble(job, &options);
    } else {
        job_write_object(job, job_assemble(job, &options));
        return;
    }
    job->output = buffer_string(&text);
}

lanec_result *lanec_assemble(const lanec_options *options, const lanec_input *input) {
    return job_perform(options, input, 1, assemble, NULL);
}
