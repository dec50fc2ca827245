/* isa/syntax/memory_modifiers.c: the memory instructions' modifiers that are more than a flag or a number. */
#include "isa/syntax/buffer_format.h"
#include "isa/syntax/lanes.h"
#include "isa/syntax/modifier.h"

enum { HINT_BYPASS = 3, SCOPE_SYSTEM = 3 };

/* clang-format off */
static const Name dimensions[] = {
    ALWAYS("1D", 0), ALWAYS("2D", 1), ALWAYS("3D", 2), ALWAYS("CUBE", 3), ALWAYS("1D_ARRAY", 4), ALWAYS("2D_ARRAY", 5),
    ALWAYS("2D_MSAA", 6), ALWAYS("2D_MSAA_ARRAY", 7), END_OF_NAMES,
};

static const Name scopes[] = {
    ALWAYS("SCOPE_CU", 0), ALWAYS("SCOPE_SE", 1), ALWAYS("SCOPE_DEV", 2), ALWAYS("SCOPE_SYS", 3), END_OF_NAMES,
};

/* HINT_BYPASS has the name BYPASS at the system's scope, and the other name at any other. */
static const Name load_hints[] = {
    ALWAYS("TH_LOAD_RT", 0), ALWAYS("TH_LOAD_NT", 1), ALWAYS("TH_LOAD_HT", 2), ALWAYS("TH_LOAD_LU", 3),
    ALWAYS("TH_LOAD_BYPASS", 3), ALWAYS("TH_LOAD_NT_RT", 4), ALWAYS("TH_LOAD_RT_NT", 5), ALWAYS("TH_LOAD_NT_HT", 6),
    END_OF_NAMES,
};

static const Name store_hints[] = {
    ALWAYS("TH_STORE_RT", 0), ALWAYS("TH_STORE_NT", 1), ALWAYS("TH_STORE_HT", 2), ALWAYS("TH_STORE_WB", 3),
    ALWAYS("TH_STORE_BYPASS", 3), ALWAYS("TH_STORE_NT_RT", 4), ALWAYS("TH_STORE_RT_NT", 5), ALWAYS("TH_STORE_NT_HT", 6),
    ALWAYS("TH_STORE_NT_WB", 7), END_OF_NAMES,
};

static const Name atomic_hints[] = {
    ALWAYS("TH_ATOMIC_RT", 0), ALWAYS("TH_ATOMIC_RETURN", 1), ALWAYS("TH_ATOMIC_RT_RETURN", 1), ALWAYS("TH_ATOMIC_NT", 2),
    ALWAYS("TH_ATOMIC_NT_RETURN", 3), ALWAYS("TH_ATOMIC_CASCADE_RT", 4), ALWAYS("TH_ATOMIC_CASCADE_NT", 6), END_OF_NAMES,
};

static const Name default_hints[] = {
    ALWAYS("TH_DEFAULT", 0), ALWAYS("TH_LOAD_RT", 0), ALWAYS("TH_STORE_RT", 0), ALWAYS("TH_ATOMIC_RT", 0), END_OF_NAMES,
};
/* clang-format on */

static const char dimension_prefix[] = "SQ_RSRC_IMG_";

static Fields *fields_of(const ModifierScan *scan) {
    return &scan->statement->instruction->fields;
}

void print_offset(Buffer *out, const Statement *statement, const Modifier *modifier) {
    if (!statement->instruction->fields.immediate)
        return;
    print_modifier_name(out, modifier);
    buffer_append_decimal(out, statement->instruction->fields.immediate);
}

void scan_offset(const ModifierScan *scan) {
    scan_expect(scan->scanner, ':');
    scan->given->offset_at = scan->name.bytes;
    fields_of(scan)->immediate = (int32_t)scan_integer(scan->scanner, INT32_MIN, INT32_MAX);
}

static bool has_offset_modifier(const Statement *statement) {
    return statement->instruction->sources[SOURCE_EXTRA].kind == OPERAND_REGISTER &&
           !form_has(statement->form, TRAIT_PREFETCH);
}

void print_scalar_offset(Buffer *out, const Statement *statement, const Modifier *modifier) {
    const Fields *fields = &statement->instruction->fields;
    bool shows_zero = fields->flags & FIELD_ZERO_OFFSET || statement->target->generation >= GFX12;
    if (!has_offset_modifier(statement) || (!fields->immediate && !shows_zero))
        return;
    print_modifier_name(out, modifier);
    print_signed_hex(out, fields->immediate);
}

void scan_scalar_offset(const ModifierScan *scan) {
    if (!has_offset_modifier(scan->statement))
        scanner_fail(scan->scanner, scan->name.bytes, "offset may only follow an SGPR");
    scan_offset(scan);
    if (!fields_of(scan)->immediate && scan->statement->target->generation == GFX9)
        fields_of(scan)->flags |= FIELD_ZERO_OFFSET;
}

void print_swizzle_offset(Buffer *out, const Statement *statement, const Modifier *modifier) {
    if (!statement->instruction->fields.immediate)
        return;
    print_modifier_name(out, modifier);
    print_swizzle(out, statement->target, (uint32_t)statement->instruction->fields.immediate,
                  printer_follows_llvm(statement));
}

void scan_swizzle_offset(const ModifierScan *scan) {
    scan_expect(scan->scanner, ':');
    fields_of(scan)->immediate = (int32_t)scan_swizzle(scan->scanner);
}

void print_format(Buffer *out, const Statement *statement, const Modifier *modifier) {
    if (statement->instruction->fields.format == DEFAULT_BUFFER_FORMAT)
        return;
    print_modifier_name(out, modifier);
    print_buffer_format(out, statement->target, statement->instruction->fields.format);
}

void scan_format(const ModifierScan *scan) {
    if (scan->given->has_format)
        scanner_fail(scan->scanner, scan->name.bytes, "the format is given twice");
    scan->given->has_format = true;
    scan_expect(scan->scanner, ':');
    fields_of(scan)->format = (uint8_t)scan_buffer_format(scan->scanner);
}

/* The row gives the part's position and its size. */
void scan_format_part(const ModifierScan *scan) {
    uint32_t mask = low_bits(scan->modifier->most), shift = scan->modifier->what;
    uint32_t format = scan->given->has_format ? fields_of(scan)->format : DEFAULT_BUFFER_FORMAT;
    scan->given->has_format = true;
    scan_expect(scan->scanner, ':');
    fields_of(scan)->format =
        (uint8_t)((format & ~(mask << shift)) | (uint32_t)scan_integer(scan->scanner, 0, mask) << shift);
}

void print_dimension(Buffer *out, const Statement *statement, const Modifier *modifier) {
    if (form_has(statement->form, TRAIT_RAY))
        return;
    print_modifier_name(out, modifier);
    buffer_append_text(out, dimension_prefix);
    buffer_append_text(out, dimensions[statement->instruction->fields.dim % (COUNT_OF(dimensions) - 1)].text);
}

void scan_dimension(const ModifierScan *scan) {
    Scanner *scanner = scan->scanner;
    scan_expect(scanner, ':');
    if (string_starts_with(peek_word(scanner), dimension_prefix))
        scanner_move_to(scanner, scanner->next + strlen(dimension_prefix));
    fields_of(scan)->dim = (uint8_t)scan_name(scanner, dimensions, "a dimension, such as SQ_RSRC_IMG_2D");
    scan->given->has_dimension = true;
}

static const Name *hints_of(const Statement *statement) {
    if (form_has(statement->form, TRAIT_ATOMIC))
        return atomic_hints;
    return isa_opcodes[statement->instruction->opcode].flags & OPCODE_STORES ? store_hints : load_hints;
}

void print_hint(Buffer *out, const Statement *statement, const Modifier *modifier) {
    const Fields *fields = &statement->instruction->fields;
    const Name *hints = hints_of(statement);
    if (!fields->temporal_hint)
        return;
    print_modifier_name(out, modifier);
    const char *name = name_of(statement->target, hints, fields->temporal_hint);
    if (hints != atomic_hints && fields->temporal_hint == HINT_BYPASS && fields->scope == SCOPE_SYSTEM)
        name = hints[HINT_BYPASS + 1].text;
    if (name)
        buffer_append_text(out, name);
    else
        buffer_append_hex(out, fields->temporal_hint);
}

void scan_hint(const ModifierScan *scan) {
    Scanner *scanner = scan->scanner;
    const Name *hints = hints_of(scan->statement);
    scan_expect(scanner, ':');
    String word = peek_word(scanner);
    uint32_t hint = 0;
    if (!scan_if_name(scanner, default_hints, &hint))
        hint = scan_name(scanner, hints,
                         hints == load_hints    ? "a hint for a load, such as TH_LOAD_NT"
                         : hints == store_hints ? "a hint for a store, such as TH_STORE_NT"
                                                : "a hint for an atomic, such as TH_ATOMIC_RETURN");
    fields_of(scan)->temporal_hint = (uint8_t)hint;
    if (hint == HINT_BYPASS && hints != atomic_hints) {
        scan->given->bypass_hint = word.bytes;
        scan->given->bypasses = string_is(word, hints[HINT_BYPASS + 1].text);
    }
}

void check_bypass(Scanner *scanner, const Statement *statement, const GivenModifiers *given) {
    if (given->bypass_hint && given->bypasses != (statement->instruction->fields.scope == SCOPE_SYSTEM))
        scanner_fail(scanner, given->bypass_hint,
                     "this hint is BYPASS with SCOPE_SYS, and LU or WB with any other scope");
}

void print_scope(Buffer *out, const Statement *statement, const Modifier *modifier) {
    if (!statement->instruction->fields.scope)
        return;
    print_modifier_name(out, modifier);
    buffer_append_text(out, scopes[statement->instruction->fields.scope & SCOPE_SYSTEM].text);
}

void scan_scope(const ModifierScan *scan) {
    Scanner *scanner = scan->scanner;
    scan_expect(scanner, ':');
    fields_of(scan)->scope = (uint8_t)(is_digit(scanner_peek(scanner))
                                           ? scan_integer(scanner, 0, SCOPE_SYSTEM)
                                           : scan_name(scanner, scopes, "SCOPE_CU, SCOPE_SE, SCOPE_DEV or SCOPE_SYS"));
}
