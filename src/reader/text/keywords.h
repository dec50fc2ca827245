/* reader/text/keywords.h: a hash table of the words that have a token of their own. */
#pragma once

#include "reader/text/lexer.h"

enum { KEYWORD_SLOTS_LOG2 = 10, KEYWORD_SLOTS = 1 << KEYWORD_SLOTS_LOG2 };

typedef struct {
    char text[34];
    uint8_t kind;
    uint32_t meaning;
} Keyword;

struct Keywords {
    /* A word's key is its last eight bytes, which the lexer gathers as it scans. A key of 0 marks a free slot. */
    uint64_t keys[KEYWORD_SLOTS];
    const Keyword *rows[KEYWORD_SLOTS];
};

const Keywords *keywords_create(Arena *arena);

static inline uint64_t keyword_key(uint64_t key, char next) {
    return key << 8 | (uint8_t)next;
}

static inline uint32_t keyword_slot(uint64_t key) {
    return (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> (64 - KEYWORD_SLOTS_LOG2));
}

static inline const Keyword *keywords_find(const Keywords *keywords, uint64_t key, String word) {
    for (uint32_t slot = keyword_slot(key); keywords->keys[slot]; slot = (slot + 1) % KEYWORD_SLOTS)
        if (keywords->keys[slot] == key && (word.size < sizeof key || string_is(word, keywords->rows[slot]->text)))
            return keywords->rows[slot];
    return NULL;
}
