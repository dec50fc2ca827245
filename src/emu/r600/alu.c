/* ALU clauses. All instructions of a group read their sources before any writes its result. */
#include "emu/r600/arithmetic.h"
#include "emu/r600/wave.h"

static const uint32_t SIGN = 0x80000000u;

/* One group, between reading and writing. */
typedef struct {
    R600Wave *wave;
    const R600Group *group;
    uint64_t lanes[R600_SLOTS]; /* by instruction, as are the results */
    R600Lanes results[R600_SLOTS];
    bool pops_queue, uses_index, has_barrier;
} Issue;

static const R600Group *load_group(R600Wave *wave) {
    R600Dispatch *dispatch = wave->dispatch;
    uint32_t slot = wave->clause.next;
    uint32_t room = wave->clause.end - slot;
    if (dispatch->groups[slot] && dispatch->groups[slot]->size <= room)
        return dispatch->groups[slot];
    R600Group *group = dispatch->groups[slot] = NEW(dispatch->context->arena, R600Group);
    wave->current_slot = slot;
    wave->current = NULL;
    const char *fault =
        r600_decode_group(dispatch->family, dispatch->code + (size_t)slot * R600_SLOT_BYTES, room, group);
    if (!fault) {
        wave->current = group->instructions;
        fault = r600_check_group(dispatch->family, group);
    }
    if (fault)
        r600_fault(wave, "%s", fault);
    return group;
}

static uint32_t *indexed_register(Issue *issue, uint32_t gpr, uint32_t channel, uint64_t lane) {
    R600Wave *wave = issue->wave;
    if (!wave->clause.has_index)
        r600_fault(wave, "AR is used before this clause has set it");
    issue->uses_index = true;
    return &r600_register(wave, gpr + wave->clause.index[lane], channel)[lane];
}

static uint32_t read_constant(R600Wave *wave, const R600Source *source) {
    uint32_t index = source->select - R600_SELECT_LOCKS;
    const R600Lock *lock = &wave->clause.start->flow.locks[index / R600_LOCK_CONSTANTS];
    index %= R600_LOCK_CONSTANTS;
    if (index >= lock->lines * R600_LINE_CONSTANTS)
        r600_fault(wave, "the clause has not locked the constant");
    if (lock->bank)
        r600_fault(wave, "constant buffer %u is not bound", lock->bank);
    index += lock->first_line * R600_LINE_CONSTANTS;
    R600Dispatch *dispatch = wave->dispatch;
    uint64_t address = dispatch->arguments_address + (index * R600_CHANNELS + source->channel) * R600_WORD_BYTES;
    uint32_t word;
    if (!memory_read(&dispatch->memory, address, &word, sizeof word))
        r600_fault(wave, "%s", memory_explain(&dispatch->memory, address, sizeof word, MEMORY_READ).bytes);
    return word;
}

static uint32_t read_uniform(const Issue *issue, const R600Source *source) {
    if (source->select < R600_SELECT_LOCKS_END)
        return read_constant(issue->wave, source);
    if (source->select == R600_SELECT_LITERAL)
        return issue->group->literals[source->channel];
    if (source->select >= R600_SELECT_ZERO && source->select < R600_SELECT_LITERAL)
        return r600_inline_constants[source->select - R600_SELECT_ZERO];
    if (source->select != R600_SELECT_WAVE_ID && source->select != R600_SELECT_ENGINE_ID)
        r600_fault(issue->wave, "source %u is not known", source->select);
    return source->select == R600_SELECT_WAVE_ID ? issue->wave->number : 0;
}

/* NULL for a source that is the same in all lanes. */
static const uint32_t *find_lanes(Issue *issue, const R600Source *source) {
    R600Clause *clause = &issue->wave->clause;
    if (source->select < R600_GPRS)
        return r600_register(issue->wave, source->select, source->channel);
    if (source->select == R600_SELECT_QUEUE || source->select == R600_SELECT_QUEUE_POP) {
        if (!clause->queue_count)
            r600_fault(issue->wave, "the LDS queue is empty");
        issue->pops_queue |= source->select == R600_SELECT_QUEUE_POP;
        return clause->queue[clause->queue_first];
    }
    if (source->select != R600_SELECT_PREVIOUS_VECTOR && source->select != R600_SELECT_PREVIOUS_SCALAR)
        return NULL;
    uint32_t slot = source->select == R600_SELECT_PREVIOUS_VECTOR ? source->channel : R600_SLOT_TRANS;
    if (!(clause->previous_slots >> slot & 1))
        r600_fault(issue->wave, "the clause's previous group left nothing in that slot");
    return clause->previous[slot];
}

static void read_source(Issue *issue, const R600Source *source, uint64_t lanes, R600Lanes values) {
    if (source->relative && source->select >= R600_GPRS)
        r600_fault(issue->wave, "only registers can be indexed");
    const uint32_t *words = source->relative ? NULL : find_lanes(issue, source);
    uint32_t uniform = words || source->relative ? 0 : read_uniform(issue, source);
    R600_FOR_EACH_LANE (lane, lanes) {
        uint32_t word = words ? words[lane] : uniform;
        if (source->relative)
            word = *indexed_register(issue, source->select, source->channel, lane);
        values[lane] = (source->absolute ? word & ~SIGN : word) ^ (source->negate ? SIGN : 0);
    }
}

static uint64_t predicated_lanes(const R600Wave *wave, const R600Instruction *instruction) {
    if (instruction->alu.predicate == R600_PREDICATE_OFF)
        return wave->active;
    return wave->active &
           (instruction->alu.predicate == R600_PREDICATE_ONE ? wave->clause.predicate : ~wave->clause.predicate);
}

static void compute(Issue *issue, uint32_t index) {
    R600Wave *wave = issue->wave;
    const R600Instruction *instruction = &issue->group->instructions[index];
    R600Opcode opcode = instruction->opcode;
    uint64_t lanes = issue->lanes[index] = predicated_lanes(wave, instruction);
    uint32_t *results = issue->results[index];
    R600Lanes sources[R600_MOST_SOURCES] = {{0}};
    FOR_EACH_INDEX (source, r600_rows[opcode].operands)
        read_source(issue, &instruction->alu.sources[source], lanes, sources[source]);

    if (opcode == R600_KILLGT)
        r600_fault(wave, "graphics instructions and images are not emulated");
    if (opcode == R600_GROUP_BARRIER) {
        issue->has_barrier = true;
    } else if (r600_is_lds(opcode)) {
        r600_run_lds(wave, opcode, lanes, sources, results);
    } else {
        R600_FOR_EACH_LANE (lane, lanes) {
            results[lane] =
                r600_evaluate(wave->dispatch->family, opcode, sources[0][lane], sources[1][lane], sources[2][lane]);
        }
    }
}

/* Each slot of a dot product has made one product, and gets the sum of all four. */
static void sum_products(Issue *issue) {
    R600_FOR_EACH_LANE (lane, issue->lanes[0]) {
        uint32_t sum = issue->results[0][lane];
        for (uint32_t slot = 1; slot < R600_CHANNELS; slot++)
            sum = r600_evaluate(issue->wave->dispatch->family, R600_ADD, sum, issue->results[slot][lane], 0);
        FOR_EACH_INDEX (slot, R600_CHANNELS)
            issue->results[slot][lane] = sum;
    }
}

static void set_predicate(Issue *issue, uint32_t index) {
    R600Clause *clause = &issue->wave->clause;
    const R600Instruction *instruction = &issue->group->instructions[index];
    uint64_t holds = 0;
    R600_FOR_EACH_LANE (lane, issue->lanes[index]) {
        uint32_t *result = &issue->results[index][lane];
        holds |= (uint64_t)(*result != 0) << lane;
        *result = *result ? 0 : float_to_bits(1);
    }
    if (instruction->alu.update_predicate)
        clause->predicate = (clause->predicate & ~issue->lanes[index]) | holds;
    if (instruction->alu.update_exec)
        clause->next_active = (clause->next_active & ~issue->lanes[index]) | holds;
}

static void enqueue(Issue *issue, const R600Lanes results) {
    R600Clause *clause = &issue->wave->clause;
    if (clause->queue_count == R600_QUEUE_ENTRIES)
        r600_fault(issue->wave, "the LDS queue overflows");
    memcpy(clause->queue[(clause->queue_first + clause->queue_count++) % R600_QUEUE_ENTRIES], results,
           sizeof(R600Lanes));
}

static void write_result(Issue *issue, uint32_t index) {
    R600Wave *wave = issue->wave;
    const R600Instruction *instruction = wave->current = &issue->group->instructions[index];
    if (r600_rows[instruction->opcode].format == R600_FORMAT_LDS_RETURN)
        enqueue(issue, issue->results[index]);
    if (r600_rows[instruction->opcode].format > R600_FORMAT_OP3)
        return;
    if (r600_sets_predicate(instruction->opcode))
        set_predicate(issue, index);
    uint32_t slot = issue->group->slots[index];
    wave->clause.previous_slots |= 1u << slot;
    R600_FOR_EACH_LANE (lane, issue->lanes[index]) {
        uint32_t result = wave->clause.previous[slot][lane] =
            r600_modify_output(instruction, issue->results[index][lane]);
        if (instruction->alu.write && instruction->alu.relative)
            *indexed_register(issue, instruction->gpr, instruction->alu.channel, lane) = result;
        else if (instruction->alu.write)
            r600_register(wave, instruction->gpr, instruction->alu.channel)[lane] = result;
    }
}

static void set_index(Issue *issue, uint32_t index) {
    if (issue->uses_index)
        r600_fault(issue->wave, "AR is set and used in one group");
    issue->wave->clause.has_index = true;
    R600_FOR_EACH_LANE (lane, issue->lanes[index])
        issue->wave->clause.index[lane] = issue->results[index][lane];
}

/* Returns whether the group has a barrier. */
static bool run_group(R600Wave *wave) {
    R600Clause *clause = &wave->clause;
    const R600Group *group = load_group(wave);
    Issue issue = {.wave = wave, .group = group};
    FOR_EACH_INDEX (index, group->count) {
        r600_begin_instruction(wave, clause->next + index, &group->instructions[index]);
        compute(&issue, index);
    }
    if (r600_rows[group->instructions[0].opcode].unit == R600_UNIT_REDUCE)
        sum_products(&issue);
    if (issue.pops_queue) {
        clause->queue_first = (clause->queue_first + 1) % R600_QUEUE_ENTRIES;
        clause->queue_count--;
    }
    clause->previous_slots = 0;
    FOR_EACH_INDEX (index, group->count)
        write_result(&issue, index);
    FOR_EACH_INDEX (index, group->count) {
        if (group->instructions[index].opcode == R600_MOVA_INT)
            set_index(&issue, index);
    }
    clause->next += group->size;
    return issue.has_barrier;
}

bool r600_run_alu_clause(R600Wave *wave) {
    while (wave->clause.next < wave->clause.end) {
        if (run_group(wave))
            return false;
    }
    return true;
}
