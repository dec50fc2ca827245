#include "cli/kernel_argument.h"

#include "cli/files.h"
#include "cli/messages.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *word, *text; /* the text follows the first colon */
    unsigned bits;
    lanec_argument *argument;
    const char **result_path;
} Request;

const char *parse_whole_number(const char *text, uint64_t largest, uint64_t *value) {
    char *end;
    errno = 0;
    *value = strtoull(text, &end, text[0] == '0' && tolower((unsigned char)text[1]) == 'x' ? 16 : 10);
    return isdigit((unsigned char)text[0]) && !errno && *value <= largest ? end : NULL;
}

static bool is_whole(const char *rest) {
    return rest && !*rest;
}

static bool allocate(const Request *request, lanec_argument_kind kind, size_t size) {
    *request->argument = (lanec_argument){kind, calloc(size ? size : 1, 1), size};
    return request->argument->bytes || complain("out of memory for the argument '%s'", request->word);
}

static bool give_value(const Request *request, const void *bytes) {
    if (!allocate(request, LANEC_ARGUMENT_VALUE, request->bits / 8))
        return false;
    memcpy(request->argument->bytes, bytes, request->bits / 8);
    return true;
}

static bool parse_integer(const Request *request) {
    bool is_signed = request->word[0] == 'i', is_negative = is_signed && request->text[0] == '-';
    uint64_t largest = (UINT64_MAX >> (64 - request->bits + is_signed)) + is_negative, value;
    if (!is_whole(parse_whole_number(request->text + is_negative, largest, &value)))
        return complain("'%s' is not a whole number that fits its type", request->word);
    value = is_negative ? -value : value;
    return give_value(request, &value);
}

/* Rounds to the nearest number of 16 bits that has so many bits of fraction. */
static uint16_t short_float(double value, int fraction_bits) {
    int bias = (1 << (14 - fraction_bits)) - 1, infinity = (2 * bias + 1) << fraction_bits;
    int sign = signbit(value) ? 1 << 15 : 0;
    if (!isfinite(value))
        return (uint16_t)(sign | infinity | (isnan(value) ? 1 << (fraction_bits - 1) : 0));
    int exponent = ilogb(fmax(fabs(value), ldexp(1, 1 - bias)));
    double magnitude =
        ldexp(exponent + bias - 1, fraction_bits) + nearbyint(ldexp(fabs(value), fraction_bits - exponent));
    return (uint16_t)(sign | (int)fmin(magnitude, infinity));
}

static bool parse_real(const Request *request) {
    enum { HALF_FRACTION = 10, BFLOAT_FRACTION = 7 };
    char *end;
    double wide = strtod(request->text, &end);
    float single = strtof(request->text, NULL);
    uint16_t narrow = short_float(wide, request->word[0] == 'b' ? BFLOAT_FRACTION : HALF_FRACTION);
    if (end == request->text || *end)
        return complain("'%s' is not a floating-point number", request->word);
    return give_value(request, request->bits == 64 ? (void *)&wide : request->bits == 32 ? (void *)&single : &narrow);
}

static bool parse_bytes(const Request *request) {
    const char *text = request->text;
    size_t digits = strspn(text, "0123456789abcdefABCDEF");
    if (text[digits] || digits % 2)
        return complain("'%s' needs two hexadecimal digits for each byte", request->word);
    if (!allocate(request, LANEC_ARGUMENT_VALUE, digits / 2))
        return false;
    uint8_t *bytes = request->argument->bytes;
    for (size_t index = 0; index < digits / 2; index++)
        bytes[index] = (uint8_t)strtoul((char[]){text[2 * index], text[2 * index + 1], '\0'}, NULL, 16);
    return true;
}

static bool parse_in(const Request *request) {
    lanec_input input;
    if (!read_input(request->text, &input))
        return false;
    *request->argument = (lanec_argument){LANEC_ARGUMENT_BUFFER, (void *)input.bytes, input.size};
    return true;
}

static bool parse_inout(const Request *request) {
    *request->result_path = request->text;
    return parse_in(request);
}

static bool parse_out(const Request *request) {
    uint64_t size;
    const char *rest = parse_whole_number(request->text, PTRDIFF_MAX, &size);
    if (!rest || rest[0] != ':' || !rest[1])
        return complain("'%s' is not of the form out:BYTES:FILE", request->word);
    *request->result_path = rest + 1;
    return allocate(request, LANEC_ARGUMENT_BUFFER, size);
}

static bool parse_local(const Request *request) {
    uint64_t size;
    if (!is_whole(parse_whole_number(request->text, UINT32_MAX, &size)))
        return complain("'%s' is not of the form local:BYTES", request->word);
    *request->argument = (lanec_argument){LANEC_ARGUMENT_LOCAL, NULL, size};
    return true;
}

static const struct {
    const char *prefix;
    bool (*parse)(const Request *request);
    unsigned bits;
} forms[] = {
    {"u8:", parse_integer, 8},   {"i8:", parse_integer, 8},   {"u16:", parse_integer, 16}, {"i16:", parse_integer, 16},
    {"u32:", parse_integer, 32}, {"i32:", parse_integer, 32}, {"u64:", parse_integer, 64}, {"i64:", parse_integer, 64},
    {"f16:", parse_real, 16},    {"bf16:", parse_real, 16},   {"f32:", parse_real, 32},    {"f64:", parse_real, 64},
    {"bytes:", parse_bytes, 0},  {"in:", parse_in, 0},        {"inout:", parse_inout, 0},  {"out:", parse_out, 0},
    {"local:", parse_local, 0},
};

bool parse_kernel_argument(const char *word, lanec_argument *argument, const char **result_path) {
    *argument = (lanec_argument){.kind = LANEC_ARGUMENT_NULL};
    *result_path = NULL;
    for (size_t index = 0; index < sizeof forms / sizeof *forms; index++) {
        size_t length = strlen(forms[index].prefix);
        if (strncmp(word, forms[index].prefix, length) == 0)
            return forms[index].parse(&(Request){word, word + length, forms[index].bits, argument, result_path});
    }
    return strcmp(word, "null") == 0 ||
           complain("'%s' is no kernel argument; `lanec run --help` lists their forms", word);
}
