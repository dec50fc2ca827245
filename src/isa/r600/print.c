#include "isa/r600/syntax.h"

static void print_channel(Buffer *text, const char *letters, uint32_t channel) {
    buffer_append_char(text, '.');
    buffer_append_char(text, letters[channel]);
}

static void print_register(Buffer *text, uint32_t gpr, uint32_t channel, bool is_relative) {
    buffer_append_text(text, is_relative ? "T(" : "T");
    buffer_append_decimal(text, gpr);
    if (is_relative)
        buffer_append_text(text, " + AR.x)");
    print_channel(text, R600_SWIZZLE_LETTERS, channel);
}

static bool print_selection(Buffer *text, const R600Source *source) {
    if (source->select < R600_GPRS) {
        print_register(text, source->select, source->channel, source->relative);
    } else if (source->select < R600_SELECT_LOCKS_END) {
        uint32_t index = source->select - R600_SELECT_LOCKS;
        buffer_append_text(text, index < R600_LOCK_CONSTANTS ? "KC0[" : "KC1[");
        buffer_append_decimal(text, index % R600_LOCK_CONSTANTS);
        buffer_append_char(text, ']');
        print_channel(text, R600_SWIZZLE_LETTERS, source->channel);
    } else if (source->select == R600_SELECT_LITERAL) {
        buffer_append_text(text, "literal");
        print_channel(text, R600_LITERAL_LETTERS, source->channel);
    } else if (source->select == R600_SELECT_PREVIOUS_VECTOR) {
        buffer_append_text(text, "PV");
        print_channel(text, R600_SWIZZLE_LETTERS, source->channel);
    } else {
        const R600SourceName *name = r600_source_names;
        while (name->name[0] && name->select != source->select)
            name++;
        buffer_append_text(text, name->name);
        return name->name[0];
    }
    return true;
}

static bool print_sources(Buffer *text, const R600Instruction *instruction) {
    bool is_known = true;
    FOR_EACH_INDEX (index, r600_rows[instruction->opcode].operands) {
        const R600Source *source = &instruction->alu.sources[index];
        buffer_append_text(text, index ? " " : "");
        buffer_append_text(text, source->negate ? "-" : "");
        buffer_append_text(text, source->absolute ? "|" : "");
        is_known &= print_selection(text, source);
        buffer_append_text(text, source->absolute ? "|" : "");
        buffer_append_text(text, source->relative ? "+," : ",");
    }
    return is_known;
}

static void print_destination(Buffer *text, const R600Instruction *instruction) {
    const char *special = r600_special_destination(instruction->opcode);
    if (special && instruction->gpr == 0 && instruction->alu.channel == R600_X)
        buffer_append_text(text, special);
    else
        print_register(text, instruction->gpr, instruction->alu.channel, instruction->alu.relative);
}

static bool print_choice(Buffer *text, const char *choices, uint32_t value) {
    for (uint32_t index = 0; choices; index++) {
        String choice = r600_next_choice(&choices);
        if (index == value) {
            buffer_append_string(text, choice);
            return !string_is(choice, "?");
        }
    }
    return false;
}

static bool print_swizzle(Buffer *text, const R600Instruction *instruction, const R600Piece *piece) {
    uint32_t swizzle[R600_CHANNELS];
    memcpy(swizzle, (const char *)instruction + piece->field, sizeof swizzle);
    uint32_t count = R600_CHANNELS;
    while (piece->kind == PIECE_SHORT_SWIZZLE && count > 1 && swizzle[count - 1] == R600_SWIZZLE_MASKED)
        count--;
    FOR_EACH_INDEX (channel, count)
        buffer_append_char(text, R600_SWIZZLE_LETTERS[swizzle[channel]]);
    return !memchr(text->bytes + text->size - count, '?', count);
}

static void print_mask(Buffer *text, uint32_t mask) {
    buffer_append_char(text, '.');
    FOR_EACH_INDEX (channel, R600_CHANNELS) {
        if (mask >> channel & 1)
            buffer_append_char(text, R600_SWIZZLE_LETTERS[channel]);
    }
}

static void print_lock(Buffer *text, const R600Instruction *instruction, const R600Piece *piece) {
    R600Lock lock;
    memcpy(&lock, (const char *)instruction + piece->field, sizeof lock);
    if (lock.lines)
        buffer_format(text, "CB%u:%u-%u", lock.bank, lock.first_line * R600_LINE_CONSTANTS,
                      (lock.first_line + lock.lines) * R600_LINE_CONSTANTS);
}

static bool print_piece(Buffer *text, const R600Instruction *instruction, const R600Piece *piece) {
    uint32_t value = r600_field(instruction, piece->field);
    switch (piece->kind) {
    case PIECE_TEXT: buffer_append_text(text, piece->text); break;
    case PIECE_NUMBER:
    case PIECE_OPTIONAL:
        if (value || piece->kind == PIECE_NUMBER) {
            buffer_append_text(text, piece->text);
            buffer_append_decimal(text, value);
        }
        break;
    case PIECE_CHOICE: return print_choice(text, piece->text, value);
    case PIECE_SWIZZLE:
    case PIECE_SHORT_SWIZZLE: return print_swizzle(text, instruction, piece);
    case PIECE_MASK: print_mask(text, value); break;
    case PIECE_DESTINATION: print_destination(text, instruction); break;
    case PIECE_SOURCES: return print_sources(text, instruction);
    default: print_lock(text, instruction, piece); break;
    }
    return true;
}

bool r600_print(const R600Instruction *instruction, Buffer *text) {
    buffer_append_text(text, r600_rows[instruction->opcode].mnemonic);
    bool is_known = true;
    for (const R600Piece *piece = r600_syntax(instruction->opcode); piece->kind != PIECE_END; piece++)
        is_known &= print_piece(text, instruction, piece);
    return is_known;
}
