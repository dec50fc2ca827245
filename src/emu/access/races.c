#include "emu/access/races.h"

#include "emu/wave/step.h"

/* An access is ordered before whatever a wave does after passing the first barrier that its own wave signals later. */
typedef struct {
    const Step *step; /* NULL where there was none */
    uint64_t signals_before;
    uint32_t wave;
} Visit;

/* For one byte and each use: the latest visit, and the latest by any other wave. So one of them is always the latest
 * that the wave in question did not make itself. */
typedef struct LdsHistory {
    Visit latest[LDS_USE_COUNT], other[LDS_USE_COUNT];
} LdsHistory;

LdsHistory *races_create_history(Arena *arena, uint32_t lds_bytes) {
    return NEW_ARRAY(arena, LdsHistory, round_up(lds_bytes, LDS_READ_GRANULE) + 1);
}

static void check_byte(const Wave *wave, uint32_t address, LdsUse use, bool changes_nothing) {
    static const char *const nouns[] = {"read", "write", "atomic update"};
    const LdsHistory *history = &wave->machine->lds_history[address];
    for (LdsUse earlier = LDS_READ; earlier < LDS_USE_COUNT; earlier++) {
        const Visit *visit =
            history->latest[earlier].wave == wave->index ? &history->other[earlier] : &history->latest[earlier];
        bool is_harmless = earlier == use && (use != LDS_WRITE || changes_nothing);
        if (visit->step && visit->signals_before >= wave->barriers_passed && !is_harmless)
            wave_fault(wave, "the %s of byte %u of LDS races with wave %u's %s, %s: no barrier is between them",
                       nouns[use], address, visit->wave, nouns[earlier], describe_step(wave->machine, visit->step));
    }
}

void races_record(Wave *wave, uint32_t address, uint32_t size, LdsUse use, const uint8_t *written) {
    Machine *machine = wave->machine;
    FOR_EACH_INDEX (index, size) {
        LdsHistory *history = &machine->lds_history[address + index];
        check_byte(wave, address + index, use, written && written[index] == machine->lds[address + index]);
        if (history->latest[use].wave != wave->index)
            history->other[use] = history->latest[use];
        history->latest[use] = (Visit){wave->step, wave->barriers_signalled, wave->index};
    }
}
