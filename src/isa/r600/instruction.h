/* isa/r600/instruction.h: one instruction of the VLIW family, and its conversions to and from bytes and text.
 *
 * A program is a list of control-flow instructions, followed by the ALU and fetch clauses that they start. Addresses
 * count 8-byte slots from the program's start. An ALU clause is a list of groups: up to five instructions that issue
 * together, then their literals, two to a slot. */
#pragma once

#include "target/target.h"

typedef enum { R600_FAMILY_R600, R600_FAMILY_R700, R600_FAMILY_EVERGREEN, R600_FAMILY_CAYMAN } R600Family;

static inline R600Family r600_family(const Target *target) {
    if (target->generation < GEN_EVERGREEN)
        return target->generation == GEN_R600 ? R600_FAMILY_R600 : R600_FAMILY_R700;
    return target_has(target, FEATURE_CAYMAN_ISA) ? R600_FAMILY_CAYMAN : R600_FAMILY_EVERGREEN;
}

typedef enum {
    R600_INVALID,
#define R600_ROW(identifier, ...) R600_##identifier,
#include "isa/r600/opcodes.def"
    R600_OPCODE_COUNT
} R600Opcode;

/* Grouped by the kind of clause that holds them. */
typedef enum {
    R600_FORMAT_OP2,
    R600_FORMAT_OP3,
    R600_FORMAT_BARRIER,
    R600_FORMAT_LDS,
    R600_FORMAT_LDS_RETURN,

    R600_FORMAT_VERTEX,
    R600_FORMAT_TEXTURE,

    R600_FORMAT_ALU_CLAUSE,
    R600_FORMAT_FETCH_CLAUSE,
    R600_FORMAT_LOOP,
    R600_FORMAT_BRANCH,
    R600_FORMAT_PLAIN,
    R600_FORMAT_PAD,
    R600_FORMAT_END,
    R600_FORMAT_EXPORT,
    R600_FORMAT_RAT_STORE,
    R600_FORMAT_RAT_DWORD,
    R600_FORMAT_RAT_TYPED,
    R600_FORMAT_RAT_MSKOR,
    R600_FORMAT_RAT_ATOMIC,
    R600_FORMAT_COUNT
} R600Format;

typedef enum { R600_IN_ALU, R600_IN_FETCH, R600_IN_FLOW } R600Section;

/* Which slots of a group can issue an instruction; isa/r600/group.h says what each means on each family. */
typedef enum {
    R600_UNIT_NONE,
    R600_UNIT_ANY,
    R600_UNIT_VECTOR,
    R600_UNIT_TRANS,
    R600_UNIT_MULTIPLY,
    R600_UNIT_CONVERT,
    R600_UNIT_TO_INT,
    R600_UNIT_SHIFT,
    R600_UNIT_REDUCE,
} R600Unit;

enum {
    R600_NO_CODE = 0xff,
    R600_RETURNING = 0x20, /* added to an atomic's code for the form that gives back the old value */
    R600_CODE_COLUMNS = 3,
};

typedef struct {
    char mnemonic[32];
    uint8_t format, operands, unit;
    uint8_t codes[R600_CODE_COLUMNS];
} R600Row;

extern const R600Row r600_rows[R600_OPCODE_COUNT];

static inline uint32_t r600_code(R600Opcode opcode, R600Family family) {
    return r600_rows[opcode].codes[family == R600_FAMILY_R600 ? 0 : family - 1];
}

static inline bool r600_has(R600Family family, R600Opcode opcode) {
    return r600_code(opcode, family) != R600_NO_CODE;
}

static inline R600Section r600_section(R600Opcode opcode) {
    R600Format format = r600_rows[opcode].format;
    return format < R600_FORMAT_VERTEX ? R600_IN_ALU : format < R600_FORMAT_ALU_CLAUSE ? R600_IN_FETCH : R600_IN_FLOW;
}

static inline bool r600_sets_predicate(R600Opcode opcode) {
    return opcode >= R600_PRED_SETE && opcode <= R600_PRED_SETGE_UINT;
}

static inline bool r600_is_lds(R600Opcode opcode) {
    return r600_rows[opcode].format == R600_FORMAT_LDS || r600_rows[opcode].format == R600_FORMAT_LDS_RETURN;
}

enum {
    R600_CHANNELS = 4,
    R600_GPRS = 128,
    R600_SLOT_BYTES = 8,
    R600_FETCH_SLOTS = 2,
    R600_ALU_CLAUSE_SLOTS = 128,
    R600_MOST_SOURCES = 3,
    R600_LOCKS = 2,           /* windows of a clause on the constant buffers */
    R600_LINE_CONSTANTS = 16, /* a window is one or two lines of four-word constants */
    R600_LOCK_CONSTANTS = 32,
};

enum { R600_X, R600_Y, R600_Z, R600_W, R600_SWIZZLE_ZERO, R600_SWIZZLE_ONE, R600_SWIZZLE_MASKED = 7 };

/* What a source selects, past the registers. */
enum {
    R600_SELECT_LOCKS = R600_GPRS,
    R600_SELECT_LOCKS_END = R600_SELECT_LOCKS + R600_LOCKS * R600_LOCK_CONSTANTS,
    R600_SELECT_QUEUE = 219,
    R600_SELECT_QUEUE_POP = 221,
    R600_SELECT_WAVE_ID = 231,
    R600_SELECT_ENGINE_ID = 233,
    R600_SELECT_ZERO = 248,
    R600_SELECT_ONE,
    R600_SELECT_ONE_INT,
    R600_SELECT_MINUS_ONE_INT,
    R600_SELECT_HALF,
    R600_SELECT_LITERAL,
    R600_SELECT_PREVIOUS_VECTOR,
    R600_SELECT_PREVIOUS_SCALAR,
};

/* The bits of the inline constants, from R600_SELECT_ZERO on. */
extern const uint32_t r600_inline_constants[R600_SELECT_LITERAL - R600_SELECT_ZERO];

enum { R600_PREDICATE_OFF, R600_PREDICATE_ZERO = 2, R600_PREDICATE_ONE };

/* The vertex buffers that a compute kernel finds bound. The last is indexed by word, the others by byte. */
enum { R600_BUFFER_GLOBAL = 1, R600_BUFFER_CODE, R600_BUFFER_ARGUMENTS, R600_BUFFER_RETURNS = 160 };

static inline uint32_t r600_fetch_clause_limit(R600Family family) {
    return family == R600_FAMILY_R600 ? 8 : 16;
}

static inline R600Opcode r600_global_store(R600Family family) {
    return family == R600_FAMILY_CAYMAN ? R600_RAT_STORE_DWORD : R600_RAT_STORE_RAW;
}

/* Of the data register of a global compare-and-exchange. */
static inline uint32_t r600_compare_channel(R600Family family) {
    return family == R600_FAMILY_CAYMAN ? R600_Z : R600_W;
}

/* Every member of these structures is a uint32_t, so that the format tables can name any by its offset. */
typedef struct {
    uint32_t select, channel, relative, negate, absolute;
} R600Source;

typedef struct {
    uint32_t lines, bank, first_line; /* no lines: not locked */
} R600Lock;

typedef struct {
    uint32_t opcode;
    uint32_t gpr; /* the result of an ALU instruction or a fetch; the data of a store or an export */
    union {
        struct {
            uint32_t channel, write, relative, clamp, output_modifier;
            uint32_t last, update_exec, update_predicate, predicate, bank_swizzle;
            R600Source sources[R600_MOST_SOURCES];
        } alu;
        struct {
            uint32_t resource, address_gpr, offset;
            uint32_t address[R600_CHANNELS]; /* channels of address_gpr; a vertex fetch has one */
            uint32_t result[R600_CHANNELS];  /* the element that each channel gets */
            uint32_t sampler, texel_offsets[3], is_normalised[R600_CHANNELS];
        } fetch;
        struct {
            uint32_t address, count, pop_count; /* the count is one less than the clause's size */
            R600Lock locks[R600_LOCKS];
            uint32_t ends_program;
            uint32_t resource, index_gpr, mask, acknowledge; /* of stores */
            uint32_t export_type, swizzle[R600_CHANNELS];
        } flow;
    };
} R600Instruction;

static inline uint32_t r600_size(R600Section section) {
    return section == R600_IN_FETCH ? R600_FETCH_SLOTS * R600_SLOT_BYTES : R600_SLOT_BYTES;
}

/* Appends the instruction's bytes. False if a field is too large for its place; the bytes are then wrong. */
MUST_USE bool r600_encode(R600Family family, const R600Instruction *instruction, Buffer *bytes);
/* Reads r600_size(section) bytes. False unless they are exactly some instruction's encoding. */
MUST_USE bool r600_decode(R600Family family, R600Section section, const uint8_t *bytes, R600Instruction *instruction);

/* Appends one line, without indent or line end. False if a field has a value that has no spelling. */
bool r600_print(const R600Instruction *instruction, Buffer *text);

typedef struct {
    const char *message; /* NULL on success */
    const char *at;
} R600ParseError;

/* Reads a whole line, which has no comment. */
R600ParseError r600_parse(R600Family family, String line, R600Instruction *instruction);
