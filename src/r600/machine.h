/* r600/machine.h: one function on its way from IR to R600 code.
 *
 * The function is a list of steps. Each is straight-line code followed by one action of structured control flow.
 * Code works on temps, which are single words. A temp has one definition, unless it is a variable: what a phi becomes,
 * written on each edge that leads to it. */
#pragma once

#include "ir/module.h"
#include "isa/r600/group.h"
#include "object/r600_program.h"

enum {
    WORD_BYTES = 4,
    WORD_BITS = 32,
    USABLE_GPRS = 124, /* drivers keep the last four as clause temporaries */
    NO_CHANNEL = R600_CHANNELS,
    INDEX_OPERAND = R600_CHANNELS, /* of a write, after its data */
    MOST_OPERANDS = 2 * R600_CHANNELS,
};

typedef enum {
    OPERAND_NONE,
    OPERAND_TEMP,
    OPERAND_LITERAL,
    OPERAND_ADDRESS,       /* a literal that the loader fills in; the value indexes Module.globals */
    OPERAND_CONSTANT,      /* a word of a constant buffer */
    OPERAND_SPECIAL,       /* the value is a source's select */
    OPERAND_FRAME,         /* private memory: a register times four, plus a channel */
    OPERAND_INDEXED_FRAME, /* the same, with AR added to the register */
} OperandKind;

typedef struct {
    uint8_t kind; /* OperandKind */
    bool negate, absolute;
    uint8_t bank; /* of a constant */
    uint32_t value;
} Operand;

/* The memories whose accesses keep their order. */
typedef enum { EFFECT_GLOBAL, EFFECT_LOCAL, EFFECT_PRIVATE, EFFECT_COUNT } Effect;

typedef struct Node {
    uint16_t opcode; /* R600Opcode */
    uint8_t operand_count, result_count;
    uint8_t reads, writes; /* bits by Effect */
    bool is_unclobbered;   /* a read that no earlier write of the kernel can change */
    bool is_live;
    bool is_acknowledged; /* a write that must have landed before the wave goes on */

    /* A fetch's results are its elements, and an unused one is OPERAND_NONE. A write's operands are its data and then
     * its index, each by channel; so are a texture fetch's coordinates. */
    Operand operands[MOST_OPERANDS];
    Operand results[R600_CHANNELS];
    /* Issues in the very next group of the same clause: it reads the LDS queue or AR, which this node fills. */
    struct Node *follower;
    struct Node *next_definition; /* of the same variable */
    R600Instruction *details;     /* of what is no ALU instruction: all its fields but the registers */
    SourceLocation location;

    /* Set by scheduling. */
    uint8_t channel, bank_swizzle;
    uint8_t
        forwarded[R600_MOST_SOURCES]; /* where not 0, one more than the previous group's slot that has the operand */
} Node;

typedef ARRAY(Node *) NodeArray;

typedef struct {
    Node *definition; /* of a variable, the last */
    uint32_t step;    /* where that is */
    uint32_t uses;
    bool is_variable, is_input;
    uint8_t width;          /* the bits above are zero */
    uint8_t pinned_channel; /* or NO_CHANNEL */
    uint32_t next_in_tuple; /* temps that must share a register form a ring; 0 for none */

    /* Set by scheduling and assignment. */
    uint8_t channel, gpr;
    bool has_register; /* not if every use takes it from the previous group */
} Temp;

/* A node that needs several slots is in each. */
typedef struct {
    Node *slots[R600_SLOTS];
    uint8_t literal_count;
    Operand literals[R600_GROUP_LITERALS];
} Group;

/* Outside ALU clauses, a group is one node, in its first slot. Writes are control-flow instructions themselves. */
typedef struct {
    R600Section section;
    ARRAY(Group) groups;
    R600Lock locks[R600_LOCKS];
    uint32_t size; /* in slots, of an ALU clause */
} Clause;

typedef enum {
    ACTION_IF, /* for the lanes where the step's last node, a predicate, holds */
    ACTION_ELSE,
    ACTION_END_IF,
    ACTION_LOOP,
    ACTION_BREAK,
    ACTION_END_LOOP,
    ACTION_END,
} Action;

typedef struct {
    NodeArray nodes;
    Action action;
    ARRAY(Clause) clauses;
} Step;

typedef struct {
    Function *function;
    Context *context;
    Arena *arena;
    const Target *target;
    R600Family family;

    ARRAY(Step) steps;
    ARRAY(Temp) temps; /* the first is no temp */
    uint32_t input_gprs;
    /* Private memory: so many registers after the inputs, in W alone or in all channels. */
    uint32_t frame_gprs, frame_channels;
    R600Resources resources;
} Machine;

static inline Operand temp_operand(uint32_t temp) {
    return (Operand){.kind = OPERAND_TEMP, .value = temp};
}

static inline bool operand_equal(Operand a, Operand b) {
    return memcmp(&a, &b, sizeof a) == 0;
}

static inline bool operand_is_modified(Operand operand) {
    return operand.negate || operand.absolute;
}

static inline bool operand_is_frame(Operand operand) {
    return operand.kind == OPERAND_FRAME || operand.kind == OPERAND_INDEXED_FRAME;
}

/* NULL for any other kind of operand. Holds until the next temp is made. */
static inline Temp *operand_temp(const Machine *machine, Operand operand) {
    return operand.kind == OPERAND_TEMP ? &machine->temps.items[operand.value] : NULL;
}

// NOLINTBEGIN(bugprone-macro-parentheses): these declare their first argument
/* A node, then its follower. */
#define FOR_EACH_PART(part, node) for (Node *part = (node); part; part = part->follower)

#define FOR_EACH_TEMP_AMONG(operand, operands, count)                              \
    for (Operand *operand = (operands); operand < (operands) + (count); operand++) \
        if (operand->kind == OPERAND_TEMP)
// NOLINTEND(bugprone-macro-parentheses)

#define FOR_EACH_READ(operand, node) FOR_EACH_TEMP_AMONG(operand, (node)->operands, (node)->operand_count)
#define FOR_EACH_WRITE(operand, node) FOR_EACH_TEMP_AMONG(operand, (node)->results, (node)->result_count)

Operand r600_new_temp(Machine *machine);
/* In no step yet. An ALU node has room for its sources. */
Node *r600_new_node(Machine *machine, R600Opcode opcode, SourceLocation location);
/* Adds the result to the node, and records the definition. */
void r600_define(Machine *machine, Node *node, Operand result, uint32_t step);

/* The select that stands for the operand with no literal, or 0. */
uint32_t r600_inline_select(Operand operand);
/* Which of the clause's locks covers the constant, or R600_LOCKS. */
uint32_t r600_find_lock(const R600Lock locks[R600_LOCKS], Operand constant);

/* The nodes of every step, for --print-after. */
void r600_print_machine(Buffer *out, const Machine *machine);
