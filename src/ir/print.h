/* ir/print.h: the IR as text for people, close to LLVM's. Values are %id and blocks are bID. Nothing reads it back. */
#pragma once

#include "ir/module.h"

const char *ir_operation_name(Operation operation);
const char *ir_predicate_name(Predicate predicate);
const char *ir_atomic_name(AtomicOperation operation);
/* As LLVM spells it, for messages. It lives in the arena. */
const char *ir_type_name(Arena *arena, const Module *module, Type type);

/* With no line end. */
void ir_print_instruction(Buffer *buffer, const Function *function, const Value *value);
void ir_print_function(Buffer *buffer, const Function *function);
void ir_print_module(Buffer *buffer, const Module *module);
