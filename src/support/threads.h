/* support/threads.h: one piece of work on several threads at once. */
#pragma once

#include "support/context.h"

/* Calls work(data, thread) for thread 0 on the caller's thread, and for the others on new ones, which get the caller's
 * locale. Threads that the system refuses are done without, so each must take whatever work is left. None may unwind.
 */
void run_on_threads(Context *context, uint32_t count, void (*work)(void *data, uint32_t thread), void *data);

/* The indices of tasks of these sizes, largest first, so that threads finish together. */
uint32_t *order_by_size(Arena *arena, const uint32_t *sizes, uint32_t count);
