/* isa/syntax/scanner.h: the words, numbers and punctuation of one statement. Blanks between them are skipped.
 * The first error sticks and ends the text, so callers need not check for one after each step. */
#pragma once

#include "isa/parse.h"

typedef struct {
    const InstructionSyntax *syntax;
    const char *next, *end; /* `next` is never at a blank */
    const char *error, *error_at;
} Scanner;

/* A number as it was written, before an operand gives it a type. */
typedef struct {
    bool is_float, is_symbolic;
    int64_t integer;
    double real;
} Number;

Scanner scanner_start(const InstructionSyntax *syntax, String text);
void scanner_move_to(Scanner *scanner, const char *position);
PRINTF_LIKE(3) void scanner_fail(Scanner *scanner, const char *at, const char *format, ...);

static inline bool scanner_at_end(const Scanner *scanner) {
    return scanner->next == scanner->end;
}

static inline char scanner_peek(const Scanner *scanner) {
    return scanner_at_end(scanner) ? '\0' : *scanner->next;
}

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

bool scan_if(Scanner *scanner, char punctuation);
void scan_expect(Scanner *scanner, char punctuation);

/* Empty where no word comes next. */
String peek_word(const Scanner *scanner);
String scan_word(Scanner *scanner);
bool scan_if_word(Scanner *scanner, const char *word);
/* Takes the word and the parenthesis after it, or nothing. */
bool scan_if_call(Scanner *scanner, const char *word);

/* The decimal number that is all of the word after the prefix, or -1. */
int32_t number_after(String word, const char *prefix);

/* With `is_primary`, takes no binary operator. */
Number scan_number(Scanner *scanner, bool is_primary);
/* A constant expression within the bounds. Gives `least` after an error. */
int64_t scan_integer(Scanner *scanner, int64_t least, int64_t most);
/* [a,b,...]: at least `least` numbers of `bits` bits and at most `most`, packed with the first lowest. */
uint32_t scan_list(Scanner *scanner, uint32_t bits, uint32_t least, uint32_t most);
/* The inverse, for just `count` numbers. */
void print_list(Buffer *out, uint32_t packed, uint32_t bits, uint32_t count);
void print_signed_hex(Buffer *out, int64_t value);
