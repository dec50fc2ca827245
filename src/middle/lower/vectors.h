/* middle/lower/vectors.h: lowering of what moves, builds or takes apart vectors and aggregates. */
#pragma once

#include "middle/lower/emit.h"

Lowerer lower_extract_element, lower_insert_element, lower_shuffle, lower_build_vector;
Lowerer lower_extract_value, lower_insert_value;
Lowerer lower_bitcast, lower_select, lower_freeze;

/* Makes phis of the pieces, whose operands lower_finish_phis sets once every block has been lowered. */
Lowerer lower_phi;
void lower_finish_phis(Emitter *out);

/* Whether the general intrinsic is native on this pair, or expands to what is. */
bool is_lowered_in_pairs(const Target *target, Intrinsic intrinsic, Type pair);
/* For an operation on vectors that treats each lane alone: repeats it for each lane, or pair where that is native. */
Lowerer lower_by_lanes;
/* Does such an operation on small lanes without unpacking them, or gives NULL. */
Lowerer lower_by_words;
/* llvm.vector.reduce.*, or NULL for another intrinsic. */
Lowerer lower_reduction;
