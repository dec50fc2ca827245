/* isa/syntax/symbols.h: the symbolic forms of Fields.immediate where it is an operand, such as hwreg(...) and vmcnt(0).
 */
#pragma once

#include "isa/syntax/names.h"

/* A label is the caller's, if it is not a number. */
void print_immediate(Buffer *out, const Target *target, ImmediateKind kind, uint32_t value);
uint32_t scan_immediate(Scanner *scanner, ImmediateKind kind);

bool export_target_exists(Column column, int32_t number);

/* hardware_registers.c */
void print_hwreg(Buffer *out, const Target *target, uint32_t value);
uint32_t scan_hwreg(Scanner *scanner);

/* messages.c */
void print_message(Buffer *out, const Target *target, uint32_t value);
uint32_t scan_message(Scanner *scanner);

/* counters.c */
void print_counters(Buffer *out, const Target *target, ImmediateKind kind, uint32_t value);

/* Takes nothing unless a counter comes next. */
bool scan_if_counters(Scanner *scanner, ImmediateKind kind, uint32_t *value);
