#include "isa/syntax/buffer_format.h"

#include <stdio.h>

enum {
    DATA_FORMATS = 1 << DATA_FORMAT_BITS,
    NUMBER_FORMATS = 1 << NUMBER_FORMAT_BITS,
    ALL_FORMATS = DATA_FORMATS * NUMBER_FORMATS,
    NO_FORMAT = ALL_FORMATS,
    LONGEST_NAME = 40,

    /* Sets of number formats. */
    NORMALISED = 0x03,
    SCALED = 0x0c,
    INTEGERS = 0x30,
    FLOAT = 0x80,
    FIXED = NORMALISED | SCALED | INTEGERS,
};

/* clang-format off */
static const struct {
    char name[12];
    uint8_t gfx10, gfx11; /* the number formats that it may have */
} data_formats[DATA_FORMATS] = {
    {"INVALID",     0,                0},
    {"8",           FIXED,            FIXED},
    {"16",          FIXED | FLOAT,    FIXED | FLOAT},
    {"8_8",         FIXED,            FIXED},
    {"32",          INTEGERS | FLOAT, INTEGERS | FLOAT},
    {"16_16",       FIXED | FLOAT,    FIXED | FLOAT},
    {"10_11_11",    FIXED | FLOAT,    FLOAT},
    {"11_11_10",    FIXED | FLOAT,    FLOAT},
    {"10_10_10_2",  FIXED,            NORMALISED | INTEGERS},
    {"2_10_10_10",  FIXED,            FIXED},
    {"8_8_8_8",     FIXED,            FIXED},
    {"32_32",       INTEGERS | FLOAT, INTEGERS | FLOAT},
    {"16_16_16_16", FIXED | FLOAT,    FIXED | FLOAT},
    {"32_32_32",    INTEGERS | FLOAT, INTEGERS | FLOAT},
    {"32_32_32_32", INTEGERS | FLOAT, INTEGERS | FLOAT},
    {"RESERVED_15", 0,                0},
};

static const Name number_formats[] = {
    ALWAYS("BUF_NUM_FORMAT_UNORM", 0), ALWAYS("BUF_NUM_FORMAT_SNORM", 1), ALWAYS("BUF_NUM_FORMAT_USCALED", 2),
    ALWAYS("BUF_NUM_FORMAT_SSCALED", 3), ALWAYS("BUF_NUM_FORMAT_UINT", 4), ALWAYS("BUF_NUM_FORMAT_SINT", 5),
    NAME("BUF_NUM_FORMAT_SNORM_OGL", 6, UNTIL(GFX7)), NAME("BUF_NUM_FORMAT_RESERVED_6", 6, COLUMNS(GFX8, CDNA3)),
    ALWAYS("BUF_NUM_FORMAT_FLOAT", 7), END_OF_NAMES,
};
/* clang-format on */

static const char data_prefix[] = "BUF_DATA_FORMAT_";

/* Both are in the form of the older field. Gives NO_FORMAT where the two do not go together. */
static uint32_t unified_format(const Target *target, uint32_t data, uint32_t number) {
    uint32_t format = 1;
    FOR_EACH_INDEX (index, data + 1) {
        uint32_t numbers = target->generation == GFX10 ? data_formats[index].gfx10 : data_formats[index].gfx11;
        if (index == data && !(numbers >> number & 1))
            return data || number ? NO_FORMAT : 0;
        format += count_ones(index == data ? numbers & low_bits(number) : numbers);
    }
    return format;
}

/* False where the format has none. */
static bool unified_name(const Target *target, uint32_t format, char name[LONGEST_NAME]) {
    FOR_EACH_INDEX (pair, ALL_FORMATS) {
        uint32_t data = pair / NUMBER_FORMATS, number = pair % NUMBER_FORMATS;
        if (unified_format(target, data, number) != format)
            continue;
        const char *suffix = data ? strrchr(name_of(target, number_formats, number), '_') : "";
        snprintf(name, LONGEST_NAME, "BUF_FMT_%s%s", data_formats[data].name, suffix);
        return true;
    }
    return false;
}

void print_buffer_format(Buffer *out, const Target *target, uint32_t format) {
    char name[LONGEST_NAME];
    if (target->generation >= GFX10) {
        if (unified_name(target, format, name))
            buffer_format(out, "[%s]", name);
        else
            buffer_append_decimal(out, format);
        return;
    }
    uint32_t data = format % DATA_FORMATS, number = format / DATA_FORMATS % NUMBER_FORMATS;
    buffer_append_char(out, '[');
    if (data != DEFAULT_BUFFER_FORMAT)
        buffer_format(out, "%s%s%s", data_prefix, data_formats[data].name, number ? "," : "");
    if (number)
        buffer_append_text(out, name_of(target, number_formats, number));
    buffer_append_char(out, ']');
}

static uint32_t find_data_format(String name) {
    FOR_EACH_INDEX (data, DATA_FORMATS) {
        if (string_is(name, data_formats[data].name))
            return data;
    }
    return NO_FORMAT;
}

static String after(String word, size_t size) {
    return (String){word.bytes + size, word.size - size};
}

static uint32_t scan_unified_name(Scanner *scanner) {
    const Target *target = scanner->syntax->target;
    String word = after(scan_word(scanner), strlen("BUF_FMT_"));
    if (string_is(word, data_formats[0].name))
        return 0;
    for (const Name *number = number_formats; number->columns; number++) {
        const char *suffix = strrchr(number->text, '_');
        size_t size = word.size - MIN(word.size, strlen(suffix));
        uint32_t data = find_data_format((String){word.bytes, size});
        if (data && data != NO_FORMAT && string_is(after(word, size), suffix))
            return unified_format(target, data, number->value);
    }
    return NO_FORMAT;
}

static uint32_t scan_format_pair(Scanner *scanner) {
    uint32_t data = DEFAULT_BUFFER_FORMAT, number = 0;
    bool has_data = false, has_number = false;
    do {
        if (!has_data && string_starts_with(peek_word(scanner), data_prefix)) {
            data = find_data_format(after(scan_word(scanner), strlen(data_prefix)));
            has_data = true;
        } else if (!has_number && scan_if_name(scanner, number_formats, &number)) {
            has_number = true;
        } else {
            return NO_FORMAT;
        }
    } while (scan_if(scanner, ','));
    if (data == NO_FORMAT)
        return NO_FORMAT;
    const Target *target = scanner->syntax->target;
    return target->generation >= GFX10 ? unified_format(target, data, number) : data + number * DATA_FORMATS;
}

uint32_t scan_buffer_format(Scanner *scanner) {
    if (!scan_if(scanner, '['))
        return (uint32_t)scan_integer(scanner, 0, ALL_FORMATS - 1);
    const char *start = scanner->next;
    bool is_unified =
        scanner->syntax->target->generation >= GFX10 && string_starts_with(peek_word(scanner), "BUF_FMT_");
    uint32_t format = is_unified ? scan_unified_name(scanner) : scan_format_pair(scanner);
    if (format == NO_FORMAT)
        scanner_fail(scanner, start, "expected a buffer format that this GPU has");
    scan_expect(scanner, ']');
    return format;
}
