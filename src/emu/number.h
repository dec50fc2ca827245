/* emu/number.h: the integer and floating-point formats that instructions work on, from 4 bits to 64. */
#pragma once

#include "support/base.h"

typedef enum {
    NUMBER_NONE,
    NUMBER_UNSIGNED,
    NUMBER_SIGNED,
    NUMBER_EITHER,   /* an integer whose signedness the instruction's modifiers give */
    NUMBER_IEEE,     /* the first floating-point kind */
    NUMBER_ONE_NAN,  /* no infinity; all ones is NaN (OCP's fp8) */
    NUMBER_FINITE,   /* no infinity and no NaN (fp6, fp4) */
    NUMBER_ONE_ZERO, /* no infinity; what would be -0 is NaN, and the bias is one more (CDNA3's fp8 and bf8) */
} NumberKind;

typedef struct {
    uint8_t kind; /* NumberKind */
    uint8_t exponent_bits;
    uint16_t bits;
} Number;

#define UNSIGNED_NUMBER(width) ((Number){NUMBER_UNSIGNED, 0, width})
#define SIGNED_NUMBER(width) ((Number){NUMBER_SIGNED, 0, width})
#define HALF_NUMBER ((Number){NUMBER_IEEE, 5, 16})
#define FLOAT_NUMBER ((Number){NUMBER_IEEE, 8, 32})
#define DOUBLE_NUMBER ((Number){NUMBER_IEEE, 11, 64})

/* The first four are in the order of the MODE register. */
typedef enum { ROUND_NEAREST, ROUND_UP, ROUND_DOWN, ROUND_TO_ZERO, ROUND_STOCHASTIC } RoundingDirection;

typedef struct {
    RoundingDirection direction;
    bool saturates;  /* overflow gives the largest finite number */
    uint32_t random; /* for ROUND_STOCHASTIC: added below the last place, as a fraction of it */
} Rounding;

static inline bool number_is_real(Number type) {
    return type.kind >= NUMBER_IEEE;
}

static inline uint32_t number_fraction_bits(Number type) {
    return type.bits - 1u - type.exponent_bits;
}

static inline int number_bias(Number type) {
    return (1 << (type.exponent_bits - 1)) - (type.kind != NUMBER_ONE_ZERO);
}

static inline double number_least_normal(Number type) {
    enum { DOUBLE_BIAS = 1023, DOUBLE_FRACTION_BITS = 52 };
    return double_from_bits((uint64_t)(DOUBLE_BIAS + 1 - number_bias(type)) << DOUBLE_FRACTION_BITS);
}

/* The low bits of an integer, extended by its signedness. */
static inline uint64_t number_extend(Number type, uint64_t bits) {
    return type.kind == NUMBER_SIGNED ? (uint64_t)sign_extend(bits, type.bits) : bits & low_bits(type.bits);
}

/* The nearest value of an integer type narrower than 64 bits. */
static inline int64_t number_saturate(Number type, int64_t value) {
    int64_t most = (int64_t)low_bits(type.bits - (type.kind == NUMBER_SIGNED));
    int64_t least = type.kind == NUMBER_SIGNED ? -most - 1 : 0;
    return MAX(least, MIN(value, most));
}

/* The value of the low bits, exactly. A signalling NaN stays one. */
double number_decode(Number type, uint64_t bits);
/* For a floating-point type of at most 32 bits. A NaN becomes quiet. */
uint32_t number_encode(Number type, double value, Rounding rounding);
/* For an integer type of at most 32 bits: drops the fraction and saturates. NaN gives 0. */
int64_t number_truncate(Number type, double value);
/* Maps 0 to 1 onto an unsigned type, or -1 to 1 onto a signed one. */
int64_t number_normalise(Number type, double value);

bool is_signalling(double value);
/* Zero of the same sign, where the value is denormal in that type. */
double number_flush(Number type, double value);

/* The lesser or greater, where -0 is below +0. A number wins against a NaN. */
double real_minimum_number(double a, double b);
double real_maximum_number(double a, double b);
