/* api/workers.h: independent tasks on a pool of threads. Diagnostics and logs reach the job in the order of the tasks,
 * so nothing depends on the number of threads. */
#pragma once

#include "api/job.h"
#include "support/pass_log.h"

/* What a task may use. The context's own arena lasts until the pool ends; `arena` is emptied after each task. */
typedef struct {
    Context *context;
    Arena *arena;
    PassLog log;
} Workspace;

typedef struct {
    uint32_t task_count, thread_count;
    void (*perform)(void *data, uint32_t task, Workspace *workspace);
    /* Runs on the caller's thread if every task has succeeded, while their memory lasts. */
    void (*finish)(void *data);
    void *data;
    const uint32_t *sizes; /* of the tasks, in any unit */
} Tasks;

/* Adds the tasks' dumps and times to the log. Fails the job's context where a task has failed. */
void run_tasks(Job *job, const Tasks *tasks, PassLog *log);
