/* cli/messages.h: diagnostics on standard error, in colour where that is a terminal and NO_COLOR is not set. */
#pragma once

#include "lanec.h"

/* Prints an error that has no place, and returns false. */
__attribute__((format(printf, 1, 2))) bool complain(const char *format, ...);
__attribute__((format(printf, 1, 2))) void warn_user(const char *format, ...);

/* Prints the result's log and diagnostics, and returns whether it succeeded. */
bool report_result(const lanec_result *result);
