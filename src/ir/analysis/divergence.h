/* ir/analysis/divergence.h: which values and branches the lanes of a wave may disagree on.
 *
 * A value is divergent where it is so by nature, where an operand is, or where it is a phi that lanes reach by
 * different edges, or in different iterations of a loop that they leave. */
#pragma once

#include "ir/module.h"

/* Needs the control flow of ir/legal.h. Sets or clears FLAG_DIVERGENT on every argument and instruction. Until loops
 * are closed, a value that leaves one without a phi counts as it does inside. */
void ir_find_divergence(Function *function);
