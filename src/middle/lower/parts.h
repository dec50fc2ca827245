/* middle/lower/parts.h: values that are held in several registers, or in part of one.
 *
 * While lower_to_native runs, a vector, an aggregate or a scalar of no register type may be stood for by a record that
 * is in no block. Any value can be read in two ways: as parts, which are its lanes or members, or as words, which are
 * its bits. Each view is worked out from the other only where it is asked for, so bytes that are only moved stay
 * packed, and bytes that are computed with stay apart. No record is left when the pass ends. */
#pragma once

#include "middle/lower/emit.h"

static inline bool is_compound(Type type) {
    return type.lanes || type.kind == TYPE_AGGREGATE;
}

/* Of a vector: whether several lanes share each word, and none straddles two. */
static inline bool has_packed_lanes(Type type) {
    return type.bits == 8 || type.bits == 16;
}

static inline uint32_t word_count(Type type) {
    return (type_total_bits(type) + WORD_BITS - 1) / WORD_BITS;
}

/* i32, or a vector of them. */
static inline Type words_type(uint32_t count) {
    return type_with_lanes(I32_TYPE, count > 1 ? count : 0);
}

static inline Value **new_value_list(Emitter *out, uint32_t count) {
    return NEW_ARRAY(out->scratch, Value *, count);
}

uint32_t part_count(Emitter *out, Type type);
Type part_type(const Emitter *out, Type type, uint32_t index);
Value *part_of(Emitter *out, Value *value, uint32_t index);
/* Keeps the list, which is from new_value_list. */
Value *from_parts(Emitter *out, Type type, Value **parts);
/* An aggregate of two members. */
Value *from_two_parts(Emitter *out, Type type, Value *first, Value *second);
/* The value with one part changed. Where `is_last_use`, it may be changed in place. */
Value *with_part(Emitter *out, Value *value, uint32_t index, Value *part, bool is_last_use);

/* An i32. Bits beyond the value's end are undefined. Not for aggregates. */
Value *word_of(Emitter *out, Value *value, uint32_t index);
/* So many bits, at most a word, from any position, in the low end of an i32. The others are undefined. */
Value *bit_field_of(Emitter *out, Value *value, uint32_t position, uint32_t count);
/* Whether the value's words are at hand, so that reading them packs nothing. */
bool is_packed(const Value *value);
/* Keeps the list, which is from new_value_list. */
Value *from_words(Emitter *out, Type type, Value **words);
/* A vector of which each word is given, or else all the lanes that are in it. The others are NULL. */
Value *from_words_and_parts(Emitter *out, Type type, Value **words, Value **parts);
Value *from_word(Emitter *out, Type type, Value *word);
Value *from_two_words(Emitter *out, Type type, Value *low, Value *high);
/* The same bits as another type. Where that is larger, the extra bits are undefined. */
Value *with_type(Emitter *out, Value *value, Type type);

/* A value of a register type, as an operand for an instruction that stays. */
Value *in_register(Emitter *out, Value *value);
/* Does that to each of the instruction's operands, and returns it. */
Value *keep_instruction(Emitter *out, Value *instruction);
