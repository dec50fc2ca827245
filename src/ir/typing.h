/* ir/typing.h: the verifier's rules for one instruction. Each gives NULL, or what is wrong. */
#pragma once

#include "ir/module.h"

/* The rules that hold at every stage. */
const char *ir_typing_fault(const Function *function, const Value *value);
/* Those that hold until legalisation splits and promotes types. */
const char *ir_input_typing_fault(const Function *function, const Value *value);
/* Of those, an intrinsic's: its row in intrinsics.def. */
const char *intrinsic_signature_fault(const Function *function, const Value *value);
