/* middle/lower/calls.h: arguments and results become the pieces that LLVM's calling convention passes, one to a
 * register. A result of more registers than it returns in goes to memory, at a hidden first argument. */
#pragma once

#include "middle/lower/emit.h"

/* Replaces the arguments and the signature of a function that is no kernel. */
void lower_arguments(Emitter *out);
Lowerer lower_call, lower_return;
