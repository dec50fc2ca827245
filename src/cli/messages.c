#include "cli/messages.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define BOLD "\033[1m"
#define GREEN "\033[1;32m"
#define PLAIN "\033[0m"

/* A longer line is shown only around the caret. */
enum { WIDEST_EXCERPT = 400 };

static const struct {
    const char *word, *colour;
} severities[] = {
    [LANEC_ERROR] = {"error", "\033[1;31m"},
    [LANEC_WARNING] = {"warning", "\033[1;35m"},
    [LANEC_NOTE] = {"note", "\033[1;36m"},
};

static bool wants_colour(void) {
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && *refusal) && isatty(STDERR_FILENO);
}

static void set_style(bool has_colour, const char *style) {
    if (has_colour)
        fputs(style, stderr);
}

static void print_severity(bool has_colour, lanec_severity severity) {
    set_style(has_colour, severities[severity].colour);
    fprintf(stderr, "%s: ", severities[severity].word);
    set_style(has_colour, PLAIN);
}

/* Control characters from the input must not reach a terminal. */
static void print_harmlessly(const char *text, size_t most) {
    for (size_t index = 0; index < most && text[index]; index++) {
        unsigned char byte = (unsigned char)text[index];
        fputc(byte < ' ' && byte != '\t' && byte != '\n' ? '?' : byte, stderr);
    }
    fputc('\n', stderr);
}

static void print_excerpt(bool has_colour, const lanec_diagnostic *diagnostic) {
    size_t caret = strnlen(diagnostic->line_text, diagnostic->column ? diagnostic->column - 1 : 0);
    size_t start = caret >= WIDEST_EXCERPT ? caret - WIDEST_EXCERPT / 2 : 0;
    print_harmlessly(diagnostic->line_text + start, WIDEST_EXCERPT);
    for (size_t index = start; index < caret; index++) {
        unsigned char byte = (unsigned char)diagnostic->line_text[index];
        bool continues_character = (byte & 0xc0) == 0x80;
        if (!continues_character)
            fputc(byte == '\t' ? '\t' : ' ', stderr);
    }
    set_style(has_colour, GREEN);
    fputc('^', stderr);
    set_style(has_colour, PLAIN);
    fputc('\n', stderr);
}

static void print_diagnostic(bool has_colour, const lanec_diagnostic *diagnostic) {
    set_style(has_colour, BOLD);
    fprintf(stderr, "%s:", diagnostic->file ? diagnostic->file : "lanec");
    if (diagnostic->line)
        fprintf(stderr, "%u:%u:", diagnostic->line, diagnostic->column);
    fputc(' ', stderr);
    print_severity(has_colour, diagnostic->severity);
    print_harmlessly(diagnostic->message, SIZE_MAX);
    if (diagnostic->line_text[0])
        print_excerpt(has_colour, diagnostic);
}

static void print_unplaced(lanec_severity severity, const char *format, va_list arguments) {
    fputs("lanec: ", stderr);
    print_severity(wants_colour(), severity);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    fflush(stderr);
}

bool complain(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_unplaced(LANEC_ERROR, format, arguments);
    va_end(arguments);
    return false;
}

void warn_user(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    print_unplaced(LANEC_WARNING, format, arguments);
    va_end(arguments);
}

bool report_result(const lanec_result *result) {
    fputs(lanec_result_log(result), stderr);
    bool has_colour = lanec_result_diagnostic(result, 0) && wants_colour();
    for (size_t index = 0; lanec_result_diagnostic(result, index); index++)
        print_diagnostic(has_colour, lanec_result_diagnostic(result, index));
    fflush(stderr);
    return lanec_result_succeeded(result);
}
