#include "api/workers.h"

#include <locale.h>
#include <pthread.h>
#include <stdatomic.h>

enum { THREAD_STACK_BYTES = 8 << 20 };

typedef struct {
    const Diagnostic *first, *last; /* in its worker's context */
    String dump;
    bool has_failed;
} TaskRecord;

typedef struct Pool Pool;

typedef struct {
    Pool *pool;
    Workspace workspace;
    uint32_t task;
    ArenaMark empty;
    pthread_t thread;
} Worker;

struct Pool {
    Job *job;
    const Tasks *tasks;
    PassLog *log;
    Worker *workers;
    uint32_t worker_count;
    TaskRecord *records;
    atomic_uint next_task;
    locale_t locale; /* the job's, which a new thread does not inherit */
};

static void perform_task(void *data) {
    Worker *worker = data;
    if (!worker->workspace.arena) {
        worker->workspace.arena = arena_create(worker->workspace.context);
        worker->empty = arena_mark(worker->workspace.arena);
    }
    worker->pool->tasks->perform(worker->pool->tasks->data, worker->task, &worker->workspace);
}

static void *work(void *data) {
    Worker *worker = data;
    Pool *pool = worker->pool;
    Workspace *workspace = &worker->workspace;
    Context *context = workspace->context;
    uselocale(pool->locale);
    while ((worker->task = atomic_fetch_add(&pool->next_task, 1)) < pool->tasks->task_count) {
        TaskRecord *record = &pool->records[worker->task];
        const Diagnostic *before = context->last_diagnostic;
        ArenaMark scratch = arena_mark(context->scratch);
        workspace->log.dump = (Buffer){.arena = context->arena};
        record->has_failed = context_guard(context, perform_task, worker).error != NULL;
        record->first = before ? before->next : context->first_diagnostic;
        record->last = context->last_diagnostic;
        record->dump = buffer_string(&workspace->log.dump);
        arena_release(context->scratch, scratch);
        if (workspace->arena)
            arena_release(workspace->arena, worker->empty);
    }
    return NULL;
}

/* The caller's thread is the first worker. Threads that the system refuses are done without. */
static void work_on_all_threads(Pool *pool) {
    pthread_attr_t attributes;
    uint32_t started = 1;
    if (pool->worker_count > 1 && pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
        while (started < pool->worker_count &&
               pthread_create(&pool->workers[started].thread, &attributes, work, &pool->workers[started]) == 0)
            started++;
        pthread_attr_destroy(&attributes);
    }
    work(&pool->workers[0]);
    for (uint32_t index = 1; index < started; index++)
        pthread_join(pool->workers[index].thread, NULL);
}

static void gather(void *data) {
    Pool *pool = data;
    Context *context = pool->job->context;
    const Diagnostic *error = NULL;
    bool has_failed = false;
    FOR_EACH_INDEX (task, pool->tasks->task_count) {
        const TaskRecord *record = &pool->records[task];
        for (const Diagnostic *found = record->first; found; found = found == record->last ? NULL : found->next) {
            const Diagnostic *copy = context_adopt(context, found);
            error = copy->severity == SEVERITY_ERROR ? copy : error;
        }
        buffer_append_string(&pool->log->dump, record->dump);
        has_failed |= record->has_failed;
    }
    FOR_EACH_INDEX (index, pool->worker_count) {
        Workspace *workspace = &pool->workers[index].workspace;
        FOR_EACH_INDEX (pass, workspace->log.times.count)
            pass_log_add_time(pool->log, workspace->log.times.items[pass]);
        arena_move_spare_memory(workspace->context, context);
    }
    if (error)
        context_unwind(context, error);
    if (has_failed)
        context_fail_out_of_memory(context);
    pool->tasks->finish(pool->tasks->data);
}

void run_tasks(Job *job, const Tasks *tasks, PassLog *log) {
    Context *context = job->context;
    uint32_t wanted = MAX(MIN(tasks->thread_count, tasks->task_count), 1);
    Pool pool = {job,
                 tasks,
                 log,
                 NEW_ARRAY(context->arena, Worker, wanted),
                 .records = NEW_ARRAY(context->arena, TaskRecord, tasks->task_count),
                 .locale = uselocale(NULL)};
    for (Context *child; pool.worker_count < wanted && (child = context_create_child(context));) {
        PassLog own_log = {.print_after = log->print_after, .is_timing = log->is_timing};
        pool.workers[pool.worker_count++] = (Worker){&pool, .workspace = {child, .log = own_log}};
    }
    if (!pool.worker_count)
        context_fail_out_of_memory(context);
    arena_move_spare_memory(context, pool.workers[0].workspace.context);
    work_on_all_threads(&pool);
    Status status = context_guard(context, gather, &pool);
    FOR_EACH_INDEX (index, pool.worker_count)
        context_destroy(pool.workers[index].workspace.context);
    if (status.error)
        context_unwind(context, status.error);
}
