#include "asm/print.h"

#include "asm/r600/listing.h"
#include "asm/source/scan.h"

enum { COMMENT_COLUMN = 40, TAB_WIDTH = 8, WORD_SIZE = 4 };

static void print_encoding(Buffer *out, const ListingLine *line, size_t column) {
    static const char digits[] = "0123456789abcdef";
    size_t padding = column < COMMENT_COLUMN ? COMMENT_COLUMN - column : 1;
    memset(buffer_extend(out, padding), ' ', padding);
    buffer_append_text(out, "; encoding: [");
    FOR_EACH_INDEX (index, line->word_count * WORD_SIZE) {
        uint8_t byte = (uint8_t)(line->words[index / WORD_SIZE] >> index % WORD_SIZE * 8);
        const char text[] = {'0', 'x', digits[byte >> 4], digits[byte & 15], ','};
        if (index - line->fixup_offset < line->fixup_size)
            buffer_append_text(out, "A,");
        else
            buffer_append(out, text, sizeof text);
    }
    out->bytes[out->size - 1] = ']';
}

void print_listing_line(Buffer *out, const Target *target, const ListingLine *line) {
    buffer_append_char(out, '\t');
    size_t start = out->size;
    isa_print(out, target, line->instruction, line->symbolic);
    if (line->word_count)
        print_encoding(out, line, TAB_WIDTH + out->size - start);
    buffer_append_char(out, '\n');
}

typedef struct {
    Context *context;
    Buffer *out;
    const Target *target;
    bool shows_encoding;
    Buffer bytes;
    ARRAY(SourceLocation) locations;
} ByteRun;

static void decode_run(ByteRun *run, bool is_bracketed) {
    const uint32_t *words = (const uint32_t *)run->bytes.bytes;
    bool is_r600 = target_is_r600(run->target);
    if (is_r600 && run->bytes.size)
        r600_list_program(run->context, run->out, run->target,
                          &(R600Listing){buffer_string(&run->bytes), .shows_encoding = run->shows_encoding});
    for (size_t offset = 0; !is_r600 && offset < run->bytes.size;) {
        Instruction decoded[2];
        size_t words_left = (run->bytes.size - offset) / WORD_SIZE;
        const uint32_t *first = words + offset / WORD_SIZE;
        uint32_t count = words_left ? isa_decode(run->target, first, words_left, decoded) : 0;
        if (count) {
            decoded->follows_llvm = true;
            print_listing_line(run->out, run->target,
                               &(ListingLine){decoded, .words = first, .word_count = run->shows_encoding ? count : 0});
        } else {
            context_report(run->context, SEVERITY_WARNING, run->locations.items[offset],
                           "invalid instruction encoding");
            if (is_bracketed)
                break;
        }
        offset += MAX(count, 1) * WORD_SIZE;
    }
    run->bytes.size = 0;
    run->locations.count = 0;
}

static void add_byte(ByteRun *run, String token, SourceLocation at) {
    uint64_t value;
    if (!parse_integer(token, &value) || value > UINT8_MAX) {
        context_report(run->context, SEVERITY_ERROR, at, "expected the value of a byte, such as 0x7e");
        return;
    }
    buffer_append_char(&run->bytes, (char)value);
    ARRAY_PUSH(run->context->arena, run->locations, at);
}

void disassemble_byte_values(Context *context, Buffer *out, const Target *target, const Source *source,
                             bool shows_encoding) {
    ByteRun run = {context, out, target, shows_encoding, .bytes = {.arena = context->arena}};
    for (String rest = source->text; rest.size;) {
        char first = rest.bytes[0];
        size_t size = 1;
        if (first == '#' || first == ';') {
            split_off(&rest, '\n');
            continue;
        }
        if (first == '[' || first == ']') {
            decode_run(&run, first == ']');
        } else if (!is_blank(first) && first != '\n' && first != ',') {
            while (size < rest.size && is_name_character(rest.bytes[size]))
                size++;
            add_byte(&run, (String){rest.bytes, size}, source_location(source, rest.bytes));
        }
        rest = skip_bytes(rest, size);
    }
    decode_run(&run, false);
}
