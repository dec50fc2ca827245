/* isa/generator/signature.c: a row's operands, written as results(sources). */
#include "isa/generator/generator.h"

static const struct {
    const char *name;
    OperandInfo info;
} types[] = {
    {"i16", {DATA_INT16, 1, 0, 0}},
    {"i32", {DATA_INT32, 1, 0, 0}},
    {"i64", {DATA_INT64, 2, 0, 0}},
    {"f16", {DATA_HALF, 1, 0, 0}},
    {"bf16", {DATA_BFLOAT, 1, 0, 0}},
    {"f32", {DATA_FLOAT, 1, 0, 0}},
    {"f64", {DATA_DOUBLE, 2, 0, 0}},
    {"i16x2", {DATA_PACKED_INT16, 1, 0, 0}},
    {"f16x2", {DATA_PACKED_HALF, 1, 0, 0}},
    {"f16splat", {DATA_SPLAT_HALF, 1, 0, 0}},
    {"bf16x2", {DATA_PACKED_BFLOAT, 1, 0, 0}},
    {"f32x2", {DATA_PACKED_FLOAT, 2, 0, 0}},
    {"mask", {DATA_LANE_MASK, 0, ACCEPTS_SGPR, 2}},
    {"slot", {DATA_SLOT, 1, ACCEPTS_INLINE, 0}},
};

static const char *const immediate_names[] = {
    [IMMEDIATE_NUMBER] = "<number>",
    [IMMEDIATE_OPTIONAL] = "<optional>",
    [IMMEDIATE_HEX] = "<hex>",
    [IMMEDIATE_UNSIGNED] = "<unsigned>",
    [IMMEDIATE_LABEL] = "<label>",
    [IMMEDIATE_HWREG] = "<hwreg>",
    [IMMEDIATE_MESSAGE] = "<message>",
    [IMMEDIATE_COUNTERS] = "<counters>",
    [IMMEDIATE_DEPENDENCY] = "<dependency>",
    [IMMEDIATE_DELAY] = "<delay>",
    [IMMEDIATE_INDEX_MODE] = "<index_mode>",
    [IMMEDIATE_VERSION] = "<version>",
    [IMMEDIATE_ATTRIBUTE] = "<attribute>",
    [IMMEDIATE_EXPORT_TARGET] = "<target>",
};

/* In the order of OperandAccepts' bits. */
static const char class_letters[] = "svaikn";

enum { WIDEST_OPERAND = 32 };

static uint8_t read_classes(Tables *tables, String letters, SourceLocation at) {
    uint8_t accepts = 0;
    FOR_EACH_INDEX (index, letters.size) {
        const char *found = memchr(class_letters, letters.bytes[index], sizeof class_letters - 1);
        if (!found)
            context_fail(tables->context, at, "expected classes from '%s' before the colon", class_letters);
        accepts |= 1 << (found - class_letters);
    }
    return accepts;
}

/* Leaves the width in `text`, if one is given. */
static OperandInfo read_type(Tables *tables, String *text, SourceLocation at) {
    if (string_starts_with(*text, "w")) {
        take_until(text, 'w');
        return (OperandInfo){.type = DATA_WORDS};
    }
    String name = take_until(text, '*');
    FOR_EACH_INDEX (index, COUNT_OF(types)) {
        if (string_is(name, types[index].name))
            return types[index].info;
    }
    context_fail(tables->context, at, "unknown type '%.*s'", STRING_ARGUMENTS(name));
}

static OperandInfo read_operand(Tables *tables, String text, SourceLocation at) {
    uint8_t accepts = memchr(text.bytes, ':', text.size) ? read_classes(tables, take_until(&text, ':'), at) : 0;
    OperandInfo info = read_type(tables, &text, at);
    info.accepts |= accepts;
    if (text.size)
        info.width = read_number(tables, take_until(&text, '/'), at, WIDEST_OPERAND);
    if (text.size)
        info.wave64_width = read_number(tables, text, at, WIDEST_OPERAND);
    return info;
}

OperandSignature read_signature(Tables *tables, Word word) {
    if (!word.text.size || word.text.bytes[word.text.size - 1] != ')')
        context_fail(tables->context, word.at, "expected operands, as results(sources)");
    String results = take_until(&word.text, '(');
    String sources = take_until(&word.text, ')');
    OperandSignature signature = {0};
    while (results.size && signature.result_count < MOST_RESULTS)
        signature.results[signature.result_count++] = read_operand(tables, take_until(&results, ','), word.at);
    while (sources.size && signature.source_count < MOST_SOURCES) {
        String text = take_until(&sources, ',');
        int immediate = find_name(text, immediate_names, COUNT_OF(immediate_names));
        if (immediate < 0) {
            signature.sources[signature.source_count++] = read_operand(tables, text, word.at);
        } else {
            signature.immediate = immediate;
            signature.immediate_position = signature.source_count;
        }
    }
    if (results.size || sources.size)
        context_fail(tables->context, word.at, "too many operands");
    return signature;
}
