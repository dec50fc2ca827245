/* emu/alu/operation.h: what each arithmetic verb computes, apart from types and encodings.
 *
 * Integers arrive extended to 64 bits, and floating-point numbers as doubles. An integer result is the exact one, so
 * that carries, overflow and clamping all follow from whether it fits its type. A real result is rounded afterwards,
 * which for the basic operations gives what one rounding would. */
#pragma once

#include "emu/mnemonic.h"
#include "emu/wave/wave.h"

enum { MOST_INPUTS = 5 };

typedef union {
    uint64_t bits;
    int64_t integer;
    double real;
} Value;

/* One operation's work for a wave. Lanes from `first` to `end` are computed, active or not; a scalar is lane 0. */
typedef struct Lanes {
    uint32_t first, end;
    Number result_type, middle_type, type; /* the name's first, second and last */
    uint32_t parameter;
    bool is_ieee; /* a signalling NaN wins a minimum or maximum */
    uint64_t flags;
    Value inputs[MOST_INPUTS][MOST_LANES];
    Value results[MOST_LANES];
} Lanes;

// NOLINTNEXTLINE(bugprone-macro-parentheses): `lane` is declared here
#define FOR_EACH_LANE(lane, lanes) for (uint32_t lane = (lanes)->first, end_ = (lanes)->end; lane < end_; lane++)

/* Defines a function that evaluates the statement for each lane, with the inputs as `a` to `d`. */
#define LANE_FUNCTION(name, Type, member, statement)                                         \
    static void name(Lanes *lanes) {                                                         \
        const Number type = lanes->type;                                                     \
        FOR_EACH_LANE(lane, lanes) {                                                         \
            const Type a = lanes->inputs[0][lane].member, b = lanes->inputs[1][lane].member; \
            const Type c = lanes->inputs[2][lane].member;                                    \
            const uint64_t d = lanes->inputs[3][lane].bits;                                  \
            (void)type, (void)a, (void)b, (void)c, (void)d;                                  \
            statement;                                                                       \
        }                                                                                    \
    }

#define LANE_FLAG(condition) (lanes->flags |= (uint64_t)(condition) << lane)

typedef enum {
    REVERSED = 1 << 0,      /* the first two inputs change places */
    PAIRED = 1 << 1,        /* done once for each of two sources, to fill the two halves of the result */
    FLAG_OVERFLOW = 1 << 2, /* SCC or the carry: the result does not fit. Without a FLAG_ trait: it is not zero. */
    FLAG_OWN = 1 << 3,      /* the function sets Lanes.flags */
    SATURATES = 1 << 4,     /* as if clamped */
    NEVER_CLAMPS = 1 << 5,
    FLUSHES = 1 << 6,        /* denormals, whatever the mode */
    FLUSHES_SINGLE = 1 << 7, /* the same, in single precision alone */
    KEEPS_INPUT_DENORMALS = 1 << 8,
    CHOOSES = 1 << 9, /* a minimum or maximum, which before GFX9 flushes nothing */
    ROUNDS_TO_ZERO = 1 << 10,
    ROUNDS_TO_NEAREST = 1 << 11,
    MULTIPLIES_PAIRS = 1 << 12, /* each of the first two sources is two inputs, its low and high half */
} OperationTrait;

/* The signature has a letter for the result's type, then one for each input's:
 *   d  the name's first type       s  its last type                 -  no result
 *   u  u32     q  u64     h  u16                                    e  a signed count, as wide as `s` up to 32 bits
 *   r  the result's old value      m  SCC, or the lane's bit of a mask */
typedef struct {
    const char *verb;
    void (*compute)(Lanes *lanes);
    const char *signature;
    uint32_t traits;
    uint32_t parameter;
} Operation;

/* Each gives NULL for a verb that it does not have. */
const Operation *find_integer_operation(const Mnemonic *name);
const Operation *find_real_operation(const Mnemonic *name);

/* A comparison's parameter is the set of outcomes for which it holds. */
enum { OUTCOME_LESS = 1, OUTCOME_EQUAL = 2, OUTCOME_GREATER = 4, OUTCOME_UNORDERED = 8 };
