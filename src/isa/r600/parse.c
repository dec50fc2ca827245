#include "isa/r600/syntax.h"

#include <ctype.h>

typedef struct {
    const char *next, *end;
    R600Instruction *instruction;
    R600ParseError error; /* the first */
} Parser;

static void complain(Parser *parser, const char *message) {
    if (!parser->error.message)
        parser->error = (R600ParseError){message, parser->next};
}

static void skip_blanks(Parser *parser) {
    while (parser->next < parser->end && isspace((unsigned char)*parser->next))
        parser->next++;
}

/* Blanks are free before the text, and wherever it has one. */
static bool accept_string(Parser *parser, String text) {
    skip_blanks(parser);
    Parser trial = *parser;
    FOR_EACH_INDEX (index, text.size) {
        if (text.bytes[index] == ' ')
            skip_blanks(&trial);
        else if (trial.next < trial.end && *trial.next == text.bytes[index])
            trial.next++;
        else
            return false;
    }
    parser->next = trial.next;
    return true;
}

static bool accept(Parser *parser, const char *text) {
    return accept_string(parser, string_from(text));
}

static void expect(Parser *parser, const char *text) {
    if (!accept(parser, text))
        complain(parser, "invalid operand for instruction");
}

static uint32_t parse_number(Parser *parser) {
    skip_blanks(parser);
    const char *start = parser->next;
    uint64_t value = 0;
    while (parser->next < parser->end && isdigit((unsigned char)*parser->next) && value <= UINT32_MAX)
        value = value * 10 + (uint64_t)(*parser->next++ - '0');
    if (parser->next == start || value > UINT32_MAX)
        complain(parser, "expected a 32-bit number");
    return (uint32_t)value;
}

static uint32_t parse_number_below(Parser *parser, uint32_t limit) {
    const char *start = parser->next;
    uint32_t value = parse_number(parser);
    if (value >= limit) {
        parser->next = start;
        complain(parser, "index is out of range");
    }
    return value;
}

/* Takes one of the first `count` letters, if it comes next. */
static bool accept_letter(Parser *parser, const char *letters, size_t count, uint32_t *index) {
    const char *found = parser->next < parser->end ? memchr(letters, *parser->next, count) : NULL;
    if (!found || *found == '?')
        return false;
    parser->next++;
    *index = (uint32_t)(found - letters);
    return true;
}

static uint32_t parse_channel(Parser *parser, const char *letters) {
    uint32_t channel = 0;
    if (!accept(parser, ".") || !accept_letter(parser, letters, R600_CHANNELS, &channel))
        complain(parser, "expected a channel");
    return channel;
}

/* After the T. The sign that follows the operand says the same as "+ AR.x", and sets the field. */
static R600Source parse_register(Parser *parser) {
    R600Source source = {.relative = accept(parser, "(")};
    source.select = parse_number_below(parser, R600_GPRS);
    if (source.relative)
        expect(parser, "+ AR.x )");
    source.channel = parse_channel(parser, R600_SWIZZLE_LETTERS);
    return source;
}

static R600Source parse_selection(Parser *parser) {
    R600Source source = {0};
    if (accept(parser, "T"))
        return parse_register(parser);
    if (accept(parser, "KC")) {
        source.select = R600_SELECT_LOCKS + parse_number_below(parser, R600_LOCKS) * R600_LOCK_CONSTANTS;
        expect(parser, "[");
        source.select += parse_number_below(parser, R600_LOCK_CONSTANTS);
        expect(parser, "]");
        source.channel = parse_channel(parser, R600_SWIZZLE_LETTERS);
    } else if (accept(parser, "literal")) {
        source.select = R600_SELECT_LITERAL;
        source.channel = parse_channel(parser, R600_LITERAL_LETTERS);
    } else if (accept(parser, "PV")) {
        source.select = R600_SELECT_PREVIOUS_VECTOR;
        source.channel = parse_channel(parser, R600_SWIZZLE_LETTERS);
    } else {
        const R600SourceName *name = r600_source_names;
        while (name->name[0] && !accept(parser, name->name))
            name++;
        if (!name->name[0])
            complain(parser, "expected a register, a constant or a literal");
        source.select = name->select;
    }
    return source;
}

static void parse_sources(Parser *parser) {
    const R600Row *row = &r600_rows[parser->instruction->opcode];
    FOR_EACH_INDEX (index, row->operands) {
        bool negate = accept(parser, "-");
        bool absolute = accept(parser, "|");
        if ((absolute && row->format != R600_FORMAT_OP2) || (negate && r600_is_lds(parser->instruction->opcode)))
            complain(parser, "the instruction does not take this modifier");
        R600Source source = parse_selection(parser);
        if (absolute)
            expect(parser, "|");
        source.negate = negate;
        source.absolute = absolute;
        source.relative |= accept(parser, "+");
        parser->instruction->alu.sources[index] = source;
        if (!accept(parser, ",") && index + 1 < row->operands)
            complain(parser, "too few operands for instruction");
    }
}

static void parse_destination(Parser *parser) {
    R600Instruction *instruction = parser->instruction;
    const char *special = r600_special_destination(instruction->opcode);
    if (special && accept(parser, special))
        return;
    expect(parser, "T");
    R600Source destination = parse_register(parser);
    instruction->gpr = destination.select;
    instruction->alu.channel = destination.channel;
    instruction->alu.relative = destination.relative;
}

/* The longest spelling wins, so that an empty one is the default. */
static uint32_t parse_choice(Parser *parser, const char *choices) {
    const char *farthest = NULL;
    uint32_t value = 0;
    for (uint32_t index = 0; choices; index++) {
        String choice = r600_next_choice(&choices);
        Parser trial = *parser;
        if (!string_is(choice, "?") && accept_string(&trial, choice) && (!farthest || trial.next > farthest)) {
            farthest = trial.next;
            value = index;
        }
    }
    if (farthest)
        parser->next = farthest;
    else
        complain(parser, "invalid operand for instruction");
    return value;
}

static void parse_swizzle(Parser *parser, const R600Piece *piece) {
    FOR_EACH_INDEX (channel, R600_CHANNELS) {
        uint32_t element = R600_SWIZZLE_MASKED;
        bool is_optional = channel > 0 && piece->kind == PIECE_SHORT_SWIZZLE;
        if (!accept_letter(parser, R600_SWIZZLE_LETTERS, strlen(R600_SWIZZLE_LETTERS), &element) && !is_optional)
            complain(parser, "expected a channel");
        r600_set_field(parser->instruction, piece->field + channel * sizeof element, element);
    }
}

/* A bare register is all of it. */
static uint32_t parse_mask(Parser *parser) {
    if (!accept(parser, "."))
        return (uint32_t)low_bits(R600_CHANNELS);
    uint32_t mask = 0;
    for (uint32_t channel; accept_letter(parser, R600_SWIZZLE_LETTERS, R600_CHANNELS, &channel);)
        mask |= 1u << channel;
    return mask;
}

static void parse_lock(Parser *parser, const R600Piece *piece) {
    if (!accept(parser, "CB"))
        return;
    R600Lock lock = {.bank = parse_number(parser)};
    expect(parser, ":");
    uint32_t first = parse_number(parser);
    expect(parser, "-");
    uint32_t size = parse_number(parser) - first;
    if (first % R600_LINE_CONSTANTS || (size != R600_LINE_CONSTANTS && size != R600_LOCK_CONSTANTS))
        complain(parser, "a lock covers one or two lines of 16 constants");
    lock.first_line = first / R600_LINE_CONSTANTS;
    lock.lines = size / R600_LINE_CONSTANTS;
    memcpy((char *)parser->instruction + piece->field, &lock, sizeof lock);
}

static void parse_piece(Parser *parser, const R600Piece *piece) {
    uint32_t value = 0;
    switch (piece->kind) {
    case PIECE_TEXT: expect(parser, piece->text); return;
    case PIECE_SWIZZLE:
    case PIECE_SHORT_SWIZZLE: parse_swizzle(parser, piece); return;
    case PIECE_DESTINATION: parse_destination(parser); return;
    case PIECE_SOURCES: parse_sources(parser); return;
    case PIECE_LOCK: parse_lock(parser, piece); return;
    case PIECE_NUMBER:
        expect(parser, piece->text);
        value = parse_number(parser);
        break;
    case PIECE_OPTIONAL: value = accept(parser, piece->text) ? parse_number(parser) : 0; break;
    case PIECE_CHOICE: value = parse_choice(parser, piece->text); break;
    default: value = parse_mask(parser); break;
    }
    r600_set_field(parser->instruction, piece->field, r600_field(parser->instruction, piece->field) | value);
}

static bool is_at_word_end(Parser parser) {
    if (parser.next < parser.end && *parser.next == '_' && !accept(&parser, "_SAT"))
        return false;
    return parser.next == parser.end || !(isalnum((unsigned char)*parser.next) || *parser.next == '_');
}

static R600Opcode parse_mnemonic(Parser *parser) {
    skip_blanks(parser);
    FOR_EACH_INDEX (opcode, R600_OPCODE_COUNT) {
        const char *mnemonic = r600_rows[opcode].mnemonic;
        if (opcode == R600_INVALID || parser->next == parser->end || *parser->next != mnemonic[0])
            continue;
        Parser trial = *parser;
        if (accept(&trial, mnemonic) && is_at_word_end(trial)) {
            parser->next = trial.next;
            return opcode;
        }
    }
    return R600_INVALID;
}

R600ParseError r600_parse(R600Family family, String line, R600Instruction *instruction) {
    Parser parser = {.next = line.bytes, .end = line.bytes + line.size, .instruction = instruction};
    memset(instruction, 0, sizeof *instruction);
    skip_blanks(&parser);
    const char *start = parser.next;
    instruction->opcode = parse_mnemonic(&parser);
    if (instruction->opcode == R600_INVALID)
        return (R600ParseError){"invalid instruction", start};
    if (!r600_has(family, instruction->opcode))
        return (R600ParseError){"instruction not supported on this GPU", start};
    for (const R600Piece *piece = r600_syntax(instruction->opcode); piece->kind != PIECE_END; piece++)
        parse_piece(&parser, piece);
    skip_blanks(&parser);
    if (parser.next != parser.end)
        complain(&parser, "invalid operand for instruction");
    return parser.error;
}
