/* What the tests of single instructions share. */
#pragma once

#include "isa/parse.h"
#include "testing.h"

/* A processor, or "gfx1100 +wavefrontsize64". */
Target target_named(Context *context, const char *description);

/* Each is for cmocka; the state is a Context. */
int create_context(void **state);
int destroy_context(void **state);

bool parse_text(Context *context, const Target *target, String text, ParsedInstruction *parsed);
/* Terminated, in the context's arena. */
const char *instruction_text(Context *context, const Target *target, const Instruction *instruction);
const char *words_text(Context *context, const EncodedInstruction *encoded);
