/* ir/verify.h: checks that a function is well formed. A fault fails the function's context, at the instruction.
 * Both checks remove unreachable blocks, and change nothing else. */
#pragma once

#include "ir/module.h"

/* For what a reader made: every instruction's types, calls and returns included, and that definitions dominate uses. */
void ir_verify_input(Function *function);
/* For what a pass made: lists, edges and use lists, dominance, and the types that hold in the legal form too. */
void ir_verify(Function *function);
