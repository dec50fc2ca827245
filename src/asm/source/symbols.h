/* asm/source/symbols.h: labels, variables, and the directives that describe symbols. */
#pragma once

#include "asm/source/state.h"

/* The pointer holds until the next new symbol. */
SymbolState *symbol_state(Assembler *assembler, const ObjectSymbol *symbol);
ObjectSymbol *named_symbol(Assembler *assembler, String name);
/* A label without a name of its own, at the end of the present section. */
ObjectSymbol *label_here(Assembler *assembler);
/* The symbol that "1:" defines, and the one that "1f" or "1b" means. */
ObjectSymbol *next_numbered_label(Assembler *assembler, String number);
ObjectSymbol *numbered_label(Assembler *assembler, String number, bool is_forward);

bool symbol_is_set(Assembler *assembler, const ObjectSymbol *symbol);
void require_undefined(Assembler *assembler, const ObjectSymbol *symbol, SourceLocation at);
/* Gives the variable the expression that comes next. */
void assign_symbol(Assembler *assembler, String name, SourceLocation at);
void define_builtin_symbols(Assembler *assembler);

void directive_set(Assembler *assembler, uint32_t must_be_new);
void directive_binding(Assembler *assembler, uint32_t binding);
void directive_visibility(Assembler *assembler, uint32_t visibility);
void directive_type(Assembler *assembler, uint32_t fixed_type);
void directive_size(Assembler *assembler, uint32_t unused);
/* .comm and .amdgpu_lds; DEFINITION_IN_SECTION for .lcomm. */
void directive_common(Assembler *assembler, uint32_t definition);
