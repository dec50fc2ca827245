#include "emu/r600/arithmetic.h"

#include "support/small_float.h"

#include <float.h>
#include <math.h>

static const uint32_t SIGN = 0x80000000u, EXPONENT = 0x7f800000u;
static const double TURN = 6.283185307179586;

static float flushed(uint32_t bits) {
    return float_from_bits(bits & EXPONENT ? bits : bits & SIGN);
}

static uint32_t result_of(float value) {
    return float_to_bits(flushed(float_to_bits(value)));
}

static uint32_t all_if(bool holds) {
    return holds ? UINT32_MAX : 0;
}

static float legacy_product(float a, float b) {
    return a == 0 || b == 0 ? 0 : a * b;
}

static float finite(float value) {
    return isinf(value) ? copysignf(FLT_MAX, value) : value;
}

/* R600 takes radians, and later chips turns. */
static double angle(R600Family family, float value) {
    return family == R600_FAMILY_R600 ? value : value * TURN;
}

static uint32_t saturate(float value, double least, double most) {
    return isnan(value) ? 0 : (uint32_t)(int64_t)fmin(fmax(value, least), most);
}

static float float_arithmetic(R600Family family, R600Opcode opcode, float a, float b, float c) {
    switch (opcode) {
    case R600_ADD: return a + b;
    case R600_MUL:
    case R600_DOT4: return legacy_product(a, b);
    case R600_MUL_IEEE:
    case R600_DOT4_IEEE: return a * b;
    case R600_MAX: return a >= b ? a : b;
    case R600_MIN: return a < b ? a : b;
    case R600_MAX_DX10: return a >= b || isnan(b) ? a : b;
    case R600_MIN_DX10: return a < b || isnan(b) ? a : b;
    case R600_FRACT: return a - floorf(a);
    case R600_TRUNC: return truncf(a);
    case R600_CEIL: return ceilf(a);
    case R600_RNDNE: return nearbyintf(a);
    case R600_FLOOR: return floorf(a);
    case R600_MULADD: return flushed(float_to_bits(legacy_product(a, b))) + c;
    case R600_MULADD_IEEE: return flushed(float_to_bits(a * b)) + c;
    case R600_FMA: return fmaf(a, b, c);
    case R600_EXP_IEEE: return (float)exp2((double)a);
    case R600_LOG_CLAMPED: return finite((float)log2((double)a));
    case R600_LOG_IEEE: return (float)log2((double)a);
    case R600_RECIP_CLAMPED: return finite(1 / a);
    case R600_RECIP_IEEE: return 1 / a;
    case R600_RECIPSQRT_CLAMPED: return finite((float)(1 / sqrt((double)a)));
    case R600_RECIPSQRT_IEEE: return (float)(1 / sqrt((double)a));
    case R600_SQRT_IEEE: return sqrtf(a);
    case R600_SIN: return (float)sin(angle(family, a));
    case R600_COS: return (float)cos(angle(family, a));
    case R600_SETE: return a == b;
    case R600_SETGT: return a > b;
    case R600_SETGE: return a >= b;
    default: return a != b; /* SETNE */
    }
}

static uint32_t read_floats(R600Family family, R600Opcode opcode, uint32_t a, uint32_t b, uint32_t c) {
    float x = flushed(a);
    float y = flushed(b);
    switch (opcode) {
    case R600_SETE_DX10:
    case R600_PRED_SETE: return all_if(x == y);
    case R600_SETGT_DX10:
    case R600_PRED_SETGT: return all_if(x > y);
    case R600_SETGE_DX10:
    case R600_PRED_SETGE: return all_if(x >= y);
    case R600_SETNE_DX10:
    case R600_PRED_SETNE: return all_if(x != y);
    case R600_CNDE: return x == 0 ? b : c;
    case R600_CNDGT: return x > 0 ? b : c;
    case R600_CNDGE: return x >= 0 ? b : c;
    case R600_FLT_TO_INT: return saturate(x, INT32_MIN, INT32_MAX);
    case R600_FLT_TO_UINT: return saturate(x, 0, UINT32_MAX);
    case R600_FLT32_TO_FLT16: return half_from_double(x);
    default: return result_of(float_arithmetic(family, opcode, x, y, flushed(c)));
    }
}

static uint32_t extract_bits(uint32_t value, uint32_t offset, uint32_t width, bool is_signed) {
    offset %= 32;
    width = MIN(width % 32, 32 - offset);
    if (!width)
        return 0;
    return is_signed ? (uint32_t)sign_extend(value >> offset, width) : value >> offset & (uint32_t)low_bits(width);
}

static uint32_t reverse_bits(uint32_t value) {
    uint32_t reversed = 0;
    FOR_EACH_INDEX (bit, 32)
        reversed |= (value >> bit & 1) << (31 - bit);
    return reversed;
}

static uint32_t first_bit_high(uint32_t value) {
    return value ? 32 - bit_length(value) : UINT32_MAX;
}

uint32_t r600_evaluate(R600Family family, R600Opcode opcode, uint32_t a, uint32_t b, uint32_t c) {
    int32_t signed_a = (int32_t)a;
    int32_t signed_b = (int32_t)b;
    uint64_t short_product = (a & low_bits(24)) * (b & low_bits(24));
    int64_t signed_short_product = sign_extend(a, 24) * sign_extend(b, 24);
    switch (opcode) {
    case R600_NOP:
    case R600_MOV:
    case R600_MOVA_INT: return a;
    case R600_INT_TO_FLT: return float_to_bits((float)signed_a);
    case R600_UINT_TO_FLT: return float_to_bits((float)a);
    case R600_FLT16_TO_FLT32: return float_to_bits((float)half_to_double((uint16_t)a));
    case R600_ADD_INT: return a + b;
    case R600_SUB_INT: return a - b;
    case R600_MAX_INT: return (uint32_t)MAX(signed_a, signed_b);
    case R600_MIN_INT: return (uint32_t)MIN(signed_a, signed_b);
    case R600_MAX_UINT: return MAX(a, b);
    case R600_MIN_UINT: return MIN(a, b);
    case R600_ADDC_UINT: return a + b < a;
    case R600_SUBB_UINT: return a < b;
    case R600_MULLO_INT:
    case R600_MULLO_UINT: return a * b;
    case R600_MULHI_INT: return (uint32_t)((int64_t)signed_a * signed_b >> 32);
    case R600_MULHI_UINT: return (uint32_t)((uint64_t)a * b >> 32);
    case R600_RECIP_UINT: return a > 1 ? (uint32_t)((UINT64_C(1) << 32) / a) : UINT32_MAX;
    case R600_MUL_UINT24: return (uint32_t)short_product;
    case R600_MULHI_UINT24: return (uint32_t)(short_product >> 32);
    case R600_MULADD_UINT24: return (uint32_t)short_product + c;
    case R600_MUL_INT24: return (uint32_t)signed_short_product;
    case R600_MULHI_INT24: return (uint32_t)(signed_short_product >> 32);
    case R600_MULADD_INT24: return (uint32_t)signed_short_product + c;
    case R600_AND_INT: return a & b;
    case R600_OR_INT: return a | b;
    case R600_XOR_INT: return a ^ b;
    case R600_NOT_INT: return ~a;
    case R600_ASHR: return (uint32_t)(signed_a >> b % 32);
    case R600_LSHR: return a >> b % 32;
    case R600_LSHL: return a << b % 32;
    case R600_BFREV_INT: return reverse_bits(a);
    case R600_BFM_INT: return (uint32_t)low_bits(a % 32) << b % 32;
    case R600_BCNT_INT: return count_ones(a);
    case R600_FFBH_UINT: return first_bit_high(a);
    case R600_FFBH_INT: return first_bit_high(signed_a < 0 ? ~a : a);
    case R600_FFBL_INT: return a ? trailing_zeros(a) : UINT32_MAX;
    case R600_BFE_UINT: return extract_bits(a, b, c, false);
    case R600_BFE_INT: return extract_bits(a, b, c, true);
    case R600_BFI_INT: return (a & b) | (~a & c);
    case R600_BIT_ALIGN_INT: return (uint32_t)(((uint64_t)a << 32 | b) >> c % 32);
    case R600_BYTE_ALIGN_INT: return (uint32_t)(((uint64_t)a << 32 | b) >> c % 4 * 8);
    case R600_SETE_INT:
    case R600_PRED_SETE_INT: return all_if(a == b);
    case R600_SETNE_INT:
    case R600_PRED_SETNE_INT: return all_if(a != b);
    case R600_SETGT_INT:
    case R600_PRED_SETGT_INT: return all_if(signed_a > signed_b);
    case R600_SETGE_INT:
    case R600_PRED_SETGE_INT: return all_if(signed_a >= signed_b);
    case R600_SETGT_UINT:
    case R600_PRED_SETGT_UINT: return all_if(a > b);
    case R600_SETGE_UINT:
    case R600_PRED_SETGE_UINT: return all_if(a >= b);
    case R600_CNDE_INT: return a == 0 ? b : c;
    case R600_CNDGT_INT: return signed_a > 0 ? b : c;
    case R600_CNDGE_INT: return signed_a >= 0 ? b : c;
    default: return read_floats(family, opcode, a, b, c);
    }
}

uint32_t r600_modify_output(const R600Instruction *instruction, uint32_t result) {
    static const float scales[] = {1, 2, 4, 0.5f};
    if (!instruction->alu.output_modifier && !instruction->alu.clamp)
        return result;
    float value = flushed(result) * scales[instruction->alu.output_modifier];
    return result_of(instruction->alu.clamp ? fminf(fmaxf(value, 0), 1) : value);
}

#define CASES(lds, rat)        \
    case R600_LDS_##lds:       \
    case R600_LDS_##lds##_RET: \
    case R600_RAT_##rat:       \
    case R600_RAT_##rat##_RTN

uint32_t r600_evaluate_atomic(R600Opcode opcode, uint32_t old, uint32_t data, uint32_t other) {
    // clang-format off
    switch (opcode) {
    CASES(ADD, ADD):           return old + data;
    CASES(SUB, SUB):           return old - data;
    CASES(RSUB, RSUB):         return data - old;
    CASES(INC, INC_UINT):      return old >= data ? 0 : old + 1;
    CASES(DEC, DEC_UINT):      return old == 0 || old > data ? data : old - 1;
    CASES(MIN_INT, MIN_INT):   return (int32_t)old < (int32_t)data ? old : data;
    CASES(MAX_INT, MAX_INT):   return (int32_t)old > (int32_t)data ? old : data;
    CASES(MIN_UINT, MIN_UINT): return MIN(old, data);
    CASES(MAX_UINT, MAX_UINT): return MAX(old, data);
    CASES(AND, AND):           return old & data;
    CASES(OR, OR):             return old | data;
    CASES(XOR, XOR):           return old ^ data;
    CASES(CMPST, CMPXCHG_INT): return old == other ? data : old;
    case R600_LDS_MSKOR:
    case R600_LDS_MSKOR_RET:
    case R600_RAT_MSKOR:       return (old & ~other) | data;
    default:                   return data;
    }
    // clang-format on
}
