/* middle/lower/variadics.h: as in LLVM, the extra arguments of a variadic call lie in the caller's frame, each at a
 * multiple of four bytes. The callee gets their flat address as one more argument, and a va_list is such an address. */
#pragma once

#include "middle/lower/emit.h"

/* A variadic call, va_arg, or one of llvm.va_*. */
bool is_variadic_operation(const Value *instruction);
Lowerer expand_variadic_operation;
