/* r600/select/selector.h: what the parts of selection share. An IR value becomes one operand for each of its words. */
#pragma once

#include "ir/analysis/known_bits.h"
#include "ir/intrinsics.h"
#include "r600/select/build.h"

enum {
    /* Words of the argument buffer before the kernel's own, three of each. */
    GROUP_COUNT_WORD = 0,
    GRID_SIZE_WORD = 3,
    GROUP_SIZE_WORD = 6,
    FIRST_ARGUMENT_WORD = 9,
    /* The registers that a compute kernel starts with. */
    LOCAL_ID_GPR = 0,
    GROUP_ID_GPR,
    COMPUTE_INPUT_GPRS,
};

typedef struct {
    NodeBuilder builder;
    Machine *machine;
    BitFacts facts;
    Operand **words;        /* by value; NULL until it is selected */
    uint8_t *origins;       /* by value, of a pointer to constants: see origins.h */
    Operand *inputs;        /* by register, then channel */
    uint32_t *edge_numbers; /* by block, then successor */
    Operand label;
} Selector;

static inline uint32_t word_count(Type type) {
    return (type_total_bits(type) + WORD_BITS - 1) / WORD_BITS;
}

Operand r600_word(Selector *selector, const Value *value, uint32_t index);
/* Makes room for the value's words, for the caller to fill. */
Operand *r600_new_words(Selector *selector, const Value *value);

static inline Operand operand_word(Selector *selector, const Value *value, uint32_t operand) {
    return r600_word(selector, ir_operand(value, operand), 0);
}

static inline void set_word(Selector *selector, const Value *value, Operand word) {
    r600_new_words(selector, value)[0] = word;
}

static inline Operand argument_word(uint32_t index) {
    return (Operand){.kind = OPERAND_CONSTANT, .value = index};
}

static inline Operand input_word(const Selector *selector, uint32_t gpr, uint32_t channel) {
    return selector->inputs[gpr * R600_CHANNELS + channel];
}

/* "... is not supported on CPU", at the instruction being selected. */
_Noreturn void r600_refuse(const Selector *selector, const char *what);

void r600_select_integer(Selector *selector, const Value *value);
void r600_select_float(Selector *selector, const Value *value);
void r600_select_intrinsic(Selector *selector, const Value *value);
void r600_select_access(Selector *selector, const Value *value);
void r600_select_atomic(Selector *selector, const Value *value);

/* Keeps the accesses to global and local memory on their sides of an instruction. */
void r600_order_memory(Selector *selector, R600Opcode opcode);
/* Fails where the GPU has no such memory. */
void r600_require_writable(const Selector *selector, AddressSpace space);
/* Appends a write of the data, by channel, to a word index. */
Node *r600_write_global(Selector *selector, R600Opcode opcode, const Operand data[R600_CHANNELS], Operand index);
/* The index of the word that a global pointer points into. */
Operand r600_word_index(Selector *selector, const Value *pointer);
/* Appends a vertex fetch, which has a new result for each of its words. */
Node *r600_fetch(Selector *selector, R600Opcode opcode, uint32_t buffer, Operand address);
/* Appends an LDS instruction, and gives what it returns, if anything. */
Operand r600_access_lds(Selector *selector, R600Opcode opcode, Operand address, Operand first, Operand second);
/* Gives the node a follower, and returns that one's new result. */
Operand r600_follow_with_move(Selector *selector, Node *leader, Operand source);

/* Private memory. Placing gives each alloca its address. An access is of at most a word, aligned to its size. */
void r600_place_frame(Selector *selector);
Operand r600_load_private(Selector *selector, Operand address, uint32_t alignment);
void r600_store_private(Selector *selector, Operand address, uint32_t alignment, Operand data, uint32_t bytes);
/* Where the bytes at an address begin in their word, in bits. Only the low five bits of the result count. */
Operand r600_bit_offset(Selector *selector, Operand address, uint32_t alignment);
