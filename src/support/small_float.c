#include "support/small_float.h"

#include <math.h>

enum { HALF_FRACTION = 10, BFLOAT_FRACTION = 7, DOUBLE_FRACTION = 52, DOUBLE_BIAS = 1023, DOUBLE_TOP_EXPONENT = 2047 };

static double widen(uint16_t bits, uint32_t fraction_bits) {
    uint32_t top_exponent = (uint32_t)low_bits(15 - fraction_bits);
    uint32_t exponent = (bits >> fraction_bits) & top_exponent;
    uint64_t fraction = bits & low_bits(fraction_bits);
    uint64_t sign = (uint64_t)(bits >> 15) << 63;
    int bias = (int)top_exponent / 2;
    if (exponent == 0)
        return double_from_bits(sign | double_to_bits(ldexp((double)fraction, 1 - bias - (int)fraction_bits)));
    uint64_t wide_exponent = exponent == top_exponent ? DOUBLE_TOP_EXPONENT : exponent + DOUBLE_BIAS - (uint32_t)bias;
    return double_from_bits(sign | wide_exponent << DOUBLE_FRACTION | fraction << (DOUBLE_FRACTION - fraction_bits));
}

static uint16_t narrow(double value, uint32_t fraction_bits) {
    uint64_t bits = double_to_bits(value);
    uint64_t sign = bits >> 63 << 15;
    uint64_t top_exponent = low_bits(15 - fraction_bits);
    uint64_t infinity = top_exponent << fraction_bits;
    uint64_t fraction = bits & low_bits(DOUBLE_FRACTION);
    uint32_t dropped = DOUBLE_FRACTION - fraction_bits;
    if (isnan(value))
        return (uint16_t)(sign | infinity | UINT64_C(1) << (fraction_bits - 1) | fraction >> dropped);

    int exponent = (int)(bits >> DOUBLE_FRACTION & DOUBLE_TOP_EXPONENT) - DOUBLE_BIAS + (int)top_exponent / 2;
    if (exponent < 1) {
        dropped += (uint32_t)(1 - exponent);
        exponent = 1;
    }
    if (dropped > DOUBLE_FRACTION + 1)
        return (uint16_t)sign;
    uint64_t significand = fraction | UINT64_C(1) << DOUBLE_FRACTION;
    uint64_t rounded = (significand + low_bits(dropped - 1) + (significand >> dropped & 1)) >> dropped;
    /* The leading one adds to the exponent, and so does a carry out of the fraction. */
    uint64_t magnitude = ((uint64_t)(exponent - 1) << fraction_bits) + rounded;
    return (uint16_t)(sign | MIN(magnitude, infinity));
}

double half_to_double(uint16_t bits) {
    return widen(bits, HALF_FRACTION);
}

uint16_t half_from_double(double value) {
    return narrow(value, HALF_FRACTION);
}

double bfloat_to_double(uint16_t bits) {
    return widen(bits, BFLOAT_FRACTION);
}

uint16_t bfloat_from_double(double value) {
    return narrow(value, BFLOAT_FRACTION);
}
