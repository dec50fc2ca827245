#include "fuzz/targets.h"

#include "asm/r600/listing.h"
#include "ir/print.h"
#include "ir/verify.h"
#include "isa/parse.h"
#include "lanec.h"
#include "reader/reader.h"

#include <stdio.h>

static bool is_acceptable(const char *message) {
    if (!string_starts_with(string_from(message), "internal error") && strcmp(message, "out of memory") != 0)
        return true;
    (void)fprintf(stderr, "finding: %s\n", message);
    return false;
}

/* Destroys the result. */
static bool ended_well(lanec_result *result) {
    bool is_well = true, has_error = false;
    const lanec_diagnostic *diagnostic;
    for (size_t index = 0; (diagnostic = lanec_result_diagnostic(result, index)); index++) {
        is_well &= is_acceptable(diagnostic->message);
        has_error |= diagnostic->severity == LANEC_ERROR;
    }
    if (has_error == lanec_result_succeeded(result))
        is_well = is_acceptable("internal error: the status and the diagnostics disagree");
    lanec_result_destroy(result);
    return is_well;
}

typedef struct {
    Context *context;
    String bytes;
} Attempt;

static bool attempt(void (*job)(void *data), String bytes) {
    Attempt attempt = {context_create(), bytes};
    const Diagnostic *error = context_guard(attempt.context, job, &attempt).error;
    bool is_well = !error || is_acceptable(error->message);
    context_destroy(attempt.context);
    return is_well;
}

static void read_module(void *data) {
    const Attempt *attempt = data;
    Module *module = reader_read(attempt->context, "input", attempt->bytes, STRING(""));
    FOR_EACH_INDEX (index, module->globals.count)
        if (module->globals.items[index]->function)
            ir_verify(module->globals.items[index]->function);
    ir_print_module(&(Buffer){.arena = module->arena}, module);
}

static bool is_bitcode(String bytes) {
    return string_starts_with(bytes, "BC\300\336") || string_starts_with(bytes, "\336\300\027\013");
}

bool fuzz_ir_text(String bytes) {
    return is_bitcode(bytes) || attempt(read_module, bytes);
}

bool fuzz_bitcode(String bytes) {
    return !is_bitcode(bytes) || attempt(read_module, bytes);
}

static lanec_input output_of(const lanec_result *result) {
    lanec_input output = {.name = "output"};
    output.bytes = lanec_result_output(result, &output.size);
    return output;
}

/* The arguments are those of the kernels in tests/execute/cases. */
static bool runs_well(const lanec_input *program) {
    uint64_t output[64] = {0}, input[64] = {0};
    const lanec_argument arguments[] = {{LANEC_ARGUMENT_BUFFER, output, sizeof output},
                                        {LANEC_ARGUMENT_BUFFER, input, sizeof input}};
    lanec_options *options = lanec_options_create();
    lanec_options_set(options, "instruction-limit", "200");
    lanec_launch launch = {"test", 1, {2}, {2}, {0}, arguments, COUNT_OF(arguments)};
    bool is_well = ended_well(lanec_run(options, program, &launch));
    lanec_options_destroy(options);
    return is_well;
}

bool fuzz_elf(String bytes) {
    const lanec_input input = {"input", bytes.bytes, bytes.size, 0};
    return ended_well(lanec_disassemble(NULL, &input)) && ended_well(lanec_stats(NULL, &input, 1)) &&
           ended_well(lanec_check(NULL, &input)) && ended_well(lanec_link(NULL, &input, 1)) && runs_well(&input);
}

typedef struct {
    char cpu[32], features[64];
    const char *triple;
    String rest;
} Heading;

static Heading read_heading(String bytes) {
    const char *end = bytes.size ? memchr(bytes.bytes, '\n', bytes.size) : NULL;
    size_t size = end ? (size_t)(end - bytes.bytes) + 1 : 0;
    Heading heading = {.rest = {bytes.bytes + size, bytes.size - size}};
    char line[sizeof heading.cpu + sizeof heading.features] = "";
    if (size)
        memcpy(line, bytes.bytes, MIN(size, sizeof line - 1));
    (void)sscanf(line, ";%31s %63s", heading.cpu, heading.features);
    heading.triple = string_starts_with(string_from(heading.cpu), "gfx") ? "amdgcn-amd-amdhsa" : "r600--";
    return heading;
}

static lanec_options *options_for(const Heading *heading) {
    lanec_options *options = lanec_options_create();
    lanec_options_set(options, "triple", heading->triple);
    lanec_options_set(options, "mcpu", heading->cpu);
    lanec_options_set(options, "mattr", heading->features);
    return options;
}

bool fuzz_assembly(String bytes) {
    Heading heading = read_heading(bytes);
    const lanec_input input = {"input", bytes.bytes, bytes.size, 0};
    lanec_options *options = options_for(&heading);
    lanec_options_set(options, "show-encoding", NULL);
    bool is_well = ended_well(lanec_assemble(options, &input));
    lanec_options_set(options, "filetype", "hsaco");
    lanec_result *program = lanec_assemble(options, &input);
    if (lanec_result_succeeded(program))
        is_well &= ended_well(lanec_check(options, &input));
    lanec_options_destroy(options);
    return ended_well(program) && is_well;
}

bool fuzz_compiler(String bytes) {
    Heading heading = read_heading(bytes);
    lanec_options *options = options_for(&heading);
    lanec_options_set(options, "mtriple", heading.triple);
    lanec_options_set(options, "filetype", "obj");
    lanec_options_set(options, "verify-machineinstrs", NULL);
    lanec_options_set(options, "j", "1");
    lanec_result *object = lanec_compile(options, &(lanec_input){"input", bytes.bytes, bytes.size, 0}, 1);
    lanec_options_destroy(options);
    const lanec_input output = output_of(object);
    bool is_well = !lanec_result_succeeded(object) || ended_well(lanec_disassemble(NULL, &output));
    return ended_well(object) && is_well;
}

/* Whatever decodes, and can be written as text, must parse to the same code. The disassembler prints the rest as data.
 */
static void require_round_trip(Context *context, const Target *target, const Instruction *decoded, uint32_t count) {
    Buffer text = {.arena = context->arena};
    isa_print(&text, target, decoded, STRING(""));
    EncodedInstruction encoded;
    if (isa_encode(target, decoded, &encoded) || encoded.word_count != count || !isa_prints_exactly(target, decoded))
        return;
    ParsedInstruction parsed;
    bool parses =
        isa_parse(&(InstructionSyntax){.target = target, .arena = context->arena}, buffer_string(&text), &parsed);
    if (!parses || parsed.encoded.word_count != count ||
        memcmp(encoded.words, parsed.encoded.words, count * sizeof *encoded.words) != 0)
        context_fail(context, NO_LOCATION, "internal error: '%.*s' does not assemble to the words that it came from",
                     STRING_ARGUMENTS(text));
}

static void decode_words(void *data) {
    const Attempt *attempt = data;
    Context *context = attempt->context;
    Heading heading = read_heading(attempt->bytes);
    Target target = target_create(context, NO_LOCATION, string_from(heading.triple), string_from(heading.cpu),
                                  string_from(heading.features));
    const uint32_t *words = arena_copy(context->arena, heading.rest.bytes, heading.rest.size);
    if (target_is_r600(&target)) {
        r600_list_program(context, &(Buffer){.arena = context->arena}, &target,
                          &(R600Listing){{(const char *)words, heading.rest.size}, .shows_encoding = true});
        return;
    }
    for (size_t offset = 0, size = heading.rest.size / sizeof *words; offset < size;) {
        Instruction decoded[2];
        uint32_t count = isa_decode(&target, words + offset, size - offset, decoded);
        if (count)
            require_round_trip(context, &target, decoded, count);
        offset += MAX(count, 1);
    }
}

bool fuzz_decoder(String bytes) {
    return attempt(decode_words, bytes);
}
