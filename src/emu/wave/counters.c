#include "emu/wave/counters.h"

#include "emu/wave/step.h"

/* A wave stalls rather than let a counter overflow. None has more than six bits, and expcnt has three. */
enum { DEEPEST_QUEUE = 63, DEEPEST_STORE_DATA = 7 };

static bool is_in_order(Queue queue) {
    return queue != QUEUE_SCALAR && queue != QUEUE_FLAT_LDS;
}

static bool overlap(Span a, Span b) {
    return a.first < b.end && b.first < a.end;
}

static _Noreturn void fail_held(const Wave *wave, const Hold *hold, Span span, const char *use) {
    const Machine *machine = wave->machine;
    uint32_t first = MAX(span.first, hold->span.first);
    const char *what = first < HELD_LDS
                           ? describe_register(machine, first)
                           : string_format(machine->context->arena, "byte %u of LDS", first - HELD_LDS).bytes;
    wave_fault(wave, "%s is %s without a wait for %s", what, use, describe_step(machine, hold->step));
}

void counters_check(const Wave *wave, const Wave *holder, Span span, bool is_write) {
    FOR_EACH_INDEX (index, holder->counters.holds.count) {
        const Hold *hold = &holder->counters.holds.items[index];
        if (overlap(hold->span, span) && (is_write || hold->queue != QUEUE_STORE_DATA))
            fail_held(wave, hold, span, is_write ? "overwritten" : "read");
    }
}

/* Whether the later operation is sure to write after the earlier one. */
static bool writes_after(const Wave *wave, const Hold *earlier, const Hold *later) {
    if (earlier->step == later->step && earlier->queue != later->queue)
        return true; /* the two parts of a flat load write different lanes */
    if (earlier->queue != later->queue || earlier->is_sample != later->is_sample || !is_in_order(later->queue))
        return false;
    return later->queue == QUEUE_LDS || target_has(wave->target, FEATURE_VMEM_WRITE_VGPR_IN_ORDER);
}

void counters_hold(Wave *wave, Queue queue, Span span) {
    Counters *counters = &wave->counters;
    if (span.first == span.end)
        return;
    Hold hold = {span, queue, wave->step->is_sample, counters->issued[queue], wave->step};
    Hold *last = counters->holds.count ? &ARRAY_LAST(counters->holds) : NULL;
    if (last && last->queue == queue && last->ticket == hold.ticket && last->span.end == span.first) {
        last->span.end = span.end;
        return;
    }
    FOR_EACH_INDEX (index, counters->holds.count) {
        const Hold *earlier = &counters->holds.items[index];
        if (queue != QUEUE_STORE_DATA && overlap(earlier->span, span) && !writes_after(wave, earlier, &hold))
            fail_held(wave, earlier, span, "overwritten");
    }
    ARRAY_PUSH(wave->machine->context->arena, counters->holds, hold);
}

void counters_issue(Wave *wave, Queue queue, Span span) {
    wave->counters.issued[queue]++;
    counters_wait(wave, (Counter)(1 << queue), queue == QUEUE_STORE_DATA ? DEEPEST_STORE_DATA : DEEPEST_QUEUE);
    counters_hold(wave, queue, span);
}

void counters_wait(Wave *wave, Counter counter, uint32_t most_left) {
    Counters *counters = &wave->counters;
    uint32_t kept = 0;
    FOR_EACH_INDEX (index, counters->holds.count) {
        const Hold *hold = &counters->holds.items[index];
        uint64_t behind = is_in_order(hold->queue) ? counters->issued[hold->queue] - hold->ticket : 0;
        if (!(counter >> hold->queue & 1) || behind < most_left)
            counters->holds.items[kept++] = *hold;
    }
    counters->holds.count = kept;
}
