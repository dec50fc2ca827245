/* Where each format keeps its fields, and the one encoder and one decoder that follow those tables. */
#include "isa/r600/encoding.h"

#include "isa/r600/field.h"

const R600Row r600_rows[R600_OPCODE_COUNT] = {
    {.codes = {R600_NO_CODE, R600_NO_CODE, R600_NO_CODE}},
#define R600_ROW(identifier, mnemonic, format, operands, unit, ...) \
    {mnemonic, R600_FORMAT_##format, operands, R600_UNIT_##unit, {__VA_ARGS__}},
#include "isa/r600/opcodes.def"
};

const uint32_t r600_inline_constants[] = {0, 0x3f800000, 1, UINT32_MAX, 0x3f000000};

typedef enum { PLACE_END, PLACE_FIELD, PLACE_CODE, PLACE_OPERANDS, PLACE_CONSTANT } PlacementKind;

typedef struct {
    uint8_t kind, families;
    uint8_t position, width;
    uint8_t value;     /* a field's offset, or a constant */
    uint8_t first_bit; /* of a field that is in two parts */
} Placement;

enum {
    R600 = 1 << R600_FAMILY_R600,
    R700 = 1 << R600_FAMILY_R700,
    EVERGREEN = 1 << R600_FAMILY_EVERGREEN,
    CAYMAN = 1 << R600_FAMILY_CAYMAN,
    EARLY = R600 | R700,
    LATE = EVERGREEN | CAYMAN,
    ALL = EARLY | LATE,
};

enum { LDS_OPERATION = 0x11, MEM_RAT = 0x56, MEM_RAT_CACHELESS = 0x57 };

// clang-format off
#define FIELD_ON(families, member, position, width) {PLACE_FIELD, families, position, width, R600_FIELD(member), 0}
#define FIELD(member, position, width)              FIELD_ON(ALL, member, position, width)
#define CODE_ON(families, position, width)          {PLACE_CODE, families, position, width, 0, 0}
#define CONSTANT(families, value, position, width)  {PLACE_CONSTANT, families, position, width, value, 0}
// NOLINTBEGIN(bugprone-macro-parentheses): `member` is a designator
#define FOUR(member, position, width)                                              \
    FIELD(member[0], position, width), FIELD(member[1], (position) + (width), width), \
    FIELD(member[2], (position) + 2 * (width), width), FIELD(member[3], (position) + 3 * (width), width)
// NOLINTEND(bugprone-macro-parentheses)

#define SOURCE(index, position) \
    FIELD(alu.sources[index].select, position, 9), FIELD(alu.sources[index].relative, (position) + 9, 1), \
    FIELD(alu.sources[index].channel, (position) + 10, 2)
#define NEGATE(index, position) FIELD(alu.sources[index].negate, position, 1)
#define ALU \
    SOURCE(0, 0), SOURCE(1, 13), FIELD(alu.predicate, 29, 2), FIELD(alu.last, 31, 1), FIELD(alu.bank_swizzle, 50, 3)
#define ARITHMETIC \
    ALU, NEGATE(0, 12), NEGATE(1, 25), FIELD(gpr, 53, 7), FIELD(alu.relative, 60, 1), FIELD(alu.channel, 61, 2), \
    FIELD(alu.clamp, 63, 1)
#define OP2_CODE CODE_ON(R600, 40, 10), CODE_ON(ALL & ~R600, 39, 11)
#define LDS      ALU, SOURCE(2, 32), CONSTANT(ALL, LDS_OPERATION, 45, 5), CODE_ON(ALL, 53, 6)

#define FETCH \
    FIELD(fetch.resource, 8, 8), FIELD(fetch.address_gpr, 16, 7), FIELD(gpr, 32, 7), FOUR(fetch.result, 41, 3)

#define BARRIER   CONSTANT(ALL, 1, 63, 1)
#define FLOW_CODE CODE_ON(EARLY, 55, 7), CODE_ON(LATE, 54, 8)
#define JUMP      FLOW_CODE, BARRIER, FIELD(flow.address, 0, 24)
/* An acknowledged write has both the type that asks for it and the mark that WAIT_ACK counts. */
#define RAT(operation) \
    BARRIER, CONSTANT(ALL, operation, 54, 8), CODE_ON(ALL, 4, 6), CONSTANT(ALL, 1, 13, 1), FIELD(gpr, 15, 7), \
    FIELD(flow.index_gpr, 23, 7), FIELD(flow.acknowledge, 14, 1), FIELD(flow.acknowledge, 62, 1)
#define WHOLE_MASK CONSTANT(ALL, 0xf, 44, 4)

static const Placement layouts[R600_FORMAT_COUNT][28] = {
    [R600_FORMAT_OP2] = {
        OP2_CODE, ARITHMETIC, FIELD(alu.sources[0].absolute, 32, 1), FIELD(alu.sources[1].absolute, 33, 1),
        FIELD(alu.update_exec, 34, 1), FIELD(alu.update_predicate, 35, 1), FIELD(alu.write, 36, 1),
        FIELD_ON(R600, alu.output_modifier, 38, 2), FIELD_ON(ALL & ~R600, alu.output_modifier, 37, 2),
    },
    [R600_FORMAT_OP3]        = {CODE_ON(ALL, 45, 5), ARITHMETIC, SOURCE(2, 32), NEGATE(2, 44)},
    [R600_FORMAT_BARRIER]    = {OP2_CODE, CONSTANT(ALL, 1, 31, 1)},
    [R600_FORMAT_LDS]        = {LDS},
    [R600_FORMAT_LDS_RETURN] = {LDS},

    [R600_FORMAT_VERTEX] = {
        CODE_ON(ALL, 54, 6), FETCH, FIELD(fetch.address[0], 24, 2), FIELD(fetch.offset, 64, 16),
        CONSTANT(ALL, 2, 5, 2),  /* no index offset */
        CONSTANT(ALL, 1, 60, 2), /* integers */
        CONSTANT(ALL & ~CAYMAN, 1, 83, 1), {PLACE_OPERANDS, ALL & ~CAYMAN, 26, 6, 0, 0}, /* a mega-fetch, and its size */
    },
    [R600_FORMAT_TEXTURE] = {
        CODE_ON(ALL, 0, 5), FETCH, FOUR(fetch.is_normalised, 60, 1), FIELD(fetch.texel_offsets[0], 64, 5),
        FIELD(fetch.texel_offsets[1], 69, 5), FIELD(fetch.texel_offsets[2], 74, 5), FIELD(fetch.sampler, 79, 5),
        FOUR(fetch.address, 84, 3),
    },

    [R600_FORMAT_ALU_CLAUSE] = {
        CODE_ON(ALL, 58, 4), BARRIER, FIELD(flow.address, 0, 22), FIELD(flow.count, 50, 7),
        FIELD(flow.locks[0].bank, 22, 4), FIELD(flow.locks[0].lines, 30, 2), FIELD(flow.locks[0].first_line, 34, 8),
        FIELD(flow.locks[1].bank, 26, 4), FIELD(flow.locks[1].lines, 32, 2), FIELD(flow.locks[1].first_line, 42, 8),
    },
    [R600_FORMAT_FETCH_CLAUSE] = {
        JUMP, FIELD_ON(LATE, flow.count, 42, 6), FIELD_ON(EARLY, flow.count, 42, 3),
        {PLACE_FIELD, R700, 51, 1, R600_FIELD(flow.count), 3},
    },
    [R600_FORMAT_LOOP]   = {JUMP},
    [R600_FORMAT_BRANCH] = {JUMP, FIELD(flow.pop_count, 32, 3)},
    [R600_FORMAT_PLAIN]  = {FLOW_CODE, BARRIER},
    [R600_FORMAT_PAD]    = {FLOW_CODE},
    [R600_FORMAT_END]    = {FLOW_CODE, BARRIER, CONSTANT(ALL & ~CAYMAN, 1, 53, 1)},
    [R600_FORMAT_EXPORT] = {
        FLOW_CODE, BARRIER, FIELD(flow.address, 0, 13), FIELD(flow.export_type, 13, 2), FIELD(gpr, 15, 7),
        CONSTANT(ALL, 3, 30, 2), FOUR(flow.swizzle, 32, 3), FIELD(flow.ends_program, 53, 1),
    },
    [R600_FORMAT_RAT_STORE]  = {RAT(MEM_RAT_CACHELESS), FIELD(flow.mask, 44, 4), FIELD(flow.ends_program, 53, 1)},
    [R600_FORMAT_RAT_DWORD]  = {RAT(MEM_RAT_CACHELESS), FIELD(flow.mask, 44, 4)},
    [R600_FORMAT_RAT_TYPED]  = {RAT(MEM_RAT), WHOLE_MASK, FIELD(flow.resource, 0, 4), FIELD(flow.ends_program, 53, 1)},
    [R600_FORMAT_RAT_MSKOR]  = {RAT(MEM_RAT), WHOLE_MASK},
    [R600_FORMAT_RAT_ATOMIC] = {RAT(MEM_RAT), WHOLE_MASK},
};
// clang-format on

// NOLINTBEGIN(bugprone-macro-parentheses): `place` is declared here
#define FOR_EACH_PLACE(place, opcode, family)                                                           \
    for (const Placement *place = layouts[r600_rows[opcode].format]; place->kind != PLACE_END; place++) \
        if (place->families >> (family) & 1)
// NOLINTEND(bugprone-macro-parentheses)

static void put_bits(R600Bits *bits, const Placement *place, uint64_t value) {
    bits->words[place->position / 64] |= (value & low_bits(place->width)) << place->position % 64;
}

static uint32_t get_bits(const R600Bits *bits, const Placement *place) {
    return (uint32_t)(bits->words[place->position / 64] >> place->position % 64 & low_bits(place->width));
}

static R600Bits assemble(R600Family family, const R600Instruction *instruction) {
    R600Bits bits = {{0}};
    FOR_EACH_PLACE (place, instruction->opcode, family) {
        uint32_t value = place->value;
        if (place->kind == PLACE_FIELD)
            value = r600_field(instruction, place->value) >> place->first_bit;
        else if (place->kind == PLACE_CODE)
            value = r600_code(instruction->opcode, family);
        else if (place->kind == PLACE_OPERANDS)
            value = r600_rows[instruction->opcode].operands;
        put_bits(&bits, place, value);
    }
    return bits;
}

static R600Instruction take_apart(R600Family family, R600Opcode opcode, const R600Bits *bits) {
    R600Instruction instruction;
    memset(&instruction, 0, sizeof instruction);
    instruction.opcode = opcode;
    FOR_EACH_PLACE (place, opcode, family) {
        if (place->kind == PLACE_FIELD)
            r600_set_field(&instruction, place->value,
                           r600_field(&instruction, place->value) | get_bits(bits, place) << place->first_bit);
    }
    return instruction;
}

R600Pattern r600_pattern(R600Family family, R600Opcode opcode) {
    R600Instruction blank;
    memset(&blank, 0, sizeof blank);
    blank.opcode = opcode;
    R600Pattern pattern = {.fixed = assemble(family, &blank)};
    FOR_EACH_PLACE (place, opcode, family) {
        if (place->kind == PLACE_FIELD)
            put_bits(&pattern.fields, place, UINT64_MAX);
    }
    return pattern;
}

bool r600_encode(R600Family family, const R600Instruction *instruction, Buffer *bytes) {
    R600Bits bits = assemble(family, instruction);
    buffer_append(bytes, bits.words, r600_size(r600_section(instruction->opcode)));
    R600Instruction kept = take_apart(family, instruction->opcode, &bits);
    FOR_EACH_PLACE (place, instruction->opcode, family) {
        if (place->kind == PLACE_FIELD && r600_field(&kept, place->value) != r600_field(instruction, place->value))
            return false;
    }
    return true;
}

static bool has_code(R600Family family, R600Opcode opcode, const R600Bits *bits) {
    FOR_EACH_PLACE (place, opcode, family) {
        if (place->kind == PLACE_CODE)
            return get_bits(bits, place) == r600_code(opcode, family);
    }
    return false;
}

bool r600_decode(R600Family family, R600Section section, const uint8_t *bytes, R600Instruction *instruction) {
    R600Bits bits = {{0}};
    memcpy(bits.words, bytes, r600_size(section));
    FOR_EACH_INDEX (opcode, R600_OPCODE_COUNT) {
        if (!r600_has(family, opcode) || r600_section(opcode) != section || !has_code(family, opcode, &bits))
            continue;
        *instruction = take_apart(family, opcode, &bits);
        R600Bits again = assemble(family, instruction);
        if (memcmp(&again, &bits, sizeof bits) != 0)
            continue;
        if (r600_rows[opcode].format == R600_FORMAT_BARRIER)
            instruction->alu.last = true;
        if (r600_rows[opcode].format == R600_FORMAT_OP3)
            instruction->alu.write = true;
        return true;
    }
    return false;
}
