/* emu/alu/alu.h: the families of instructions that compute on registers. See Preparation in emu/wave/step.h. */
#pragma once

#include "emu/wave/step.h"

/* Scalar and vector instructions in which each lane computes on its own values, in every encoding. */
void arithmetic_prepare(Preparation *preparation);
/* Lane reads and writes, permutations and swaps. */
void lanes_prepare(Preparation *preparation);
/* Conversions to and from formats of 8 bits and fewer, and those with stochastic rounding. */
void conversion_prepare(Preparation *preparation);
/* MFMA, SMFMAC, WMMA and SWMMAC. */
void matrix_prepare(Preparation *preparation);

/* Where each lane's first source comes from under DPP. */
typedef struct {
    uint8_t from[MOST_LANES];
    uint64_t zeroed;  /* lanes that read 0 instead */
    uint64_t enabled; /* lanes that write their result */
} LaneRouting;

static inline bool uses_dpp(const Instruction *instruction) {
    return instruction->encoding >= ENCODING_DPP;
}

/* Without DPP, sets `enabled` alone. */
void route_lanes(const Wave *wave, const Instruction *instruction, LaneRouting *routing);

/* An operand's bits, taken as an array of items of one width. A constant repeats. */
uint64_t read_item(const Wave *wave, const Operand *operand, uint32_t lane, uint32_t item, uint32_t bits);
void write_item(Wave *wave, const Operand *operand, uint32_t lane, uint32_t item, uint32_t bits, uint64_t value);
