#include "emu/mnemonic.h"

static const struct {
    char word[10];
    Number type;
} named_types[] = {
    {"f32", {NUMBER_IEEE, 8, 32}},          {"f16", {NUMBER_IEEE, 5, 16}},
    {"f64", {NUMBER_IEEE, 11, 64}},         {"bf16", {NUMBER_IEEE, 8, 16}},
    {"xf32", {NUMBER_IEEE, 8, 19}},         {"bf8", {NUMBER_IEEE, 5, 8}},
    {"fp8", {NUMBER_ONE_NAN, 4, 8}},        {"fp6", {NUMBER_FINITE, 2, 6}},
    {"bf6", {NUMBER_FINITE, 3, 6}},         {"fp4", {NUMBER_FINITE, 2, 4}},
    {"iu8", {NUMBER_EITHER, 0, 8}},         {"iu4", {NUMBER_EITHER, 0, 4}},
    {"byte", {NUMBER_UNSIGNED, 0, 8}},      {"short", {NUMBER_UNSIGNED, 0, 16}},
    {"ubyte", {NUMBER_UNSIGNED, 0, 8}},     {"ushort", {NUMBER_UNSIGNED, 0, 16}},
    {"sbyte", {NUMBER_SIGNED, 0, 8}},       {"sshort", {NUMBER_SIGNED, 0, 16}},
    {"dword", {NUMBER_UNSIGNED, 0, 32}},    {"dwordx2", {NUMBER_UNSIGNED, 0, 64}},
    {"dwordx3", {NUMBER_UNSIGNED, 0, 96}},  {"dwordx4", {NUMBER_UNSIGNED, 0, 128}},
    {"dwordx8", {NUMBER_UNSIGNED, 0, 256}}, {"dwordx16", {NUMBER_UNSIGNED, 0, 512}},
};

/* Such as b32, u24 or i8. */
static Number integer_type(String word) {
    uint16_t bits = 0;
    for (size_t index = 1; index < word.size; index++) {
        if (word.bytes[index] < '0' || word.bytes[index] > '9')
            return (Number){0};
        bits = (uint16_t)(bits * 10 + word.bytes[index] - '0');
    }
    if (!bits || !strchr("biu", word.bytes[0]))
        return (Number){0};
    return word.bytes[0] == 'i' ? SIGNED_NUMBER(bits) : UNSIGNED_NUMBER(bits);
}

Number mnemonic_type(const Target *target, String word) {
    FOR_EACH_INDEX (index, COUNT_OF(named_types)) {
        if (word.bytes[0] != named_types[index].word[0] || !string_is(word, named_types[index].word))
            continue;
        Number type = named_types[index].type;
        if (number_is_real(type) && type.bits == 8 && target->generation == GFX9 &&
            !target_has(target, FEATURE_GFX950_INSTS))
            type.kind = NUMBER_ONE_ZERO;
        return type;
    }
    return integer_type(word);
}

Mnemonic mnemonic_parse(const Target *target, Opcode opcode) {
    const char *name = isa_opcode_name(opcode);
    Mnemonic mnemonic = {.is_scalar = name[0] == 's' && name[1] == '_'};
    size_t length = 0;
    for (const char *mark = strchr(name, '_'); mark; mark = strchr(mark + 1, '_')) {
        String word = {mark + 1, strcspn(mark + 1, "_")};
        Number type = mnemonic_type(target, word);
        if (type.kind && mnemonic.type_count < MOST_TYPE_WORDS) {
            mnemonic.types[mnemonic.type_count++] = type;
        } else if (length + word.size + 1 < LONGEST_VERB) {
            if (length)
                mnemonic.verb[length++] = '_';
            memcpy(mnemonic.verb + length, word.bytes, word.size);
            length += word.size;
        }
    }
    return mnemonic;
}

bool mnemonic_take(Mnemonic *mnemonic, const char *word) {
    size_t size = strlen(word);
    for (char *found = strstr(mnemonic->verb, word); found; found = strstr(found + 1, word)) {
        bool is_first = found == mnemonic->verb;
        if ((!is_first && found[-1] != '_') || (found[size] && found[size] != '_'))
            continue;
        const char *rest = found + size + (is_first && found[size]);
        memmove(found - !is_first, rest, strlen(rest) + 1);
        return true;
    }
    return false;
}

const void *mnemonic_find(const Mnemonic *mnemonic, const void *rows, size_t count, size_t row_size) {
    FOR_EACH_INDEX (index, count) {
        const void *row = (const char *)rows + index * row_size;
        const char *verb = *(const char *const *)row;
        if (verb[0] == mnemonic->verb[0] && mnemonic_is(mnemonic, verb))
            return row;
    }
    return NULL;
}
