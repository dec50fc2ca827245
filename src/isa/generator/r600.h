/* isa/generator/r600.h: R600's rows are C already, and need only the checks. */
#pragma once

#include "support/context.h"

/* Fails, with the row's file and line, on two rows that decode alike, a repeated name, and a row that no chip has. */
void check_r600_rows(Context *context);
