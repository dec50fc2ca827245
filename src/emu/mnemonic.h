/* emu/mnemonic.h: an opcode's name, taken apart. AMD's names are regular: a family, words that say what is done, and
 * the types that it is done on, the result's first. So `v_mul_hi_i32_i24` is "mul_hi" from 24 signed bits to 32, and
 * one definition of "mul_hi" serves every type, scalar and vector alike. */
#pragma once

#include "emu/number.h"
#include "isa/isa.h"

enum { MOST_TYPE_WORDS = 3, LONGEST_VERB = 64 };

typedef struct {
    bool is_scalar;          /* the family is `s` */
    char verb[LONGEST_VERB]; /* the words that are neither the family nor a type, joined by underscores */
    Number types[MOST_TYPE_WORDS];
    uint32_t type_count;
} Mnemonic;

/* The target decides which 8-bit formats "fp8" and "bf8" are. */
Mnemonic mnemonic_parse(const Target *target, Opcode opcode);
/* NUMBER_NONE where the word names no type. */
Number mnemonic_type(const Target *target, String word);

/* Removes the word, or run of words, from the verb, and says whether it was there. */
bool mnemonic_take(Mnemonic *mnemonic, const char *word);

static inline bool mnemonic_is(const Mnemonic *mnemonic, const char *verb) {
    return strcmp(mnemonic->verb, verb) == 0;
}

static inline void mnemonic_rename(Mnemonic *mnemonic, const char *verb) {
    memcpy(mnemonic->verb, verb, strlen(verb) + 1);
}

static inline Number mnemonic_last_type(const Mnemonic *mnemonic) {
    return mnemonic->types[mnemonic->type_count ? mnemonic->type_count - 1 : 0];
}

/* The row whose first member, a string, is the verb; or NULL. */
#define MNEMONIC_FIND(mnemonic, rows) mnemonic_find(mnemonic, rows, COUNT_OF(rows), sizeof *(rows))
const void *mnemonic_find(const Mnemonic *mnemonic, const void *rows, size_t count, size_t row_size);
