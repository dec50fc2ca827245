#include "gcn/hardware/waits.h"

#include "gcn/hardware/wait_counts.h"

/* Operations of one of the first three finish in the order that they were issued. A flat access is on two counters,
 * and may leave either early. */
typedef enum {
    QUEUE_LOAD,
    QUEUE_SAMPLE,
    QUEUE_LDS,
    ORDERED_QUEUES,
    QUEUE_FLAT_LOAD = ORDERED_QUEUES,
    QUEUE_FLAT_LDS,
    QUEUE_SCALAR,
    QUEUE_EXPORT, /* reads its registers late: they may be read meanwhile, but not written */
    QUEUE_COUNT,
} Queue;

static const uint8_t queue_counters[QUEUE_COUNT] = {WAIT_LOAD, WAIT_SAMPLE, WAIT_LDS,   WAIT_LOAD,
                                                    WAIT_LDS,  WAIT_SCALAR, WAIT_EXPORT};

enum {
    OLDEST_AGE = 63,
    ALL_QUEUES = (1 << QUEUE_COUNT) - 1,
    LOADED_LDS = REGISTER_V0 - 1, /* no register has this number: it stands for LDS that a load is writing */
};

typedef struct {
    uint16_t reg;
    uint8_t queue;
    uint8_t age; /* at least so many were issued after it */
} Flight;

typedef struct {
    ARRAY(Flight) flights; /* sorted by register, then queue */
    uint32_t busy_counters;
    bool is_stale;
    HardwareList code; /* with its waits */
} BlockState;

typedef struct {
    MachineFunction *function;
    const Target *target;
    BlockState *blocks;
    uint8_t counters[QUEUE_COUNT];

    /* Operations are numbered in each queue. A register waits for the one that it has the number of. */
    uint32_t issued[QUEUE_COUNT], finished[QUEUE_COUNT];
    uint32_t busy_counters;
    uint64_t is_awaited[BIT_WORDS(REGISTER_COUNT)];
    uint8_t queues[REGISTER_COUNT];
    uint32_t numbers[REGISTER_COUNT][QUEUE_COUNT];
    ARRAY(Flight) leaving;
} Waiter;

static void await(Waiter *waiter, uint32_t reg, Queue queue, uint32_t number) {
    bits_set(waiter->is_awaited, reg);
    waiter->queues[reg] |= 1U << queue;
    waiter->numbers[reg][queue] = number;
}

static void require_register(Waiter *waiter, WaitCounts *wait, uint32_t reg, uint32_t queues) {
    for (uint32_t rest = waiter->queues[reg] & queues; rest; rest &= rest - 1) {
        uint32_t queue = trailing_zeros(rest);
        uint32_t number = waiter->numbers[reg][queue];
        if (number <= waiter->finished[queue]) {
            waiter->queues[reg] &= ~(1U << queue);
            continue;
        }
        uint32_t age = queue < ORDERED_QUEUES ? MIN(waiter->issued[queue] - number, OLDEST_AGE - 1) : 0;
        uint8_t *count = &wait->counts[waiter->counters[queue]];
        *count = (uint8_t)MIN(*count, age);
    }
}

static inline void require(Waiter *waiter, WaitCounts *wait, const Operand *operand, uint32_t queues) {
    for (uint32_t word = 0; operand->kind == OPERAND_REGISTER && word < operand->width; word++)
        if (waiter->queues[operand->reg + word])
            require_register(waiter, wait, operand->reg + word, queues);
}

static void require_all(const Waiter *waiter, WaitCounts *wait, bool stores_too) {
    FOR_EACH_INDEX (counter, WAIT_COUNTERS)
        if ((waiter->busy_counters >> counter & 1) && (stores_too || counter != WAIT_STORE))
            wait->counts[counter] = 0;
}

static bool loads_to_lds(const Instruction *instruction) {
    const OpcodeInfo *info = &isa_opcodes[instruction->opcode];
    return info->unit == UNIT_VMEM &&
           ((instruction->fields.flags & FIELD_LDS) ||
            ((info->flags & OPCODE_LOADS) && !(info->flags & OPCODE_STORES) && !instruction->results[0].kind));
}

static void require_operands(Waiter *waiter, WaitCounts *wait, const HardwareInstruction *hardware) {
    const Instruction *instruction = &hardware->instruction;
    const OpcodeInfo *info = &isa_opcodes[instruction->opcode];
    const uint32_t writing_queues = ALL_QUEUES & ~(1U << QUEUE_EXPORT);
    FOR_EACH_INDEX (index, MOST_SOURCES)
        require(waiter, wait, &instruction->sources[index],
                instruction->opcode == V_SWAP_B32 ? ALL_QUEUES : writing_queues);
    FOR_EACH_INDEX (index, MOST_RESULTS)
        require(waiter, wait, &instruction->results[index], ALL_QUEUES);
    FOR_EACH_INDEX (index, instruction->scattered_count)
        require_register(waiter, wait, REGISTER_V0 + instruction->scattered[index], writing_queues);
    if (info->flags & OPCODE_READS_VCC) {
        Operand vcc = operand_register(REGISTER_VCC, 2);
        require(waiter, wait, &vcc, writing_queues);
    }
    if (info->unit == UNIT_LDS || info->unit == UNIT_FLAT)
        require_register(waiter, wait, LOADED_LDS, ALL_QUEUES);
    if (waiter->queues[REGISTER_EXEC] && hardware_writes(instruction, REGISTER_EXEC, 2))
        require_register(waiter, wait, REGISTER_EXEC, ALL_QUEUES);
    if (hardware->flags & HARDWARE_RETURN)
        require_all(waiter, wait, false);
    /* Without one of these, a page fault that is taken while waves wait at the barrier would hang them. */
    if (instruction->opcode == S_BARRIER && !target_has(waiter->target, FEATURE_AUTO_WAITCNT_BEFORE_BARRIER) &&
        !target_has(waiter->target, FEATURE_BACK_OFF_BARRIER))
        require_all(waiter, wait, true);
}

static void apply(Waiter *waiter, WaitCounts wait) {
    FOR_EACH_INDEX (queue, QUEUE_COUNT) {
        uint32_t count = wait.counts[waiter->counters[queue]];
        if (count == 0 || (count != NO_WAIT && queue < ORDERED_QUEUES && count < waiter->issued[queue]))
            waiter->finished[queue] = MAX(waiter->finished[queue], waiter->issued[queue] - count);
    }
    FOR_EACH_INDEX (counter, WAIT_COUNTERS)
        if (wait.counts[counter] == 0)
            waiter->busy_counters &= ~(1U << counter);
}

static void issue(Waiter *waiter, Queue queue, const Operand *operands, uint32_t count) {
    waiter->busy_counters |= 1U << waiter->counters[queue];
    waiter->issued[queue]++;
    FOR_EACH_INDEX (index, count)
        for (uint32_t word = 0; operands[index].kind == OPERAND_REGISTER && word < operands[index].width; word++)
            await(waiter, operands[index].reg + word, queue, waiter->issued[queue]);
}

static void mark_busy(Waiter *waiter, WaitCounter counter) {
    waiter->busy_counters |= 1U << wait_counter_on(waiter->target, counter);
}

static void issue_late_read(Waiter *waiter, const Instruction *instruction) {
    Operand exec = operand_register(REGISTER_EXEC, 1);
    issue(waiter, QUEUE_EXPORT, instruction->sources, MOST_SOURCES);
    issue(waiter, QUEUE_EXPORT, &exec, 1);
}

static void issue_vector_memory(Waiter *waiter, const Instruction *instruction) {
    const OpcodeInfo *info = &isa_opcodes[instruction->opcode];
    Generation generation = waiter->target->generation;
    Operand result = loads_to_lds(instruction) ? operand_register(LOADED_LDS, 1) : instruction->results[0];
    bool samples = generation >= GFX12 && info->format == FORMAT_MIMG && instruction->sources[SOURCE_EXTRA].kind;
    if (instruction->opcode == BUFFER_GL0_INV || instruction->opcode == BUFFER_GL1_INV)
        return;
    if (!(info->flags & (OPCODE_LOADS | OPCODE_STORES))) {
        /* Cache control holds a counter for a while, but no load can be known to have finished by it. */
        mark_busy(waiter, WAIT_LOAD);
        mark_busy(waiter, WAIT_STORE);
    } else if (result.kind || generation < GFX10) {
        issue(waiter, samples ? QUEUE_SAMPLE : QUEUE_LOAD, &result, 1);
    } else {
        mark_busy(waiter, WAIT_STORE);
    }
    if (generation == GFX6 && (info->flags & OPCODE_STORES))
        issue(waiter, QUEUE_EXPORT, &instruction->sources[SOURCE_DATA], 1);
}

static void finish_everything(Waiter *waiter) {
    apply(waiter, (WaitCounts){{0}});
    if (wait_counter_on(waiter->target, WAIT_STORE) == WAIT_STORE)
        mark_busy(waiter, WAIT_STORE);
}

static void issue_instruction(Waiter *waiter, const HardwareInstruction *hardware) {
    const Instruction *instruction = &hardware->instruction;
    const Operand *result = &instruction->results[0];
    switch (isa_opcodes[instruction->opcode].unit) {
    case UNIT_VMEM: issue_vector_memory(waiter, instruction); break;
    case UNIT_SMEM: issue(waiter, QUEUE_SCALAR, result, 1); break;
    case UNIT_EXPORT: issue_late_read(waiter, instruction); break;
    case UNIT_FLAT:
        issue(waiter, QUEUE_FLAT_LDS, result, 1);
        if (result->kind)
            issue(waiter, QUEUE_FLAT_LOAD, result, 1);
        else
            mark_busy(waiter, WAIT_STORE);
        break;
    case UNIT_LDS:
        issue(waiter, instruction->fields.flags & FIELD_GDS ? QUEUE_FLAT_LDS : QUEUE_LDS, result, 1);
        if (instruction->fields.flags & FIELD_GDS)
            issue_late_read(waiter, instruction);
        break;
    default:
        if (instruction->opcode == S_SENDMSG_RTN_B32 || instruction->opcode == S_SENDMSG_RTN_B64 ||
            instruction->opcode == S_SENDMSG)
            issue(waiter, QUEUE_SCALAR, result, 1);
        else if (hardware->flags & HARDWARE_CALL)
            finish_everything(waiter);
        break;
    }
}

static void flush(Waiter *waiter, HardwareList *code, WaitCounts *wait) {
    if (memcmp(wait, &WAIT_FOR_NOTHING, sizeof *wait) == 0)
        return;
    FOR_EACH_INDEX (counter, WAIT_COUNTERS)
        if (!(waiter->busy_counters >> counter & 1))
            wait->counts[counter] = NO_WAIT;
    wait_counts_emit(waiter->function, code, *wait);
    apply(waiter, *wait);
    *wait = WAIT_FOR_NOTHING;
}

static void enter(Waiter *waiter, const BlockState *state) {
    FOR_EACH_INDEX (queue, QUEUE_COUNT) {
        waiter->finished[queue] = waiter->issued[queue];
        waiter->issued[queue] += OLDEST_AGE + 1;
    }
    waiter->busy_counters = state->busy_counters;
    FOR_EACH_INDEX (index, state->flights.count) {
        Flight flight = state->flights.items[index];
        await(waiter, flight.reg, (Queue)flight.queue, waiter->issued[flight.queue] - flight.age);
    }
}

static void leave(Waiter *waiter) {
    waiter->leaving.count = 0;
    FOR_EACH_INDEX (word, COUNT_OF(waiter->is_awaited)) {
        for (uint64_t *rest = &waiter->is_awaited[word]; *rest; *rest &= *rest - 1) {
            uint32_t reg = word * 64 + trailing_zeros(*rest);
            for (uint8_t *queues = &waiter->queues[reg]; *queues; *queues &= *queues - 1) {
                uint32_t queue = trailing_zeros(*queues);
                uint32_t number = waiter->numbers[reg][queue];
                uint32_t age = queue < ORDERED_QUEUES ? MIN(waiter->issued[queue] - number, OLDEST_AGE) : 0;
                if (number > waiter->finished[queue])
                    ARRAY_PUSH(waiter->function->context->scratch, waiter->leaving,
                               (Flight){(uint16_t)reg, (uint8_t)queue, (uint8_t)age});
            }
        }
    }
}

static uint32_t flight_key(Flight flight) {
    return (uint32_t)flight.reg << 8 | flight.queue;
}

/* Joins what is leaving into the block's state, which only ever grows more demanding. */
static void arrive(Waiter *waiter, BlockState *state) {
    state->is_stale |= (waiter->busy_counters & ~state->busy_counters) != 0;
    state->busy_counters |= waiter->busy_counters;
    if (!waiter->leaving.count)
        return;
    const Flight *old = state->flights.items;
    uint32_t old_count = state->flights.count;
    Flight *joined = NEW_UNSET(waiter->function->context->scratch, Flight, old_count + waiter->leaving.count);
    uint32_t count = 0;
    uint32_t taken = 0;
    FOR_EACH_INDEX (index, waiter->leaving.count) {
        Flight flight = waiter->leaving.items[index];
        while (taken < old_count && flight_key(old[taken]) < flight_key(flight))
            joined[count++] = old[taken++];
        bool is_known = taken < old_count && flight_key(old[taken]) == flight_key(flight);
        bool is_news = !is_known || flight.age < old[taken].age;
        joined[count++] = is_news ? flight : old[taken];
        taken += is_known;
        state->is_stale |= is_news;
    }
    while (taken < old_count)
        joined[count++] = old[taken++];
    state->flights.items = joined;
    state->flights.count = count;
}

static void visit(Waiter *waiter, const HardwareBlock *block) {
    Arena *arena = waiter->function->arena;
    BlockState *state = &waiter->blocks[block->index];
    HardwareList *code = &state->code;
    WaitCounts wait = WAIT_FOR_NOTHING;
    state->is_stale = false;
    code->count = 0;
    ARRAY_RESERVE(arena, *code, block->code.count + block->code.count / 4 + 2);
    enter(waiter, state);
    if (block->index == 0 && !function_is_entry_point(waiter->function->source))
        require_all(waiter, &wait, false);
    FOR_EACH_INDEX (index, block->code.count) {
        HardwareInstruction *hardware = block->code.items[index];
        if ((hardware->flags & HARDWARE_SOFT_WAIT) && wait_counts_read(waiter->target, &hardware->instruction, &wait))
            continue;
        require_operands(waiter, &wait, hardware);
        if (hardware->instruction.starts_dual)
            require_operands(waiter, &wait, block->code.items[index + 1]);
        flush(waiter, code, &wait);
        ARRAY_PUSH(arena, *code, hardware);
        WaitCounts written = WAIT_FOR_NOTHING;
        if (isa_opcodes[hardware->instruction.opcode].unit == UNIT_CONTROL &&
            wait_counts_read(waiter->target, &hardware->instruction, &written))
            apply(waiter, written);
        issue_instruction(waiter, hardware);
    }
    /* A shader's results must be there for the epilogue that it runs on into. */
    bool runs_off =
        !block->next && (!block->code.count ||
                         !(isa_opcodes[ARRAY_LAST(block->code)->instruction.opcode].flags & OPCODE_NO_FALL_THROUGH));
    if (runs_off)
        require_all(waiter, &wait, false);
    flush(waiter, code, &wait);
    leave(waiter);
}

void gcn_insert_waits(MachineFunction *function) {
    Arena *scratch = function->context->scratch;
    HardwareBlocks blocks = function->hardware->blocks;
    Waiter *waiter = NEW_UNSET(scratch, Waiter, 1);
    memset(waiter, 0, offsetof(Waiter, numbers));
    memset(&waiter->leaving, 0, sizeof waiter->leaving);
    waiter->function = function;
    waiter->target = function->target;
    waiter->blocks = NEW_ARRAY(scratch, BlockState, blocks.count);
    FOR_EACH_INDEX (queue, QUEUE_COUNT)
        waiter->counters[queue] = (uint8_t)wait_counter_on(function->target, (WaitCounter)queue_counters[queue]);
    FOR_EACH_INDEX (index, blocks.count)
        waiter->blocks[index].is_stale = true;
    if (!function_is_entry_point(function->source)) {
        FOR_EACH_INDEX (counter, WAIT_COUNTERS)
            mark_busy(waiter, (WaitCounter)counter);
        waiter->blocks[0].busy_counters = waiter->busy_counters;
    }

    for (uint32_t index = 0, next; index < blocks.count; index = next) {
        const HardwareBlock *block = blocks.items[index];
        next = index + 1;
        if (!waiter->blocks[index].is_stale)
            continue;
        visit(waiter, block);
        const HardwareBlock *successors[] = {block->taken, block->next};
        FOR_EACH_INDEX (side, COUNT_OF(successors)) {
            if (!successors[side])
                continue;
            arrive(waiter, &waiter->blocks[successors[side]->index]);
            if (waiter->blocks[successors[side]->index].is_stale)
                next = MIN(next, successors[side]->index);
        }
    }
    FOR_EACH_INDEX (index, blocks.count)
        blocks.items[index]->code = waiter->blocks[index].code;
}
