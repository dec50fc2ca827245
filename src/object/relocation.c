#include "object/relocation.h"

const RelocationInfo relocation_info[RELOCATION_TYPE_COUNT] = {
    [RELOCATION_NONE] = {"NONE", "", .size = 0},
    [RELOCATION_ABS32_LO] = {"ABS32_LO", "abs32@lo", .size = 4},
    [RELOCATION_ABS32_HI] = {"ABS32_HI", "abs32@hi", .size = 4, .is_high_half = true},
    [RELOCATION_ABS64] = {"ABS64", "", .size = 8},
    [RELOCATION_REL32] = {"REL32", "", .size = 4, .is_relative = true},
    [RELOCATION_REL64] = {"REL64", "rel64", .size = 8, .is_relative = true},
    [RELOCATION_ABS32] = {"ABS32", "", .size = 4},
    [RELOCATION_GOTPCREL] = {"GOTPCREL", "gotpcrel", .size = 4, .is_relative = true, .uses_got = true},
    [RELOCATION_GOTPCREL32_LO] = {"GOTPCREL32_LO", "gotpcrel32@lo", .size = 4, .is_relative = true, .uses_got = true},
    [RELOCATION_GOTPCREL32_HI] = {"GOTPCREL32_HI", "gotpcrel32@hi", .size = 4, .is_relative = true, .uses_got = true,
                                  .is_high_half = true},
    [RELOCATION_REL32_LO] = {"REL32_LO", "rel32@lo", .size = 4, .is_relative = true},
    [RELOCATION_REL32_HI] = {"REL32_HI", "rel32@hi", .size = 4, .is_relative = true, .is_high_half = true},
    [RELOCATION_RELATIVE64] = {"RELATIVE64", "", .size = 8},
    [RELOCATION_REL16] = {"REL16", "", .size = 2, .is_relative = true},
};

bool relocation_apply(RelocationType type, char *bytes, uint64_t place, uint64_t destination) {
    const RelocationInfo *info = &relocation_info[type];
    uint64_t value = info->is_relative ? destination - place : destination;
    if (info->is_high_half)
        value >>= 32;
    if (type == RELOCATION_REL16) { /* a branch counts words from the next instruction */
        int64_t words = (int64_t)(value - 4) / 4;
        if (words < INT16_MIN || words > INT16_MAX)
            return false;
        value = (uint64_t)words;
    }
    if (info->size)
        memcpy(bytes, &value, info->size);
    return true;
}

void quoted_string_print(Buffer *out, String text) {
    buffer_append_char(out, '"');
    for (size_t index = 0; index < text.size; index++) {
        unsigned char byte = (unsigned char)text.bytes[index];
        if (byte == '"' || byte == '\\')
            buffer_append_char(out, '\\');
        if (byte < ' ' || byte == 0x7f)
            buffer_format(out, "\\%03o", byte);
        else
            buffer_append_char(out, (char)byte);
    }
    buffer_append_char(out, '"');
}

static bool is_plain_name(String name) {
    for (size_t index = 0; index < name.size; index++) {
        char byte = name.bytes[index];
        bool is_letter = ((byte | ' ') >= 'a' && (byte | ' ') <= 'z') || byte == '_' || byte == '.';
        if (!is_letter && !(index && ((byte >= '0' && byte <= '9') || byte == '$')))
            return false;
    }
    bool is_number = name.size > 1 && name.bytes[0] == '.' && name.bytes[1] >= '0' && name.bytes[1] <= '9';
    return name.size && !is_number && !string_is(name, ".");
}

void symbol_name_print(Buffer *out, String name) {
    if (is_plain_name(name))
        buffer_append_string(out, name);
    else
        quoted_string_print(out, name);
}

void relocation_print(Buffer *out, String name, RelocationType type, int64_t addend) {
    symbol_name_print(out, name);
    if (relocation_info[type].suffix[0]) {
        buffer_append_char(out, '@');
        buffer_append_text(out, relocation_info[type].suffix);
    }
    if (addend > 0)
        buffer_append_char(out, '+');
    if (addend)
        buffer_append_decimal(out, addend);
}
