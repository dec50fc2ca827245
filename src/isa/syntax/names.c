#include "isa/syntax/names.h"

static bool has_name(const Target *target, const Name *name) {
    return columns_include(name->columns, target) && (!name->needs || target_has(target, name->needs)) &&
           !target_has(target, name->unless);
}

const char *name_of(const Target *target, const Name *names, uint32_t value) {
    for (const Name *name = names; name->columns; name++) {
        if (name->value == value && has_name(target, name))
            return name->text;
    }
    return NULL;
}

bool scan_if_name(Scanner *scanner, const Name *names, uint32_t *value) {
    String word = peek_word(scanner);
    bool is_known = false;
    for (const Name *name = names; name->columns; name++) {
        if (!string_is(word, name->text))
            continue;
        is_known = true;
        if (has_name(scanner->syntax->target, name)) {
            scan_word(scanner);
            *value = name->value;
            return true;
        }
    }
    if (is_known)
        scanner_fail(scanner, word.bytes, "this GPU has no %.*s", STRING_ARGUMENTS(word));
    return false;
}

uint32_t scan_name(Scanner *scanner, const Name *names, const char *what) {
    uint32_t value = 0;
    if (!scan_if_name(scanner, names, &value))
        scanner_fail(scanner, scanner->next, "expected %s", what);
    return value;
}

void print_name_or_number(Buffer *out, const char *name, uint32_t number) {
    if (name)
        buffer_append_text(out, name);
    else
        buffer_append_decimal(out, number);
}

uint32_t scan_name_or_number(Scanner *scanner, const Name *names, uint32_t most) {
    uint32_t value = 0;
    return scan_if_name(scanner, names, &value) ? value : (uint32_t)scan_integer(scanner, 0, most);
}
