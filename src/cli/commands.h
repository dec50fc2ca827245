/* cli/commands.h: the program's commands. Each returns whether it succeeded, having reported why not. */
#pragma once

#include "cli/arguments.h"

bool command_compile(const Arguments *arguments);
bool command_assemble(const Arguments *arguments);
bool command_link(const Arguments *arguments);
bool command_disassemble(const Arguments *arguments);
bool command_check(const Arguments *arguments);
bool command_stats(const Arguments *arguments);
bool command_run(const Arguments *arguments);
