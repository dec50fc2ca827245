#include "asm/source/input.h"

#include "asm/source/scan.h"

enum { DEEPEST_INPUT = 200, MOST_EXPANDED_DIAGNOSTICS = 1000 };
/* The work stays in proportion to the input. A use of a macro takes as long as reading some bytes. */
enum { FREE_EXPANDED_BYTES = 16 << 20, EXPANDED_BYTES_PER_BYTE = 64, BYTES_PER_EXPANSION = 16 };

static _Noreturn void give_up(Assembler *assembler, const char *reason) {
    assembler->has_given_up = true;
    context_fail(assembler->context, assembler->statement_location, "%s", reason);
}

void run_past_errors(Assembler *assembler, void (*job)(void *data), void *data) {
    Context *context = assembler->context;
    for (Status status; (status = context_guard(context, job, data)).error;)
        if (status.error == &context->out_of_memory || assembler->has_given_up)
            context_unwind(context, status.error);
}

void push_input(Assembler *assembler, InputFrame frame) {
    if (assembler->frames.count >= DEEPEST_INPUT)
        give_up(assembler, "macros and included files are nested more than 200 deep");
    charge_expansion(assembler, BYTES_PER_EXPANSION, 1);
    frame.rest = frame.text;
    frame.condition_count = assembler->conditions.count;
    ARRAY_PUSH(assembler->arena, assembler->frames, frame);
}

void charge_expansion(Assembler *assembler, uint64_t size, uint64_t times) {
    assembler->expanded_bytes += (size + 1) * times;
    if (assembler->expanded_bytes > FREE_EXPANDED_BYTES + EXPANDED_BYTES_PER_BYTE * assembler->source_bytes)
        give_up(assembler, "macros and repetitions make more than 16 MiB of text beyond 64 times the source's size, "
                           "which is the limit");
}

/* Where the string or character that starts at `index` ends. */
static size_t skip_quoted(String text, size_t index) {
    if (text.bytes[index] == '\'')
        return index + 2 < text.size && text.bytes[index + 2] == '\'' && text.bytes[index + 1] != '\n' ? index + 3
                                                                                                       : index + 1;
    for (index++; index < text.size && text.bytes[index] != '\n'; index++) {
        if (text.bytes[index] == '"')
            return index + 1;
        index += text.bytes[index] == '\\' && index + 1 < text.size && text.bytes[index + 1] != '\n';
    }
    return index;
}

/* Where the block comment that starts at `index` ends, or 0. */
static size_t skip_block_comment(String text, size_t index) {
    for (index += 2; index + 1 < text.size; index++)
        if (text.bytes[index] == '*' && text.bytes[index + 1] == '/')
            return index + 2;
    return 0;
}

/* Block comments become blanks in a copy, so that columns stay right. */
static String cut_statement(Assembler *assembler, InputFrame *frame) {
    static const bool is_special[UINT8_MAX + 1] = {
        ['\n'] = true, [';'] = true, ['/'] = true, ['"'] = true, ['\''] = true};
    String text = frame->rest;
    Buffer copy = {.arena = assembler->arena};
    size_t index = 0;
    while (index < text.size) {
        char byte = text.bytes[index];
        if (!is_special[(uint8_t)byte]) {
            index++;
            continue;
        }
        char next = index + 1 < text.size ? text.bytes[index + 1] : 0;
        if (byte == '\n' || byte == ';' || (byte == '/' && next == '/'))
            break;
        if (byte != '/' || next != '*') {
            index = byte == '/' ? index + 1 : skip_quoted(text, index);
            continue;
        }
        size_t end = skip_block_comment(text, index);
        if (!end) {
            frame->rest.size = 0;
            context_fail(assembler->context, assembler->statement_location, "a comment on this line has no end");
        }
        buffer_append(&copy, text.bytes + copy.size, index - copy.size);
        memset(buffer_extend(&copy, end - index), ' ', end - index);
        index = end;
    }
    frame->rest = skip_bytes(text, index);
    split_off(&frame->rest, '\n');
    if (!copy.size)
        return (String){text.bytes, index};
    buffer_append(&copy, text.bytes + copy.size, index - copy.size);
    return buffer_string(&copy);
}

static void read_statement(Assembler *assembler, InputFrame *frame) {
    while (frame->rest.size && is_blank(frame->rest.bytes[0]))
        frame->rest = skip_bytes(frame->rest, 1);
    assembler->has_columns = frame->source != NULL;
    assembler->statement_location = frame->source ? source_location(frame->source, frame->rest.bytes) : frame->origin;
    assembler->object->filler.asked_at = assembler->statement_location;
    if (frame->rest.size && frame->rest.bytes[0] == '#')
        assembler->statement = (String){split_off(&frame->rest, '\n').bytes, 0};
    else
        assembler->statement = cut_statement(assembler, frame);
    assembler->rest = trim(assembler->statement);
    assembler->expression_depth = 0;
}

/* A line of the source has a few diagnostics at most, but may be repeated millions of times. */
static void count_diagnostics(Assembler *assembler) {
    const Diagnostic *last = assembler->context->last_diagnostic;
    assembler->expanded_diagnostics += last != assembler->counted_diagnostic && assembler->frames.count > 1;
    assembler->counted_diagnostic = last;
    if (assembler->expanded_diagnostics >= MOST_EXPANDED_DIAGNOSTICS)
        give_up(assembler, "macros, repetitions and included files gave 1000 diagnostics, which is the limit");
}

bool next_statement(Assembler *assembler) {
    count_diagnostics(assembler);
    while (assembler->frames.count) {
        InputFrame *frame = &ARRAY_LAST(assembler->frames);
        if (frame->rest.size) {
            read_statement(assembler, frame);
            return true;
        }
        if (frame->repeats_left) {
            frame->repeats_left--;
            frame->rest = frame->text;
        } else {
            assembler->frames.count--;
        }
    }
    return false;
}

static bool is_listed(String name, const char *list) {
    for (const char *space = list; space[0] && space[1]; space = strchr(space + 1, ' '))
        if (string_equal(name, (String){space + 1, strcspn(space + 1, " ")}))
            return true;
    return false;
}

static String leading_directive(String line) {
    line = trim(line);
    size_t size = 0;
    if (line.size && line.bytes[0] == '.')
        while (size < line.size && is_name_character(line.bytes[size]))
            size++;
    return (String){line.bytes, size};
}

InputFrame take_block(Assembler *assembler, const char *openers, const char *closers) {
    InputFrame *frame = &ARRAY_LAST(assembler->frames);
    InputFrame block = {.text = frame->rest, .source = frame->source, .origin = frame->origin};
    for (uint32_t depth = 1; frame->rest.size;) {
        String line = split_off(&frame->rest, '\n');
        String name = leading_directive(line);
        depth += is_listed(name, openers);
        if (is_listed(name, closers) && --depth == 0) {
            block.text.size = (size_t)(line.bytes - block.text.bytes);
            return block;
        }
    }
    context_fail(assembler->context, assembler->statement_location, "this block has no %.*s",
                 (int)strcspn(closers + 1, " "), closers + 1);
}

String read_named_file(Assembler *assembler, const char **name) {
    const AssemblerOptions *options = assembler->options;
    SourceLocation at = here(assembler);
    *name = expect_string(assembler).bytes;
    const void *bytes;
    size_t size;
    if (!options->read_file || !options->read_file(options->read_file_data, *name, &bytes, &size))
        context_fail(assembler->context, at, "cannot read the file '%s'", *name);
    void **is_read = string_map_slot(assembler->arena, &assembler->files_read, string_from(*name));
    assembler->source_bytes += *is_read ? 0 : size;
    *is_read = assembler;
    charge_expansion(assembler, size, 1);
    return string_copy(assembler->arena, (String){bytes, size});
}

void echo_statement(const Assembler *assembler, String text) {
    if (assembler->options->echo)
        buffer_format(assembler->options->echo, "\t%.*s\n", STRING_ARGUMENTS(text));
}
