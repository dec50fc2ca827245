/* isa/isa.h: what the instruction tables say, and the encoder, decoder and printer that read them.
 *
 * An Opcode is one operation in all generations, even where its spelling changes. Its name is the GFX9 (or CDNA)
 * mnemonic in capitals; where GFX9 lacks the operation, that of the oldest generation that has it. So V_ADD_U32 has no
 * carry and prints as v_add_nc_u32 on GFX10; V_ADD_CO_U32 is GFX6's v_add_i32; GLOBAL_LOAD_DWORD is GFX11's
 * global_load_b32. */
#pragma once

#include "isa/instruction.h"
#include "support/text.h"
#include "target/target.h"

typedef enum {
    FORMAT_SOP1,
    FORMAT_SOP2,
    FORMAT_SOPK,
    FORMAT_SOPC,
    FORMAT_SOPP,
    FORMAT_SMEM,
    FORMAT_VOP1,
    FORMAT_VOP2,
    FORMAT_VOPC,
    FORMAT_VOP3,
    FORMAT_VOP3P,
    FORMAT_VINTRP,
    FORMAT_VINTERP,
    FORMAT_LDSDIR,
    FORMAT_DS,
    FORMAT_MUBUF,
    FORMAT_MTBUF,
    FORMAT_MIMG,
    FORMAT_FLAT,
    FORMAT_GLOBAL,
    FORMAT_SCRATCH,
    FORMAT_EXP,
} Format;

typedef enum {
    UNIT_SALU,
    UNIT_CONTROL, /* branches, waits, messages */
    UNIT_SMEM,
    UNIT_VALU,
    UNIT_TRANSCENDENTAL,
    UNIT_MATRIX,
    UNIT_LDS,
    UNIT_VMEM, /* buffer, image, global, scratch */
    UNIT_FLAT,
    UNIT_EXPORT,
} Unit;

/* How an operand's bits are read, which decides its inline constants and modifiers. */
typedef enum {
    DATA_NONE,
    DATA_INT16,
    DATA_INT32,
    DATA_INT64,
    DATA_HALF,
    DATA_BFLOAT,
    DATA_FLOAT,
    DATA_DOUBLE,
    DATA_PACKED_INT16,
    DATA_PACKED_HALF,
    DATA_PACKED_BFLOAT,
    DATA_PACKED_FLOAT,
    DATA_LANE_MASK, /* one register or two, by the wave size */
    DATA_WORDS,     /* a tuple that is just moved */
} DataType;

typedef enum {
    ACCEPTS_SGPR = 1 << 0,
    ACCEPTS_VGPR = 1 << 1,
    ACCEPTS_AGPR = 1 << 2,
    ACCEPTS_INLINE = 1 << 3,
    ACCEPTS_LITERAL = 1 << 4,
} OperandAccepts;

/* What the instruction's most general form takes; narrower encodings and older generations take less, by rule. */
typedef struct {
    uint8_t type;    /* DataType */
    uint8_t width;   /* in registers; 0 where the fields or the wave size decide */
    uint8_t accepts; /* OperandAccepts */
} OperandInfo;

typedef enum {
    OPCODE_READS_SCC = 1 << 0,
    OPCODE_WRITES_SCC = 1 << 1,
    OPCODE_READS_VCC = 1 << 2,   /* without naming it */
    OPCODE_READS_M0 = 1 << 3,    /* without naming it, on every generation */
    OPCODE_WRITES_EXEC = 1 << 4, /* without naming it */
    OPCODE_READS_RESULT = 1 << 5,
    OPCODE_COMMUTATIVE = 1 << 6, /* in its first two sources */
    OPCODE_LOADS = 1 << 7,
    OPCODE_STORES = 1 << 8, /* an atomic both loads and stores */
    OPCODE_BRANCH = 1 << 9, /* its immediate is a distance in words */
    OPCODE_NO_FALL_THROUGH = 1 << 10,
    OPCODE_SIDE_EFFECTS = 1 << 11,
    OPCODE_EARLY_CLOBBER = 1 << 12, /* the result may not overlap a source */
    OPCODE_CROSS_LANE = 1 << 13,
} OpcodeFlag;

typedef struct {
    uint8_t format; /* Format */
    uint8_t unit;   /* Unit */
    uint8_t result_count, source_count;
    uint32_t flags;   /* OpcodeFlag */
    uint16_t swapped; /* the Opcode that gives the same with its first two sources swapped, or 0 */
    OperandInfo results[MOST_RESULTS];
    OperandInfo sources[MOST_SOURCES];
} OpcodeInfo;

/* Opcode 0 is OPCODE_INVALID. */
extern const OpcodeInfo isa_opcodes[OPCODE_COUNT];

bool isa_has(const Target *target, Opcode opcode);
bool isa_has_encoding(const Target *target, Opcode opcode, Encoding encoding);
/* The target's spelling, or the oldest one where it lacks the instruction. */
const char *isa_mnemonic(const Target *target, Opcode opcode);

/* Whether the bits, as an operand of that type, need no literal word. */
bool isa_is_inline_constant(const Target *target, DataType type, uint64_t bits);

enum { LONGEST_INSTRUCTION_WORDS = 5 };

typedef struct {
    uint32_t words[LONGEST_INSTRUCTION_WORDS];
    uint32_t word_count;
    uint32_t literal_word; /* which word is the literal, or 0 */
} EncodedInstruction;

/* Checks every rule of the target (operand kinds, constant bus, literals, alignment, field ranges) and encodes.
 * Returns NULL, or a constant sentence that says what is wrong. With `starts_dual`, reads instruction[1] too. */
const char *isa_encode(const Target *target, const Instruction *instruction, EncodedInstruction *encoded);

/* Returns how many words the instruction takes, or 0 where they are none. Only VOPD fills decoded[1]. */
uint32_t isa_decode(const Target *target, const uint32_t *words, size_t word_count, Instruction decoded[2]);

/* Appends what llvm-mc would print, with no indent or line end. `symbolic`, unless empty, is printed in place of the
 * branch distance or the OPERAND_LITERAL. */
void isa_print(Buffer *out, const Target *target, const Instruction *instruction, String symbolic);
