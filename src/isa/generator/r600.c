/* isa/generator/r600.c: finds contradictions among the rows of isa/r600/opcodes.def. */
#include "isa/generator/r600.h"

#include "isa/r600/encoding.h"

static const struct {
    const char *file;
    uint32_t line;
} places[R600_OPCODE_COUNT] = {
#define R600_ROW(identifier, ...) [R600_##identifier] = {__FILE__, __LINE__},
#include "isa/r600/opcodes.def"
};

static _Noreturn void reject(Context *context, R600Opcode opcode, const char *fault, const char *other) {
    Diagnostic *error =
        context_report(context, SEVERITY_ERROR, NO_LOCATION, "%s %s%s", r600_rows[opcode].mnemonic, fault, other);
    error->file = places[opcode].file;
    error->line = places[opcode].line;
    error->column = 1;
    context_unwind(context, error);
}

static bool decode_alike(R600Family family, R600Opcode first, R600Opcode second) {
    if (!r600_has(family, first) || !r600_has(family, second) || r600_section(first) != r600_section(second))
        return false;
    R600Pattern a = r600_pattern(family, first);
    R600Pattern b = r600_pattern(family, second);
    FOR_EACH_INDEX (word, COUNT_OF(a.fixed.words)) {
        if ((a.fixed.words[word] ^ b.fixed.words[word]) & ~(a.fields.words[word] | b.fields.words[word]))
            return false;
    }
    return true;
}

static void check_row(Context *context, R600Opcode opcode) {
    bool exists = false;
    for (R600Family family = R600_FAMILY_R600; family <= R600_FAMILY_CAYMAN; family++) {
        exists |= r600_has(family, opcode);
        for (R600Opcode earlier = R600_INVALID + 1; earlier < opcode; earlier++) {
            if (strcmp(r600_rows[opcode].mnemonic, r600_rows[earlier].mnemonic) == 0)
                reject(context, opcode, "is the name of an earlier row", "");
            if (decode_alike(family, opcode, earlier))
                reject(context, opcode, "decodes like ", r600_rows[earlier].mnemonic);
        }
    }
    if (!exists)
        reject(context, opcode, "is on no processor", "");
}

void check_r600_rows(Context *context) {
    for (R600Opcode opcode = R600_INVALID + 1; opcode < R600_OPCODE_COUNT; opcode++)
        check_row(context, opcode);
}
