/* isa/syntax/statement.h: the order of an instruction's operands and modifiers, which the printer and parser share. */
#pragma once

#include "isa/syntax/scanner.h"
#include "isa/tables.h"

/* What stands at one position among the operands. */
typedef enum {
    PLACE_RESULT,
    PLACE_SOURCE = PLACE_RESULT + MOST_RESULTS,
    PLACE_IMMEDIATE = PLACE_SOURCE + MOST_SOURCES,
    PLACE_SCALAR_OFFSET, /* an SGPR, or the offset where there is none */
    PLACE_OFFSET,        /* a prefetch has this as well as an SGPR */
} Place;

enum { MOST_PLACES = MOST_RESULTS + MOST_SOURCES };

#define DUAL_PREFIX "v_dual_"

extern const char slot_names[SLOT_CHOICES][4];

typedef struct {
    uint32_t count;
    uint8_t items[MOST_PLACES]; /* Place */
} Places;

/* An instruction, with what the tables say of it. */
typedef struct {
    const Target *target;
    const Form *form;
    const OperandSignature *signature;
    Instruction *instruction;
} Statement;

Statement statement_of(const Target *target, Instruction *instruction);

/* Where llvm-mc can disassemble, the printer gives its text, even in the few cases where that leaves bits out. */
static inline bool printer_follows_llvm(const Statement *statement) {
    return statement->instruction->follows_llvm && statement->target->generation >= GFX8;
}

/* Those of the instruction's fullest form. */
Places places_of(const Statement *statement);

/* For a place that is a result or a source. */
static inline Operand *operand_at(const Statement *statement, Place place) {
    Instruction *instruction = statement->instruction;
    return place < PLACE_SOURCE ? &instruction->results[place] : &instruction->sources[place - PLACE_SOURCE];
}

static inline const OperandInfo *info_at(const Statement *statement, Place place) {
    const OperandSignature *signature = statement->signature;
    return place < PLACE_SOURCE ? &signature->results[place] : &signature->sources[place - PLACE_SOURCE];
}

/* Whether a VGPR there can be written with .l or .h. */
bool names_half(const Statement *statement, Place place);

/* Whether a source is negated as -v0, and not by neg_lo. */
static inline bool has_operand_negation(const Statement *statement) {
    return statement->form->format != FORMAT_VOP3P || form_has(statement->form, TRAIT_MIXED);
}

/* Whether op_sel_hi is all ones unless it is given. */
bool sources_default_high(const Statement *statement);

/* modifiers.c */
typedef struct {
    uint64_t rows[2];        /* a bit for each row of the table */
    uint32_t groups;         /* of those rows */
    const char *bypass_hint; /* where th named a bypass, or its opposite; scope must agree */
    bool bypasses;
    bool has_dimension, has_format;
    const char *offset_at;
    bool needs_long_encoding;
    bool names_halves; /* the operands had .l or .h */
} GivenModifiers;

void print_modifiers(Buffer *out, const Statement *statement);
bool is_at_modifier(const Scanner *scanner, const Statement *statement);
/* Takes one, if one comes next. With `is_early`, only those that may precede a typed buffer access's last operand. */
bool scan_if_modifier(Scanner *scanner, const Statement *statement, GivenModifiers *given, bool is_early);
/* The encoding that the modifiers call for: SDWA, DPP, DPP8, or else the natural one. */
Encoding encoding_called_for(const GivenModifiers *given);
/* Gives their defaults to the modifiers of the instruction's encoding that were left out, and checks the whole. */
void finish_modifiers(Scanner *scanner, const Statement *statement, const GivenModifiers *given);
