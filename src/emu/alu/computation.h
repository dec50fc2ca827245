/* emu/alu/computation.h: an arithmetic instruction as one or two computations, each an operation with its inputs and
 * its output. Both read before either writes, which is all that packed, dual and swapping instructions need. */
#pragma once

#include "emu/alu/operation.h"
#include "emu/wave/step.h"

typedef struct {
    Operand operand;      /* its modifiers apply after the field is taken */
    Number type;          /* NUMBER_NONE for the lane's bit of a mask */
    uint8_t shift, width; /* the field; a width of 0 is all that the type has */
    bool is_routed;       /* by DPP */
} Input;

/* What becomes of the rest of the register, in the order of SDWA's dst_unused. */
typedef enum { REST_ZERO, REST_SIGN, REST_KEPT } Rest;

typedef struct {
    Operand operand;
    Number type; /* NUMBER_NONE where there is no result */
    uint8_t shift, width;
    Rest rest;
} Output;

typedef struct {
    void (*compute)(Lanes *lanes);
    uint32_t traits, parameter;
    Number result_type, middle_type, type;
    bool clamps;
    uint8_t omod;
    uint32_t input_count;
    Input inputs[MOST_INPUTS];
    Output output;
    Operand flag_result; /* a lane mask, or none */
    bool flag_sets_exec, flag_sets_scc;
} Computation;

enum { MOST_COMPUTATIONS = 2 };

/* Executors whose plan is an array of computations, and whose parameter is its length. */
void compute_scalar(Wave *wave, const Step *step);
void compute_vector(Wave *wave, const Step *step);
