#include "support/threads.h"

#include <locale.h>
#include <pthread.h>

enum { THREAD_STACK_BYTES = 8 << 20, SIZE_CLASSES = 33 };

typedef struct {
    void (*work)(void *data, uint32_t thread);
    void *data;
    uint32_t number;
    locale_t locale;
    pthread_t handle;
} Thread;

static void *start(void *data) {
    const Thread *thread = data;
    uselocale(thread->locale);
    thread->work(thread->data, thread->number);
    return NULL;
}

void run_on_threads(Context *context, uint32_t count, void (*work)(void *data, uint32_t thread), void *data) {
    Thread *threads = NEW_UNSET(context->arena, Thread, count);
    pthread_attr_t attributes;
    uint32_t started = 1;
    if (count > 1 && pthread_attr_init(&attributes) == 0) {
        pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
        for (; started < count; started++) {
            threads[started] = (Thread){work, data, started, uselocale(NULL)};
            if (pthread_create(&threads[started].handle, &attributes, start, &threads[started]) != 0)
                break;
        }
        pthread_attr_destroy(&attributes);
    }
    work(data, 0);
    for (uint32_t index = 1; index < started; index++)
        pthread_join(threads[index].handle, NULL);
}

/* Sizes within a power of two keep their order, which is that of their memory. */
uint32_t *order_by_size(Arena *arena, const uint32_t *sizes, uint32_t count) {
    uint32_t *order = NEW_UNSET(arena, uint32_t, count);
    uint32_t starts[SIZE_CLASSES] = {0};
    FOR_EACH_INDEX (index, count)
        FOR_EACH_INDEX (smaller, bit_length(sizes[index]))
            starts[smaller]++;
    FOR_EACH_INDEX (index, count)
        order[starts[bit_length(sizes[index])]++] = index;
    return order;
}
