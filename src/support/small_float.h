/* support/small_float.h: exact conversions for the 16-bit floating-point formats. Narrowing rounds to nearest even. */
#pragma once

#include "support/base.h"

double half_to_double(uint16_t bits);
uint16_t half_from_double(double value);
double bfloat_to_double(uint16_t bits);
uint16_t bfloat_from_double(double value);
