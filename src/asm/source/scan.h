/* asm/source/scan.h: the tokens of the present statement. Each function that takes one first skips blanks. */
#pragma once

#include "asm/source/state.h"

static inline bool is_digit(char byte) {
    return byte >= '0' && byte <= '9';
}

static inline bool is_blank(char byte) {
    return byte == ' ' || byte == '\t' || byte == '\r' || byte == '\v' || byte == '\f';
}

static inline bool is_word_character(char byte) {
    return ((byte | ' ') >= 'a' && (byte | ' ') <= 'z') || is_digit(byte) || byte == '_';
}

static inline bool is_name_character(char byte) {
    return is_word_character(byte) || byte == '.' || byte == '$';
}

static inline String skip_bytes(String text, size_t count) {
    return count ? (String){text.bytes + count, text.size - count} : text;
}

String trim(String text);
/* Removes the text up to and with the separator, or all, and returns what was before it. */
String split_off(String *text, char separator);
/* Decimal, 0x, 0b, octal after a 0, or hexadecimal before an h. */
bool parse_integer(String text, uint64_t *value);

/* The place of a byte of the statement, and that of the next token. */
SourceLocation location_of(const Assembler *assembler, const char *byte);
SourceLocation here(Assembler *assembler);
_Noreturn void fail_expecting(Assembler *assembler, const char *what);

void skip_blanks(Assembler *assembler);
/* Zero at the end. */
char peek(Assembler *assembler);
bool at_statement_end(Assembler *assembler);
void expect_statement_end(Assembler *assembler);
bool accept(Assembler *assembler, const char *token);
void expect(Assembler *assembler, const char *token);

/* Each gives an empty string where there is none. A word is letters, digits and underscores. A name may also hold dots
 * and dollars, or anything if it is in quotes. */
String take_word(Assembler *assembler);
String take_name(Assembler *assembler);
String expect_name(Assembler *assembler);
/* With its escapes replaced, and followed by a zero byte. */
String expect_string(Assembler *assembler);
/* After a backslash. */
char take_escape(Assembler *assembler);
String take_rest(Assembler *assembler);
