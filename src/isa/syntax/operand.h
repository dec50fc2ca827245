/* isa/syntax/operand.h: an operand from text. It is read first, and given its type once its place is known. */
#pragma once

#include "isa/syntax/statement.h"

typedef struct {
    const char *at;
    Operand operand; /* a constant has no bits yet */
    Number number;
    String text;   /* of the number */
    bool has_half; /* .l or .h */
} WrittenOperand;

/* Takes a register, a tuple or a list of consecutive registers, if one comes next. */
bool scan_if_register(Scanner *scanner, WrittenOperand *written);
WrittenOperand scan_operand(Scanner *scanner);
/* Gives a number the bits that the place wants. */
Operand typed_operand(Scanner *scanner, const Statement *statement, Place place, const WrittenOperand *written);
/* Where there are no fields for them, -|1.0| can be -1.0. */
void fold_constant_modifiers(const Statement *statement);
