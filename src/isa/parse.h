/* isa/parse.h: one instruction from text, in llvm-mc's syntax. Labels, comments and directives are the caller's. */
#pragma once

#include "isa/isa.h"

typedef enum {
    EXPRESSION_CONSTANT,
    EXPRESSION_SYMBOLIC, /* its value is not known yet, or needs a relocation */
    EXPRESSION_INVALID,
} ExpressionOutcome;

/* Reads an integer expression from the start of `text`, and leaves in `text` what follows it. With `is_primary` it
 * takes no binary operator, as between the bars of an absolute value. It may also fail the context. */
typedef ExpressionOutcome ExpressionReader(void *data, String *text, bool is_primary, int64_t *value);

typedef struct {
    const Target *target;
    Arena *arena; /* for the messages of errors */
    /* Called for whatever is more than a plain number. Where it is NULL, only plain numbers are taken. */
    ExpressionReader *read_expression;
    void *data;
} InstructionSyntax;

typedef enum {
    FIXUP_NONE,
    FIXUP_BRANCH,  /* the low 16 bits of the first word, in words from the end of the instruction */
    FIXUP_LITERAL, /* the word encoded.literal_word */
} FixupKind;

typedef struct {
    Instruction instructions[2]; /* only VOPD fills the second */
    EncodedInstruction encoded;  /* with zero in place of what is symbolic */
    FixupKind fixup;
    String symbolic; /* the part of the text that the fix-up is to hold */

    /* Where parsing fails. */
    const char *error;
    const char *error_at; /* in the text, or at its end */
} ParsedInstruction;

/* Parses, checks and encodes. The text is one statement: mnemonic and operands, without a comment or line end. */
MUST_USE bool isa_parse(const InstructionSyntax *syntax, String text, ParsedInstruction *parsed);

/* A register or tuple, as an inline assembly constraint or a CFI directive names it: "v3", "s[4:7]", "vcc". */
MUST_USE bool isa_parse_register(const Target *target, String text, Operand *operand);
