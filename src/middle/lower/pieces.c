#include "middle/lower/pieces.h"

typedef enum { WHOLE, BY_PARTS, BY_WORDS, AS_FLOAT } Division;

static Division division_of(const Emitter *out, PieceRule rule, Type type) {
    if (type.kind == TYPE_AGGREGATE)
        return BY_PARTS;
    if (!type.lanes) {
        if (rule == PIECES_FOR_CALLING && type.bits == 16 && type.kind != TYPE_INT &&
            !has_feature(out, FEATURE_16_BIT_INSTS))
            return AS_FLOAT;
        bool fits = rule == PIECES_FOR_MOVING || (type.bits > 1 && type.bits <= WORD_BITS);
        return fits && is_register_type(out->target, type) ? WHOLE : BY_WORDS;
    }
    if (type.bits == 16 && has_feature(out, FEATURE_16_BIT_INSTS))
        return type.lanes == 2 && type.kind != TYPE_BFLOAT ? WHOLE : BY_WORDS;
    return rule == PIECES_FOR_MOVING && has_packed_lanes(type) ? BY_WORDS : BY_PARTS;
}

/* Shaders return integers and floats in different banks, so the words of 16-bit vectors keep their kind. */
static Type word_piece_type(const Emitter *out, PieceRule rule, Type type) {
    bool is_pair = type.bits == 16 && type.lanes && is_register_type(out->target, type_element(type));
    return rule == PIECES_FOR_CALLING && is_pair ? type_with_lanes(type, 2) : I32_TYPE;
}

bool is_one_piece(const Emitter *out, PieceRule rule, Type type) {
    return division_of(out, rule, type) == WHOLE;
}

void split_into_pieces(Emitter *out, PieceRule rule, Value *value, ValueArray *pieces) {
    Type type = value->type;
    switch (division_of(out, rule, type)) {
    case WHOLE: ARRAY_PUSH(out->scratch, *pieces, in_register(out, value)); break;
    case AS_FLOAT: {
        bool is_undefined = value->operation == OP_UNDEF;
        Value *wide = is_undefined ? ir_undef(out->function, F32_TYPE) : convert(out, OP_FPEXT, F32_TYPE, value);
        ARRAY_PUSH(out->scratch, *pieces, wide);
        break;
    }
    case BY_PARTS:
        FOR_EACH_INDEX (index, part_count(out, type))
            split_into_pieces(out, rule, part_of(out, value, index), pieces);
        break;
    case BY_WORDS:
        FOR_EACH_INDEX (index, word_count(type)) {
            Type piece_type = word_piece_type(out, rule, type);
            Value *piece = ir_undef(out->function, piece_type);
            if (value->operation != OP_UNDEF)
                piece = in_register(out, with_type(out, word_of(out, value, index), piece_type));
            ARRAY_PUSH(out->scratch, *pieces, piece);
        }
        break;
    }
}

Value *join_pieces(Emitter *out, PieceRule rule, Type type, Value ***cursor) {
    Division division = division_of(out, rule, type);
    if (division == WHOLE)
        return *(*cursor)++;
    if (division == AS_FLOAT)
        return convert(out, OP_FPTRUNC, type, *(*cursor)++);
    uint32_t count = division == BY_PARTS ? part_count(out, type) : word_count(type);
    Value **list = new_value_list(out, count);
    FOR_EACH_INDEX (index, count) {
        list[index] = division == BY_PARTS ? join_pieces(out, rule, part_type(out, type, index), cursor)
                                           : word_of(out, *(*cursor)++, 0);
    }
    return division == BY_PARTS ? from_parts(out, type, list) : from_words(out, type, list);
}
