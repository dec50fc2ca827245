#include "asm/source/scan.h"

String trim(String text) {
    while (text.size && is_blank(text.bytes[0]))
        text = skip_bytes(text, 1);
    while (text.size && is_blank(text.bytes[text.size - 1]))
        text.size--;
    return text;
}

String split_off(String *text, char separator) {
    const char *end = text->size ? memchr(text->bytes, separator, text->size) : NULL;
    String part = {text->bytes, end ? (size_t)(end - text->bytes) : text->size};
    *text = skip_bytes(*text, part.size + (end != NULL));
    return part;
}

static uint32_t digit_value(char byte) {
    if (is_digit(byte))
        return (uint32_t)(byte - '0');
    return (byte | ' ') >= 'a' && (byte | ' ') <= 'f' ? (uint32_t)((byte | ' ') - 'a' + 10) : UINT32_MAX;
}

bool parse_integer(String text, uint64_t *value) {
    if (!text.size || !is_digit(text.bytes[0]))
        return false;
    uint32_t base = text.bytes[0] == '0' ? 8 : 10;
    char marker = text.size > 2 && base == 8 ? (char)(text.bytes[1] | ' ') : 0;
    if ((text.bytes[text.size - 1] | ' ') == 'h') {
        base = 16;
        text.size--;
    } else if (marker == 'x' || marker == 'b') {
        base = marker == 'x' ? 16 : 2;
        text = skip_bytes(text, 2);
    }
    *value = 0;
    for (size_t index = 0; index < text.size; index++) {
        uint32_t digit = digit_value(text.bytes[index]);
        if (digit >= base || __builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit, value))
            return false;
    }
    return true;
}

SourceLocation location_of(const Assembler *assembler, const char *byte) {
    uint32_t column = assembler->has_columns ? (uint32_t)(byte - assembler->statement.bytes) : 0;
    return (SourceLocation){assembler->statement_location.position + column};
}

SourceLocation here(Assembler *assembler) {
    skip_blanks(assembler);
    return location_of(assembler, assembler->rest.bytes);
}

void fail_expecting(Assembler *assembler, const char *what) {
    context_fail(assembler->context, here(assembler), "expected %s", what);
}

static String advance(Assembler *assembler, size_t count) {
    String taken = {assembler->rest.bytes, count};
    assembler->rest = skip_bytes(assembler->rest, count);
    return taken;
}

void skip_blanks(Assembler *assembler) {
    size_t count = 0;
    while (count < assembler->rest.size && is_blank(assembler->rest.bytes[count]))
        count++;
    advance(assembler, count);
}

bool at_statement_end(Assembler *assembler) {
    skip_blanks(assembler);
    return !assembler->rest.size;
}

char peek(Assembler *assembler) {
    return at_statement_end(assembler) ? 0 : assembler->rest.bytes[0];
}

void expect_statement_end(Assembler *assembler) {
    if (!at_statement_end(assembler))
        fail_expecting(assembler, "the end of the line");
}

bool accept(Assembler *assembler, const char *token) {
    if (peek(assembler) != token[0] || !string_starts_with(assembler->rest, token))
        return false;
    advance(assembler, strlen(token));
    return true;
}

void expect(Assembler *assembler, const char *token) {
    if (!accept(assembler, token))
        context_fail(assembler->context, here(assembler), "expected '%s'", token);
}

String take_word(Assembler *assembler) {
    skip_blanks(assembler);
    size_t size = 0;
    while (size < assembler->rest.size && is_word_character(assembler->rest.bytes[size]))
        size++;
    return advance(assembler, size);
}

String take_name(Assembler *assembler) {
    char first = peek(assembler);
    if (first == '"')
        return expect_string(assembler);
    size_t size = 0;
    while (size < assembler->rest.size && is_name_character(assembler->rest.bytes[size]))
        size++;
    return advance(assembler, is_digit(first) ? 0 : size);
}

String expect_name(Assembler *assembler) {
    String name = take_name(assembler);
    if (!name.size)
        fail_expecting(assembler, "a name");
    return name;
}

static char take_digits(Assembler *assembler, uint32_t base, uint32_t most) {
    uint32_t value = 0;
    for (; most && assembler->rest.size && digit_value(assembler->rest.bytes[0]) < base; most--)
        value = value * base + digit_value(advance(assembler, 1).bytes[0]);
    return (char)value;
}

char take_escape(Assembler *assembler) {
    static const char letters[] = "bfnrt\"'\\", meanings[] = "\b\f\n\r\t\"'\\";
    char first = assembler->rest.size ? assembler->rest.bytes[0] : 0;
    if (digit_value(first) < 8)
        return take_digits(assembler, 8, 3);
    const char *letter = first ? strchr(letters, first) : NULL;
    if (!letter && (first | ' ') != 'x')
        fail_expecting(assembler, "an escape such as \\n, \\x41 or \\101");
    advance(assembler, 1);
    return letter ? meanings[letter - letters] : take_digits(assembler, 16, UINT32_MAX);
}

String expect_string(Assembler *assembler) {
    SourceLocation start = here(assembler);
    if (!accept(assembler, "\""))
        fail_expecting(assembler, "a string in quotes");
    Buffer text = {.arena = assembler->arena};
    while (assembler->rest.size) {
        char byte = advance(assembler, 1).bytes[0];
        if (byte == '"') {
            buffer_append_char(&text, 0);
            return (String){text.bytes, text.size - 1};
        }
        buffer_append_char(&text, byte == '\\' ? take_escape(assembler) : byte);
    }
    context_fail(assembler->context, start, "this string has no closing quote");
}

String take_rest(Assembler *assembler) {
    return trim(advance(assembler, assembler->rest.size));
}
