#include "check/counters.h"

#include "isa/counters.h"
#include "isa/registers.h"

enum { UPPER_COUNT_SHIFT = 8, WIDEST_COUNT = 63 };

static const struct {
    uint16_t opcode;
    uint8_t capacity;
} gfx12_tallies[TALLY_COUNT] = {
    [TALLY_LOAD] = {S_WAIT_LOADCNT, 63}, [TALLY_SAMPLE] = {S_WAIT_SAMPLECNT, 63}, [TALLY_RAY] = {S_WAIT_BVHCNT, 7},
    [TALLY_LDS] = {S_WAIT_DSCNT, 63},    [TALLY_SCALAR] = {S_WAIT_KMCNT, 31},     [TALLY_EXPORT] = {S_WAIT_EXPCNT, 7},
};

LoadPath load_path(const Target *target, const Instruction *instruction) {
    if (target->generation < GFX10)
        return PATH_PLAIN;
    switch (instruction->opcode) {
    case IMAGE_BVH_INTERSECT_RAY:
    case IMAGE_BVH64_INTERSECT_RAY:
    case IMAGE_BVH_DUAL_INTERSECT_RAY:
    case IMAGE_BVH8_INTERSECT_RAY: return PATH_RAY;
    case IMAGE_MSAA_LOAD: return PATH_SAMPLER;
    default:
        return isa_opcodes[instruction->opcode].format == FORMAT_MIMG && instruction->sources[SOURCE_EXTRA].kind
                   ? PATH_SAMPLER
                   : PATH_PLAIN;
    }
}

static bool counts_as_load(const Target *target, const CodeItem *item) {
    uint32_t flags = isa_opcodes[item->instruction->opcode].flags;
    return target->generation < GFX10 || (item->kinds & IS(LOAD)) || item->instruction->opcode == GLOBAL_INV ||
           (flags & (OPCODE_LOADS | OPCODE_STORES)) == OPCODE_LOADS;
}

static uint32_t vector_memory_streams(const Target *target, const CodeItem *item) {
    static const uint8_t by_path[] = {
        [PATH_PLAIN] = STREAM_LOAD, [PATH_SAMPLER] = STREAM_SAMPLE, [PATH_RAY] = STREAM_RAY};
    /* GFX9 may count a flat access off either counter early. Before it, flat is the only way to global memory, which
     * compilers wait for on vmcnt alone, and the code does not show where an address points. */
    if ((item->kinds & IS(FLAT)) && target->generation == GFX9)
        return 1U << STREAM_ANY_LOAD | 1U << STREAM_ANY_LDS;
    uint32_t streams = (item->kinds & IS(FLAT)) && target->generation > GFX9 ? 1U << STREAM_LDS : 0;
    if (counts_as_load(target, item))
        streams |= 1U << (target->generation >= GFX12 ? by_path[load_path(target, item->instruction)] : STREAM_LOAD);
    if (target->generation == GFX6 && (item->kinds & IS(STORE)))
        streams |= 1U << STREAM_LATE_READ;
    return streams;
}

uint32_t streams_of(const Target *target, const CodeItem *item) {
    Opcode opcode = item->instruction->opcode;
    if (item->kinds & ANY_VMEM)
        return vector_memory_streams(target, item);
    if (item->kinds & IS(DS))
        return item->instruction->fields.flags & FIELD_GDS ? 1U << STREAM_GDS | 1U << STREAM_LATE_READ
                                                           : 1U << STREAM_LDS;
    if ((item->kinds & IS(SMEM)) || opcode == S_SENDMSG_RTN_B32 || opcode == S_SENDMSG_RTN_B64 ||
        opcode == S_GET_BARRIER_STATE)
        return 1U << STREAM_SCALAR;
    if (item->kinds & IS(LDS_DIRECT))
        return 1U << STREAM_LDS_DIRECT;
    return item->kinds & IS(EXPORT) ? 1U << STREAM_LATE_READ : 0;
}

Tally tally_of(const Target *target, Stream stream) {
    static const uint8_t tallies[STREAM_COUNT] = {
        [STREAM_LOAD] = TALLY_LOAD,         [STREAM_ANY_LOAD] = TALLY_LOAD,    [STREAM_SAMPLE] = TALLY_SAMPLE,
        [STREAM_ANY_SAMPLE] = TALLY_SAMPLE, [STREAM_RAY] = TALLY_RAY,          [STREAM_LDS] = TALLY_LDS,
        [STREAM_ANY_LDS] = TALLY_LDS,       [STREAM_GDS] = TALLY_LDS,          [STREAM_SCALAR] = TALLY_SCALAR,
        [STREAM_LDS_DIRECT] = TALLY_EXPORT, [STREAM_LATE_READ] = TALLY_EXPORT,
    };
    Tally tally = (Tally)tallies[stream];
    if (target->generation >= GFX12 || tally == TALLY_EXPORT)
        return tally;
    return tally < TALLY_LDS ? TALLY_LOAD : TALLY_LDS;
}

static uint32_t *count_in(CounterValues *counts, Tally tally) {
    return tally == TALLY_EXPORT ? &counts->exp : tally < TALLY_LDS ? &counts->vm : &counts->lgkm;
}

uint32_t tally_capacity(const Target *target, Tally tally) {
    CounterValues largest = isa_largest_counters(target);
    return target->generation >= GFX12 ? gfx12_tallies[tally].capacity : *count_in(&largest, tally);
}

static bool limit(TallyLimits *limits, Tally tally, uint32_t count) {
    limits->most_left[tally] = (uint8_t)MIN(count, NOT_WAITING);
    return true;
}

bool limits_of(const Target *target, const Instruction *instruction, TallyLimits *limits) {
    uint32_t immediate = (uint32_t)instruction->fields.immediate & UINT16_MAX;
    bool is_constant = operand_is(&instruction->sources[0], REGISTER_NULL);
    memset(limits, instruction->opcode == S_WAIT_IDLE ? 0 : NOT_WAITING, sizeof *limits);
    switch (instruction->opcode) {
    case S_WAIT_IDLE: return true;
    case S_WAITCNT: {
        /* GFX12 has only the name: there it waits for everything. */
        CounterValues counts = isa_unpack_counters(target, target->generation >= GFX12 ? 0 : immediate);
        FOR_EACH_INDEX (tally, TALLY_COUNT)
            limit(limits, (Tally)tally, *count_in(&counts, (Tally)tally));
        return true;
    }
    case S_WAITCNT_VMCNT: return is_constant && limit(limits, TALLY_LOAD, immediate);
    case S_WAITCNT_LGKMCNT: return is_constant && limit(limits, TALLY_LDS, immediate);
    case S_WAITCNT_EXPCNT: return is_constant && limit(limits, TALLY_EXPORT, immediate);
    case S_WAIT_STORECNT_DSCNT: return limit(limits, TALLY_LDS, immediate & WIDEST_COUNT);
    case S_WAIT_LOADCNT_DSCNT:
        limit(limits, TALLY_LOAD, immediate >> UPPER_COUNT_SHIFT & WIDEST_COUNT);
        return limit(limits, TALLY_LDS, immediate & WIDEST_COUNT);
    default: break;
    }
    FOR_EACH_INDEX (tally, TALLY_COUNT)
        if (instruction->opcode == gfx12_tallies[tally].opcode)
            return limit(limits, (Tally)tally, immediate);
    return isa_opcodes[instruction->opcode].format == FORMAT_VINTERP &&
           limit(limits, TALLY_EXPORT, instruction->fields.wait_count);
}

Instruction wait_for(const Target *target, Tally tally, uint32_t most_left) {
    if (target->generation >= GFX12)
        return (Instruction){.opcode = gfx12_tallies[tally].opcode, .fields.immediate = (int32_t)most_left};
    CounterValues counts = isa_largest_counters(target);
    *count_in(&counts, tally) = most_left;
    return (Instruction){.opcode = S_WAITCNT, .fields.immediate = (int32_t)isa_pack_counters(target, counts)};
}
