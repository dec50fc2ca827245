#include "emu/number.h"

#include <math.h>

enum { DOUBLE_FRACTION_BITS = 52, RANDOM_BITS = 32 };
#define DOUBLE_INFINITY UINT64_C(0x7ff0000000000000)
#define DOUBLE_QUIET_BIT (UINT64_C(1) << (DOUBLE_FRACTION_BITS - 1))

static uint32_t sign_bit(Number type) {
    return 1u << (type.bits - 1);
}

static uint32_t infinity_bits(Number type) {
    return (uint32_t)low_bits(type.exponent_bits) << number_fraction_bits(type);
}

static uint32_t largest_finite_bits(Number type) {
    uint32_t all_ones = sign_bit(type) - 1;
    return type.kind == NUMBER_IEEE ? infinity_bits(type) - 1 : all_ones - (type.kind == NUMBER_ONE_NAN);
}

double number_decode(Number type, uint64_t bits) {
    if (!number_is_real(type))
        return (double)(int64_t)number_extend(type, bits);
    if (type.bits == 64)
        return double_from_bits(bits);
    uint32_t fraction_bits = number_fraction_bits(type);
    uint64_t sign = (uint64_t)((bits & sign_bit(type)) != 0) << 63;
    uint64_t magnitude = bits & (sign_bit(type) - 1);
    uint64_t widened = magnitude << (DOUBLE_FRACTION_BITS - fraction_bits);
    if (magnitude > largest_finite_bits(type))
        return double_from_bits(sign | DOUBLE_INFINITY | widened);
    if (type.kind == NUMBER_ONE_ZERO && sign && !magnitude)
        return NAN;
    double least_normal = number_least_normal(type);
    if (magnitude >> fraction_bits)
        return double_from_bits(sign | (widened + double_to_bits(least_normal / 2)));
    return double_from_bits(sign | double_to_bits((double)magnitude * least_normal / (1u << fraction_bits)));
}

static uint32_t encode_nan(Number type, double value) {
    uint64_t payload = (double_to_bits(value) | DOUBLE_QUIET_BIT) & low_bits(DOUBLE_FRACTION_BITS);
    if (type.kind == NUMBER_IEEE)
        return infinity_bits(type) | (uint32_t)(payload >> (DOUBLE_FRACTION_BITS - number_fraction_bits(type)));
    return type.kind == NUMBER_ONE_ZERO ? sign_bit(type) : sign_bit(type) - 1;
}

static bool only_shrinks(RoundingDirection direction, bool is_negative) {
    return direction == ROUND_TO_ZERO || direction == (is_negative ? ROUND_UP : ROUND_DOWN);
}

/* Rounds a magnitude, counted in units of the last place, to a whole number. */
static uint64_t round_units(double units, bool is_negative, Rounding rounding) {
    uint64_t whole = (uint64_t)units;
    double rest = units - (double)whole;
    if (rounding.direction == ROUND_NEAREST)
        return whole + (rest > 0.5 || (rest == 0.5 && (whole & 1)));
    if (rounding.direction == ROUND_STOCHASTIC)
        return whole + (rest + ldexp(rounding.random, -RANDOM_BITS) >= 1);
    return whole + (rest > 0 && !only_shrinks(rounding.direction, is_negative));
}

static uint32_t encode_overflow(Number type, bool saturates) {
    if (saturates || type.kind == NUMBER_FINITE)
        return largest_finite_bits(type);
    return type.kind == NUMBER_IEEE ? infinity_bits(type) : encode_nan(type, NAN);
}

uint32_t number_encode(Number type, double value, Rounding rounding) {
    bool is_negative = signbit(value);
    uint32_t sign = is_negative ? sign_bit(type) : 0;
    if (isnan(value))
        return sign | encode_nan(type, value);
    if (isinf(value))
        return sign | encode_overflow(type, rounding.saturates && type.bits <= 8);
    int fraction_bits = (int)number_fraction_bits(type);
    int exponent = ilogb(MAX(fabs(value), number_least_normal(type)));
    uint64_t units = round_units(ldexp(fabs(value), fraction_bits - exponent), is_negative, rounding);
    /* The leading one adds to the exponent, and so does a carry out of the fraction. */
    uint64_t magnitude = ((uint64_t)(exponent + number_bias(type) - 1) << fraction_bits) + units;
    if (magnitude > largest_finite_bits(type))
        return sign | encode_overflow(type, rounding.saturates || only_shrinks(rounding.direction, is_negative));
    return type.kind == NUMBER_ONE_ZERO && !magnitude ? 0 : sign | (uint32_t)magnitude;
}

int64_t number_truncate(Number type, double value) {
    return isnan(value) ? 0 : number_saturate(type, (int64_t)MAX(-0x1p32, MIN(value, 0x1p32)));
}

int64_t number_normalise(Number type, double value) {
    double one = (double)number_saturate(type, INT64_MAX);
    return number_truncate(type, nearbyint((value < -1 ? -1 : value) * one));
}

bool is_signalling(double value) {
    return isnan(value) && !(double_to_bits(value) & DOUBLE_QUIET_BIT);
}

double number_flush(Number type, double value) {
    return fabs(value) < number_least_normal(type) ? copysign(0, value) : value;
}

double real_minimum_number(double a, double b) {
    return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

double real_maximum_number(double a, double b) {
    return isnan(b) || a > b || (a == b && !signbit(a)) ? a : b;
}
