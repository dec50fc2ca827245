/* reader/text/lexer.h: the tokens of LLVM's text. It allocates only for a name or string that has escapes. */
#pragma once

#include "reader/unit.h"

/* Punctuation stands for itself: the kind of a comma is ','. */
typedef enum {
    TOKEN_END = 0,
    TOKEN_ELLIPSIS = 128,
    /* These five have `text`, or else `number`. */
    TOKEN_LOCAL,
    TOKEN_GLOBAL,
    TOKEN_LABEL,
    TOKEN_METADATA, /* after '!' */
    TOKEN_HASH,     /* an attribute group or a debug record */
    TOKEN_STRING,
    TOKEN_INTEGER,      /* `number` has the low bits */
    TOKEN_FLOAT,        /* `text` */
    TOKEN_INTEGER_TYPE, /* of `number` bits */

    /* Words, which have `text`. Those that are common have a kind of their own, with a meaning in `number`. */
    TOKEN_WORD,
    TOKEN_FLOAT_TYPE, /* bits */
    TOKEN_BFLOAT,
    TOKEN_VOID,
    TOKEN_PTR,
    TOKEN_ADDRSPACE,
    TOKEN_X,
    TOKEN_TO,
    TOKEN_ALIGN,
    TOKEN_LABEL_TYPE,
    TOKEN_METADATA_TYPE,
    TOKEN_BOOLEAN,
    TOKEN_UNDEF,
    TOKEN_NULL,
    TOKEN_ZERO,
    TOKEN_INSTRUCTION, /* Operation; OP_POINTER_ADD for getelementptr */
    TOKEN_TAIL,        /* TailMarker */
    TOKEN_FLAG,        /* ValueFlag */
    TOKEN_PREDICATE,   /* the Predicate for integers, times 256, plus that for floats */
    TOKEN_ATOMIC,
    TOKEN_VOLATILE,
    TOKEN_ORDERING,   /* Ordering */
    TOKEN_ATTRIBUTE,  /* AttributeKind */
    TOKEN_LINKAGE,    /* Linkage */
    TOKEN_CONVENTION, /* LLVM's number */
    TOKEN_DEFINE,
    TOKEN_DECLARE,
    TOKEN_DIRECTIVE, /* another word that starts an entity */
} TokenKind;

typedef enum { TAIL_NEVER, TAIL_MAY, TAIL_MUST } TailMarker;

typedef struct {
    uint32_t kind;
    bool is_negative;
    const char *start;
    String text;
    uint64_t number;
} Token;

typedef struct Keywords Keywords;

/* A copy of it is a place to come back to. */
typedef struct {
    Token token;
    const char *next;
    const char *first, *end; /* the text, whose last byte is a line end */
    const Keywords *keywords;
    const Source *source;
    Reader *reader;
} Lexer;

/* Reads the first token. */
void lexer_start(Lexer *lexer, Reader *reader, const Source *source);
void lexer_advance(Lexer *lexer);
/* Goes to the token at a byte of the text. */
void lexer_seek(Lexer *lexer, uint64_t position);
/* From an opening bracket to the token after its partner, much faster than by tokens. */
void lexer_skip_group(Lexer *lexer);
/* Whether '=' follows the token. */
bool lexer_is_at_definition(const Lexer *lexer);

static inline uint64_t lexer_position(const Lexer *lexer) {
    return (uint64_t)(lexer->token.start - lexer->first);
}

static inline SourceLocation lexer_location(const Lexer *lexer) {
    return (SourceLocation){lexer->source->first_position +
                            (uint32_t)MIN(lexer_position(lexer), lexer->source->text.size)};
}

#define LEXER_FAIL(lexer, ...) context_fail((lexer)->reader->context, lexer_location(lexer), __VA_ARGS__)

/* -1 for what is no digit. */
static inline int hex_digit(char character) {
    if (character >= '0' && character <= '9')
        return character - '0';
    char lower = (char)(character | ('a' - 'A'));
    return lower >= 'a' && lower <= 'f' ? lower - 'a' + 10 : -1;
}
