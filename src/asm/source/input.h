/* asm/source/input.h: the stack of texts being read, cut into statements: a line each, without its comments. */
#pragma once

#include "asm/source/state.h"

/* The frame's text is read next. Gives up on the whole source where nesting or expansion has no end. */
void push_input(Assembler *assembler, InputFrame frame);
/* Counts text that a macro or a repetition is about to make, and gives up where that is too much. */
void charge_expansion(Assembler *assembler, uint64_t size, uint64_t times);

/* Runs the job again after each error that ends it early, so it must go on from where it was. */
void run_past_errors(Assembler *assembler, void (*job)(void *data), void *data);

/* Returns false at the end of all input. */
bool next_statement(Assembler *assembler);

/* Takes the lines up to the one that closes a block, and gives them as a frame. Both lists are names, each between
 * spaces; an opener within the block needs a closer of its own. */
InputFrame take_block(Assembler *assembler, const char *openers, const char *closers);

/* The file that the next string names. */
String read_named_file(Assembler *assembler, const char **name);

void echo_statement(const Assembler *assembler, String text);
