/* api/assemble.h: assembly as an input, for the operations that take it. */
#pragma once

#include "api/job.h"
#include "asm/assembler.h"

/* The settings that come from the options. */
AssemblerOptions job_assembler_options(const Job *job);
/* Assembles the first input for the target that the options, or else the source, name. Errors are in the context. */
ObjectFile *job_assemble(Job *job, const AssemblerOptions *options);
