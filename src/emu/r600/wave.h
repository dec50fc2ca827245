/* emu/r600/wave.h: the state of a dispatch and of one wavefront, shared by the parts of the R600 emulator. */
#pragma once

#include "emu/launch.h"
#include "isa/r600/group.h"

enum {
    R600_LANES = 64,
    R600_QUEUE_ENTRIES = 16,
    R600_WORD_BYTES = 4,
};

typedef uint32_t R600Lanes[R600_LANES];

typedef struct {
    Context *context;
    const Launch *launch;
    R600Family family;
    uint32_t wave_size;

    String text; /* the whole section, which kernels also read constants from */
    const uint8_t *code;
    uint32_t code_slots;
    uint32_t gpr_count, stack_entries;
    /* By slot, decoded and checked when first reached. */
    R600Group **groups;
    R600Instruction **instructions;

    Memory memory;
    uint64_t arguments_address;
    uint8_t *lds;
    uint32_t lds_bytes;
    uint64_t executed;
} R600Dispatch;

/* What a push or a loop saved. */
typedef struct {
    uint64_t active;
    bool is_loop;
    uint64_t outer_broken, outer_continued;
} R600StackEntry;

/* All that lasts no longer than an ALU clause. */
typedef struct {
    const R600Instruction *start; /* NULL between clauses */
    uint32_t next, end;
    uint64_t predicate, next_active;
    bool has_index;
    R600Lanes index;
    uint32_t previous_slots; /* bits: which of `previous` the last group produced */
    R600Lanes previous[R600_SLOTS];
    uint32_t queue_first, queue_count;
    R600Lanes queue[R600_QUEUE_ENTRIES];
} R600Clause;

typedef struct {
    R600Dispatch *dispatch;
    uint32_t number; /* within its work-group */
    bool has_ended;
    uint64_t executed;
    uint32_t next; /* the control-flow instruction */

    /* For diagnostics. */
    uint32_t current_slot;
    const R600Instruction *current;

    uint64_t active, broken, continued; /* the last two of the innermost loop */
    ARRAY(R600StackEntry) stack;
    uint32_t stack_elements;

    R600Lanes *registers;          /* by register, then channel */
    R600Lanes returned, returning; /* old values of global atomics: those that WAIT_ACK has seen, and the latest */
    R600Clause clause;
} R600Wave;

// NOLINTBEGIN(bugprone-macro-parentheses): `lane` is declared here
#define R600_FOR_EACH_LANE(lane, mask)                                                \
    for (uint64_t lanes_left = (mask), lane = trailing_zeros(lanes_left); lanes_left; \
         lanes_left &= lanes_left - 1, lane = trailing_zeros(lanes_left))
// NOLINTEND(bugprone-macro-parentheses)

/* Fails the context, naming the current instruction and its address. */
PRINTF_LIKE(2) _Noreturn void r600_fault(const R600Wave *wave, const char *format, ...);
/* Makes the instruction current and counts it against the limit. */
void r600_begin_instruction(R600Wave *wave, uint32_t slot, const R600Instruction *instruction);
/* The same for the control-flow or fetch instruction at that slot. */
const R600Instruction *r600_load_instruction(R600Wave *wave, R600Section section, uint32_t slot);
/* Faults on a register beyond those that the kernel declares. */
uint32_t *r600_register(const R600Wave *wave, uint32_t gpr, uint32_t channel);

/* Runs until the wave ends or reaches a barrier. */
void r600_run_wave(R600Wave *wave);
/* Goes on with wave->clause. False where it stopped after a barrier. */
bool r600_run_alu_clause(R600Wave *wave);
void r600_run_fetch_clause(R600Wave *wave, const R600Instruction *start);
void r600_run_global_write(R600Wave *wave, const R600Instruction *instruction);
/* Leaves the old words in `results`. */
void r600_run_lds(R600Wave *wave, R600Opcode opcode, uint64_t lanes, R600Lanes sources[R600_MOST_SOURCES],
                  R600Lanes results);
