/* isa/r600/syntax.h: how each format is written, as a list of pieces that the printer and the parser both follow. */
#pragma once

#include "isa/r600/field.h"

typedef enum {
    PIECE_END,
    PIECE_TEXT,
    PIECE_NUMBER,        /* the text, then the field */
    PIECE_OPTIONAL,      /* the same, but left out where the field is zero */
    PIECE_CHOICE,        /* the text lists the spellings of the field's values, with '|' between; '?' is none */
    PIECE_SWIZZLE,       /* four fields, a letter each */
    PIECE_SHORT_SWIZZLE, /* the same, without the masked channels at its end */
    PIECE_MASK,          /* the letters of the channels that are set */
    PIECE_DESTINATION,
    PIECE_SOURCES,
    PIECE_LOCK,
} R600PieceKind;

typedef struct {
    uint8_t kind, field;
    const char *text;
} R600Piece;

typedef struct {
    char name[12];
    uint8_t select;
} R600SourceName;

#define R600_SWIZZLE_LETTERS "XYZW01?_"
#define R600_LITERAL_LETTERS "xyzw"

/* What follows the mnemonic. Ends with PIECE_END. */
const R600Piece *r600_syntax(R600Opcode opcode);

/* The sources that have no channel. Ends with an empty name. */
extern const R600SourceName r600_source_names[];

/* What T0.X is called as the destination of an instruction that really writes something else, or NULL. */
const char *r600_special_destination(R600Opcode opcode);

/* Takes the first spelling off a choice's list. Leaves NULL after the last. */
String r600_next_choice(const char **choices);
