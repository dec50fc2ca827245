#include "support/text.h"

#include "support/context.h"

#include <stdio.h>

enum { LONGEST_SUGGESTION = 96 };

String string_copy(Arena *arena, String string) {
    char *bytes = arena_allocate(arena, string.size + 1);
    if (string.size)
        memcpy(bytes, string.bytes, string.size);
    bytes[string.size] = 0;
    return (String){bytes, string.size};
}

String string_format(Arena *arena, const char *format, ...) {
    Buffer buffer = {.arena = arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&buffer, format, arguments);
    va_end(arguments);
    return buffer_string(&buffer);
}

/* Case does not count. */
static uint32_t edit_distance(String a, String b) {
    uint32_t row[LONGEST_SUGGESTION + 1];
    FOR_EACH_INDEX (column, b.size + 1)
        row[column] = column;
    FOR_EACH_INDEX (line, a.size) {
        uint32_t diagonal = row[0]++;
        FOR_EACH_INDEX (column, b.size) {
            uint32_t replaced = diagonal + ((a.bytes[line] | ' ') != (b.bytes[column] | ' '));
            uint32_t skipped = MIN(row[column], row[column + 1]) + 1;
            diagonal = row[column + 1];
            row[column + 1] = MIN(replaced, skipped);
        }
    }
    return row[b.size];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate) {
    String word = suggestion->word;
    String offered = string_from(candidate);
    size_t limit = suggestion->best ? suggestion->distance : MIN(word.size / 3 + 1, 4);
    /* A word is more often cut short than mistyped. */
    if (suggestion->best && offered.size > word.size && memcmp(candidate, word.bytes, word.size) == 0)
        limit += strncmp(suggestion->best, word.bytes, word.size) != 0;
    size_t size_difference = MAX(word.size, offered.size) - MIN(word.size, offered.size);
    if (offered.size > LONGEST_SUGGESTION || size_difference >= limit)
        return;
    uint32_t distance = edit_distance(word, offered);
    if (distance < limit) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

void buffer_grow(Buffer *buffer, size_t extra) {
    if (extra > SIZE_MAX / 4)
        context_fail_out_of_memory(buffer->arena->context);
    size_t capacity = MAX(buffer->capacity * 2, buffer->size + extra + 64);
    char *bytes = arena_allocate(buffer->arena, capacity);
    if (buffer->size)
        memcpy(bytes, buffer->bytes, buffer->size);
    buffer->bytes = bytes;
    buffer->capacity = capacity;
}

void buffer_append_zeros(Buffer *buffer, size_t size) {
    memset(buffer_extend(buffer, size), 0, size);
}

static inline void append_digits(Buffer *buffer, uint64_t value, uint32_t base) {
    char digits[20];
    size_t start = sizeof digits;
    do {
        digits[--start] = "0123456789abcdef"[value % base];
        value /= base;
    } while (value);
    buffer_append(buffer, digits + start, sizeof digits - start);
}

void buffer_append_decimal(Buffer *buffer, int64_t value) {
    if (value < 0)
        buffer_append_char(buffer, '-');
    append_digits(buffer, value < 0 ? 0 - (uint64_t)value : (uint64_t)value, 10);
}

void buffer_append_hex(Buffer *buffer, uint64_t value) {
    buffer_append_text(buffer, "0x");
    append_digits(buffer, value, 16);
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(buffer, format, arguments);
    va_end(arguments);
}

void buffer_format_list(Buffer *buffer, const char *format, va_list arguments) {
    va_list measuring;
    va_copy(measuring, arguments);
    int measured = vsnprintf(NULL, 0, format, measuring);
    va_end(measuring);
    size_t size = measured > 0 ? (size_t)measured : 0;
    /* A buffer always has room for one more byte, which takes the terminator. */
    vsnprintf(buffer_extend(buffer, size), size + 1, format, arguments);
}

/* How many bytes make the well-formed UTF-8 character at the start of the text; 0 where there is none. */
static size_t character_size(const unsigned char *text, size_t size) {
    size_t count = text[0] < 0x80   ? 1
                   : text[0] < 0xc2 ? 0
                   : text[0] < 0xe0 ? 2
                   : text[0] < 0xf0 ? 3
                   : text[0] < 0xf5 ? 4
                                    : 0;
    for (size_t index = 1; index < count; index++)
        if (index >= size || (text[index] & 0xc0) != 0x80)
            return 0;
    uint32_t start = count > 2 ? (uint32_t)text[0] << 8 | text[1] : 0;
    bool is_overlong = (start >= 0xe080 && start < 0xe0a0) || (start >= 0xf080 && start < 0xf090);
    bool is_no_character = (start >= 0xeda0 && start < 0xee00) || start >= 0xf490;
    return is_overlong || is_no_character ? 0 : count;
}

void buffer_append_json_string(Buffer *out, String text) {
    const unsigned char *bytes = (const unsigned char *)text.bytes;
    buffer_append_char(out, '"');
    for (size_t index = 0; index < text.size;) {
        size_t size = character_size(bytes + index, text.size - index);
        if (!size || bytes[index] < ' ' || bytes[index] == '"' || bytes[index] == '\\')
            buffer_format(out, "\\u%04x", bytes[index]);
        else
            buffer_append(out, bytes + index, size);
        index += MAX(size, 1);
    }
    buffer_append_char(out, '"');
}
