/* middle/lower/pieces.h: any value as a flat list of register-sized values, and back. */
#pragma once

#include "middle/lower/parts.h"

typedef enum {
    PIECES_FOR_MOVING,  /* scalars and 16-bit pairs, as phis and selects take; small lanes stay packed */
    PIECES_FOR_CALLING, /* one register each, as LLVM's calling convention passes them */
} PieceRule;

/* Whether a value of the type is its own only piece. */
bool is_one_piece(const Emitter *out, PieceRule rule, Type type);
/* Appends to the list. The pieces of an undef are undefs, which gives their types. */
void split_into_pieces(Emitter *out, PieceRule rule, Value *value, ValueArray *pieces);
/* Takes the pieces that it needs from the cursor, and advances it. */
Value *join_pieces(Emitter *out, PieceRule rule, Type type, Value ***cursor);

static inline ValueArray pieces_of(Emitter *out, PieceRule rule, Value *value) {
    ValueArray pieces = {0};
    split_into_pieces(out, rule, value, &pieces);
    return pieces;
}
