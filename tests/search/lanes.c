/* Runs a kernel's 64 work-items on the host, as coroutines that give way to each other at a barrier. */
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

enum { LANES = 64, STACK_BYTES = 1 << 20 };

typedef void Kernel(uint32_t *out, const uint32_t *in);

static struct {
    Kernel *kernel;
    uint32_t *out;
    const uint32_t *in;
    ucontext_t scheduler, lanes[LANES];
    uint32_t current, finished;
} group;

uint32_t host_lane(void) {
    return group.current;
}

void host_barrier(void) {
    swapcontext(&group.lanes[group.current], &group.scheduler);
}

/* The host's compiler calls this to round to bfloat, and older run-time libraries lack it. */
float __truncsfbf2(float value) { // NOLINT(bugprone-reserved-identifier)
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    bool is_nan = (bits & INT32_MAX) > 0x7f800000;
    bits = (is_nan ? bits | 0x400000 : bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static void run_lane(void) {
    group.kernel(group.out, group.in);
    group.finished++;
}

void host_run(Kernel *kernel, uint32_t *out, const uint32_t *in) {
    char *stacks = malloc((size_t)LANES * STACK_BYTES);
    group.kernel = kernel;
    group.out = out;
    group.in = in;
    group.finished = 0;
    for (size_t lane = 0; lane < LANES; lane++) {
        getcontext(&group.lanes[lane]);
        group.lanes[lane].uc_stack = (stack_t){.ss_sp = stacks + lane * STACK_BYTES, .ss_size = STACK_BYTES};
        group.lanes[lane].uc_link = &group.scheduler;
        makecontext(&group.lanes[lane], run_lane, 0);
    }
    while (group.finished < LANES)
        for (group.current = 0; group.current < LANES; group.current++)
            swapcontext(&group.scheduler, &group.lanes[group.current]);
    free(stacks);
}
