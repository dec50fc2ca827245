#include "isa/syntax/scanner.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_FLOAT_DIGITS = 400, MOST_EXPONENT = 100000, MOST_NAME_DIGITS = 6 };

static bool is_blank(char character) {
    return character == ' ' || character == '\t' || character == '\r';
}

static char lower(char character) {
    return (char)(character | ('a' - 'A'));
}

static bool is_word_character(char character) {
    return (lower(character) >= 'a' && lower(character) <= 'z') || is_digit(character) || character == '_' ||
           character == '.' || character == '$';
}

void scanner_move_to(Scanner *scanner, const char *position) {
    while (position < scanner->end && is_blank(*position))
        position++;
    scanner->next = scanner->error ? scanner->end : position;
}

Scanner scanner_start(const InstructionSyntax *syntax, String text) {
    const char *start = text.size ? text.bytes : "";
    Scanner scanner = {.syntax = syntax, .end = start + text.size};
    scanner_move_to(&scanner, start);
    return scanner;
}

void scanner_fail(Scanner *scanner, const char *at, const char *format, ...) {
    if (scanner->error)
        return;
    scanner->error = format;
    scanner->error_at = at;
    scanner->next = scanner->end;
    if (!scanner->syntax->arena)
        return;
    Buffer message = {.arena = scanner->syntax->arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&message, format, arguments);
    va_end(arguments);
    buffer_append_char(&message, '\0');
    scanner->error = message.bytes;
}

bool scan_if(Scanner *scanner, char punctuation) {
    if (scanner_peek(scanner) != punctuation)
        return false;
    scanner_move_to(scanner, scanner->next + 1);
    return true;
}

void scan_expect(Scanner *scanner, char punctuation) {
    if (!scan_if(scanner, punctuation))
        scanner_fail(scanner, scanner->next, "expected '%c'", punctuation);
}

String peek_word(const Scanner *scanner) {
    const char *end = scanner->next;
    while (end < scanner->end && is_word_character(*end))
        end++;
    return (String){scanner->next, (size_t)(end - scanner->next)};
}

String scan_word(Scanner *scanner) {
    String word = peek_word(scanner);
    scanner_move_to(scanner, word.bytes + word.size);
    return word;
}

bool scan_if_word(Scanner *scanner, const char *word) {
    if (scanner_peek(scanner) != word[0] || !string_is(peek_word(scanner), word))
        return false;
    scan_word(scanner);
    return true;
}

bool scan_if_call(Scanner *scanner, const char *word) {
    const char *start = scanner->next;
    if (scan_if_word(scanner, word) && scan_if(scanner, '('))
        return true;
    scanner->next = start;
    return false;
}

int32_t number_after(String word, const char *prefix) {
    size_t start = strlen(prefix);
    if (word.size <= start || word.size > start + MOST_NAME_DIGITS || memcmp(word.bytes, prefix, start) != 0)
        return -1;
    int32_t number = 0;
    for (size_t index = start; index < word.size; index++) {
        if (!is_digit(word.bytes[index]))
            return -1;
        number = number * 10 + (word.bytes[index] - '0');
    }
    return number;
}

static uint32_t digit_value(char character) {
    if (is_digit(character))
        return (uint32_t)(character - '0');
    return lower(character) >= 'a' && lower(character) <= 'f' ? (uint32_t)(lower(character) - 'a' + 10) : UINT32_MAX;
}

static bool has_prefix(const Scanner *scanner, char letter) {
    return scanner->end - scanner->next > 2 && scanner->next[0] == '0' && lower(scanner->next[1]) == letter;
}

static bool scan_plain_integer(Scanner *scanner, int64_t *value) {
    String word = peek_word(scanner);
    uint32_t base = has_prefix(scanner, 'x') ? 16 : has_prefix(scanner, 'b') ? 2 : word.bytes[0] == '0' ? 8 : 10;
    size_t start = base == 16 || base == 2 ? 2 : 0;
    uint64_t number = 0;
    for (size_t index = start; index < word.size; index++) {
        uint32_t digit = digit_value(word.bytes[index]);
        if (digit >= base || __builtin_mul_overflow(number, base, &number) ||
            __builtin_add_overflow(number, digit, &number))
            return false;
    }
    *value = (int64_t)number;
    scanner_move_to(scanner, word.bytes + word.size);
    return word.size > start;
}

static const char *read_exponent(const char *next, const char *end, int32_t *exponent) {
    bool is_negative = next < end && *next == '-';
    next += next < end && (*next == '-' || *next == '+');
    for (; next < end && is_digit(*next); next++)
        *exponent = MIN(*exponent * 10 + (*next - '0'), MOST_EXPONENT);
    *exponent = is_negative ? -*exponent : *exponent;
    return next;
}

/* strtod is given the digits without their point, which it would read by the locale. */
static bool scan_float(Scanner *scanner, double *value) {
    bool is_hex = has_prefix(scanner, 'x'), has_point = false;
    char marker = is_hex ? 'p' : 'e', digits[MOST_FLOAT_DIGITS + 16];
    uint32_t count = 0;
    int32_t fraction_digits = 0, exponent = 0;
    const char *next = scanner->next + (is_hex ? 2 : 0);
    for (; next < scanner->end && count < MOST_FLOAT_DIGITS; next++) {
        if (*next == '.' && !has_point) {
            has_point = true;
        } else if (digit_value(*next) < (is_hex ? 16 : 10)) {
            digits[2 + count++] = *next;
            fraction_digits += has_point;
        } else {
            break;
        }
    }
    bool has_exponent = next < scanner->end && lower(*next) == marker;
    if (has_exponent)
        next = read_exponent(next + 1, scanner->end, &exponent);
    if (!count || (!has_point && !has_exponent) || (next < scanner->end && is_word_character(*next)))
        return false;
    digits[0] = '0';
    digits[1] = is_hex ? 'x' : '0';
    snprintf(digits + 2 + count, sizeof digits - 2 - count, "%c%" PRId32, marker,
             exponent - fraction_digits * (is_hex ? 4 : 1));
    *value = strtod(digits, NULL);
    scanner_move_to(scanner, next);
    return true;
}

static bool is_at_operator(const Scanner *scanner) {
    char next = scanner_peek(scanner);
    return next != ',' && next && strchr("+-*/%&|^<>=!", next);
}

static Number scan_expression(Scanner *scanner, bool is_primary) {
    const InstructionSyntax *syntax = scanner->syntax;
    String text = {scanner->next, (size_t)(scanner->end - scanner->next)};
    Number number = {0};
    ExpressionOutcome outcome = EXPRESSION_INVALID;
    if (syntax->read_expression && text.size)
        outcome = syntax->read_expression(syntax->data, &text, is_primary, &number.integer);
    if (outcome == EXPRESSION_INVALID || text.bytes == scanner->next)
        scanner_fail(scanner, scanner->next, "expected a register, a number or an expression");
    scanner_move_to(scanner, text.bytes);
    return outcome == EXPRESSION_CONSTANT ? number : (Number){.is_symbolic = outcome == EXPRESSION_SYMBOLIC};
}

Number scan_number(Scanner *scanner, bool is_primary) {
    const char *start = scanner->next;
    bool is_negative = scan_if(scanner, '-');
    Number number = {0};
    if (is_digit(scanner_peek(scanner)) || scanner_peek(scanner) == '.') {
        if (scan_plain_integer(scanner, &number.integer)) {
            if (is_primary || !is_at_operator(scanner))
                return (Number){.integer = is_negative ? (int64_t)(0 - (uint64_t)number.integer) : number.integer};
        } else if (scan_float(scanner, &number.real)) {
            return (Number){.is_float = true, .real = is_negative ? -number.real : number.real};
        }
    }
    scanner_move_to(scanner, start);
    return scan_expression(scanner, is_primary);
}

int64_t scan_integer(Scanner *scanner, int64_t least, int64_t most) {
    const char *start = scanner->next;
    Number number = scan_number(scanner, false);
    if (number.is_float || number.is_symbolic || number.integer < least || number.integer > most)
        scanner_fail(scanner, start, "expected a whole number from %" PRId64 " to %" PRId64, least, most);
    return scanner->error ? least : number.integer;
}

uint32_t scan_list(Scanner *scanner, uint32_t bits, uint32_t least, uint32_t most) {
    uint32_t packed = 0, count = 0;
    scan_expect(scanner, '[');
    do
        packed |= (uint32_t)scan_integer(scanner, 0, (int64_t)low_bits(bits)) << count++ * bits;
    while (count < most && scan_if(scanner, ','));
    scan_expect(scanner, count < least ? ',' : ']');
    return packed;
}

void print_list(Buffer *out, uint32_t packed, uint32_t bits, uint32_t count) {
    FOR_EACH_INDEX (index, count) {
        buffer_append_char(out, index ? ',' : '[');
        buffer_append_decimal(out, packed >> index * bits & low_bits(bits));
    }
    buffer_append_char(out, ']');
}

void print_signed_hex(Buffer *out, int64_t value) {
    if (value < 0)
        buffer_append_char(out, '-');
    buffer_append_hex(out, value < 0 ? 0 - (uint64_t)value : (uint64_t)value);
}
