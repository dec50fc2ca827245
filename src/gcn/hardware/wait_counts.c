#include "gcn/hardware/wait_counts.h"

#include "isa/counters.h"

enum { COMBINED_SHIFT = 8, COMBINED_MASK = 0x3f };

static const uint16_t separate_waits[WAIT_COUNTERS] = {
    [WAIT_LOAD] = S_WAIT_LOADCNT, [WAIT_STORE] = S_WAIT_STORECNT, [WAIT_SAMPLE] = S_WAIT_SAMPLECNT,
    [WAIT_LDS] = S_WAIT_DSCNT,    [WAIT_SCALAR] = S_WAIT_KMCNT,   [WAIT_EXPORT] = S_WAIT_EXPCNT,
};

WaitCounter wait_counter_on(const Target *target, WaitCounter counter) {
    if (target->generation >= GFX12)
        return counter;
    if (counter == WAIT_SAMPLE || (counter == WAIT_STORE && target->generation < GFX10))
        return WAIT_LOAD;
    return counter == WAIT_SCALAR ? WAIT_LDS : counter;
}

static void tighten(WaitCounts *counts, WaitCounter counter, uint32_t count, uint32_t meaning_none) {
    if (count < meaning_none)
        counts->counts[counter] = (uint8_t)MIN(counts->counts[counter], count);
}

bool wait_counts_read(const Target *target, const Instruction *instruction, WaitCounts *counts) {
    uint32_t immediate = (uint32_t)instruction->fields.immediate & UINT16_MAX;
    switch (instruction->opcode) {
    case S_WAITCNT: {
        CounterValues given = isa_unpack_counters(target, immediate);
        CounterValues most = isa_largest_counters(target);
        tighten(counts, WAIT_LOAD, given.vm, most.vm);
        tighten(counts, WAIT_LDS, given.lgkm, most.lgkm);
        tighten(counts, WAIT_EXPORT, given.exp, most.exp);
        return target->generation < GFX12;
    }
    case S_WAITCNT_VSCNT:
        if (instruction->sources[0].kind == OPERAND_REGISTER && instruction->sources[0].reg != REGISTER_NULL)
            return false;
        tighten(counts, WAIT_STORE, immediate, COMBINED_MASK);
        return true;
    case S_WAIT_LOADCNT_DSCNT:
    case S_WAIT_STORECNT_DSCNT:
        tighten(counts, instruction->opcode == S_WAIT_LOADCNT_DSCNT ? WAIT_LOAD : WAIT_STORE,
                immediate >> COMBINED_SHIFT & COMBINED_MASK, COMBINED_MASK);
        tighten(counts, WAIT_LDS, immediate & COMBINED_MASK, COMBINED_MASK);
        return true;
    default:
        FOR_EACH_INDEX (counter, WAIT_COUNTERS) {
            if (instruction->opcode == separate_waits[counter]) {
                tighten(counts, (WaitCounter)counter, immediate, COMBINED_MASK);
                return true;
            }
        }
        return false;
    }
}

static Instruction *add_wait(MachineFunction *function, HardwareList *code, uint32_t opcode, uint32_t immediate) {
    Instruction *wait = &hardware_add(function, code, (Opcode)opcode)->instruction;
    wait->fields.immediate = (int32_t)immediate;
    return wait;
}

/* A count that the field cannot hold becomes the largest that still waits. */
static uint32_t fit(uint32_t count, uint32_t largest) {
    return count == NO_WAIT ? largest : MIN(count, largest - 1);
}

static void emit_separately(MachineFunction *function, HardwareList *code, uint8_t *counts) {
    WaitCounter partner = counts[WAIT_LOAD] != NO_WAIT ? WAIT_LOAD : WAIT_STORE;
    if (counts[WAIT_LDS] != NO_WAIT && counts[partner] != NO_WAIT) {
        add_wait(function, code, partner == WAIT_LOAD ? S_WAIT_LOADCNT_DSCNT : S_WAIT_STORECNT_DSCNT,
                 fit(counts[partner], COMBINED_MASK) << COMBINED_SHIFT | fit(counts[WAIT_LDS], COMBINED_MASK));
        counts[WAIT_LDS] = counts[partner] = NO_WAIT;
    }
    FOR_EACH_INDEX (counter, WAIT_COUNTERS)
        if (counts[counter] != NO_WAIT)
            add_wait(function, code, separate_waits[counter], fit(counts[counter], COMBINED_MASK));
}

void wait_counts_emit(MachineFunction *function, HardwareList *code, WaitCounts wait) {
    const Target *target = function->target;
    uint8_t *counts = wait.counts;
    if (target->generation >= GFX12) {
        emit_separately(function, code, counts);
        return;
    }
    if ((counts[WAIT_LOAD] & counts[WAIT_LDS] & counts[WAIT_EXPORT]) != NO_WAIT) {
        CounterValues most = isa_largest_counters(target);
        CounterValues wanted = {.vm = fit(counts[WAIT_LOAD], most.vm),
                                .exp = fit(counts[WAIT_EXPORT], most.exp),
                                .lgkm = fit(counts[WAIT_LDS], most.lgkm)};
        add_wait(function, code, S_WAITCNT, isa_pack_counters(target, wanted));
    }
    if (counts[WAIT_STORE] != NO_WAIT)
        add_wait(function, code, S_WAITCNT_VSCNT, fit(counts[WAIT_STORE], COMBINED_MASK))->sources[0] =
            operand_register(REGISTER_NULL, 1);
}
