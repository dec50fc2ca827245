/* The control-flow program, then the fetch clauses, then the ALU clauses. */
#include "r600/instructions.h"
#include "r600/passes.h"

enum { ENTRY_ELEMENTS = 4, MOST_STACK_ENTRIES = 255, EXPORT_TYPES = 3 };

/* An if or a loop. */
typedef struct {
    uint32_t start;  /* the instruction that must jump past what is being emitted */
    uint32_t breaks; /* of a loop: where its own begin in the emitter's list */
} Open;

typedef struct {
    Machine *machine;
    ARRAY(R600Instruction) flow;
    Buffer fetches;
    R600Code alu; /* until the end, each clause's address counts from the start of its kind */
    ARRAY(Open) open;
    IndexArray breaks;
    uint32_t pushes, loops;
    bool has_unacknowledged;
} Emitter;

static void encode(const Emitter *emitter, const R600Instruction *instruction, Buffer *bytes) {
    const Machine *machine = emitter->machine;
    if (!r600_encode(machine->family, instruction, bytes))
        context_fail(machine->context, machine->function->global->location, "an operand of %s is too large for %s",
                     r600_rows[instruction->opcode].mnemonic, machine->target->name);
}

/* The result holds until the next is added. */
static R600Instruction *add_flow(Emitter *emitter, R600Opcode opcode) {
    ARRAY_PUSH(emitter->machine->arena, emitter->flow, (R600Instruction){.opcode = opcode});
    return &ARRAY_LAST(emitter->flow);
}

static void emit_literals(Emitter *emitter, const Group *group) {
    Buffer *bytes = &emitter->alu.bytes;
    FOR_EACH_INDEX (index, round_up(group->literal_count, 2)) {
        Operand literal = group->literals[index];
        if (literal.kind == OPERAND_ADDRESS) {
            const Global *global = emitter->machine->function->module->globals.items[literal.value];
            ARRAY_PUSH(emitter->machine->arena, emitter->alu.references,
                       (R600Reference){(uint32_t)bytes->size, global});
        }
        append_number(bytes, literal.kind == OPERAND_LITERAL ? literal.value : 0, WORD_BYTES);
    }
}

static void emit_alu_clause(Emitter *emitter, const Clause *clause) {
    R600Instruction *start = add_flow(emitter, R600_CF_ALU);
    start->flow.address = (uint32_t)(emitter->alu.bytes.size / R600_SLOT_BYTES);
    start->flow.count = clause->size - 1;
    memcpy(start->flow.locks, clause->locks, sizeof clause->locks);
    FOR_EACH_INDEX (index, clause->groups.count) {
        const Group *group = &clause->groups.items[index];
        uint32_t last = R600_SLOT_TRANS;
        while (!group->slots[last])
            last--;
        FOR_EACH_INDEX (slot, last + 1) {
            if (!group->slots[slot])
                continue;
            R600Instruction instruction = r600_alu_instruction(emitter->machine, clause, group, slot);
            instruction.alu.last = slot == last;
            encode(emitter, &instruction, &emitter->alu.bytes);
        }
        emit_literals(emitter, group);
    }
}

/* A fetch may not take its address from a register of which an earlier one in its clause writes any channel. */
static void emit_fetches(Emitter *emitter, const Clause *clause) {
    R600Instruction *start = NULL;
    uint64_t written[BIT_WORDS(R600_GPRS)] = {0};
    FOR_EACH_INDEX (index, clause->groups.count) {
        R600Instruction fetch = r600_fetch_instruction(emitter->machine, clause->groups.items[index].slots[0]);
        if (start && start->flow.count + 1 < r600_fetch_clause_limit(emitter->machine->family) &&
            !bits_test(written, fetch.fetch.address_gpr)) {
            start->flow.count++;
        } else {
            start = add_flow(emitter, R600_CF_TEX);
            start->flow.address = (uint32_t)(emitter->fetches.size / R600_SLOT_BYTES);
            memset(written, 0, sizeof written);
        }
        bits_set(written, fetch.gpr);
        encode(emitter, &fetch, &emitter->fetches);
    }
}

static void wait_for_writes(Emitter *emitter) {
    if (emitter->has_unacknowledged)
        add_flow(emitter, R600_CF_WAIT_ACK);
    emitter->has_unacknowledged = false;
}

static void emit_clause(Emitter *emitter, const Clause *clause) {
    if (clause->section != R600_IN_FLOW)
        wait_for_writes(emitter);
    if (clause->section == R600_IN_ALU) {
        emit_alu_clause(emitter, clause);
    } else if (clause->section == R600_IN_FETCH) {
        emit_fetches(emitter, clause);
    } else {
        FOR_EACH_INDEX (index, clause->groups.count) {
            const Node *node = clause->groups.items[index].slots[0];
            *add_flow(emitter, node->opcode) = r600_write_instruction(emitter->machine, node);
            emitter->has_unacknowledged |= node->is_acknowledged;
        }
    }
}

/* A loop takes an entry, and a push a quarter of one. Beyond those, Evergreen needs one element more while a push is
 * open, and the others two. Returns the elements. */
static uint32_t note_stack_depth(Emitter *emitter) {
    Machine *machine = emitter->machine;
    uint32_t spare = machine->target->generation == GEN_EVERGREEN ? 1 : 2;
    uint32_t elements = emitter->loops * ENTRY_ELEMENTS + emitter->pushes + spare;
    uint32_t entries = (elements + ENTRY_ELEMENTS - 1) / ENTRY_ELEMENTS;
    if (entries > MOST_STACK_ENTRIES)
        context_fail(machine->context, machine->function->global->location,
                     "'%.*s' nests its loops too deeply: it needs more than the %d entries of the control-flow stack",
                     STRING_ARGUMENTS(machine->function->global->name), MOST_STACK_ENTRIES);
    machine->resources.stack_entries = MAX(machine->resources.stack_entries, entries);
    return elements;
}

/* ALU_PUSH_BEFORE goes wrong in Cayman's nested loops, and on some other chips where the push is at the edge of an
 * entry (Mesa's r600 driver, and LLVM's feature "cfalubug"). A separate PUSH is always safe. */
static void open_if(Emitter *emitter) {
    const Machine *machine = emitter->machine;
    emitter->pushes++;
    uint32_t elements = note_stack_depth(emitter);
    if ((machine->family == R600_FAMILY_CAYMAN && emitter->loops > 1) ||
        (target_has(machine->target, FEATURE_CFALUBUG) && elements >= ENTRY_ELEMENTS)) {
        R600Instruction test = ARRAY_POP(emitter->flow);
        uint32_t next = emitter->flow.count + 1;
        add_flow(emitter, R600_CF_PUSH)->flow.address = next;
        *add_flow(emitter, R600_CF_ALU) = test;
    } else {
        ARRAY_LAST(emitter->flow).opcode = R600_CF_ALU_PUSH_BEFORE;
    }
    ARRAY_PUSH(machine->arena, emitter->open, (Open){.start = emitter->flow.count});
    add_flow(emitter, R600_CF_JUMP);
}

static void close_if(Emitter *emitter, const Step *step) {
    if (step->clauses.count && ARRAY_LAST(emitter->flow).opcode == R600_CF_ALU) {
        ARRAY_LAST(emitter->flow).opcode = R600_CF_ALU_POP_AFTER;
    } else {
        R600Instruction *pop = add_flow(emitter, R600_CF_POP);
        pop->flow.address = emitter->flow.count;
        pop->flow.pop_count = 1;
    }
    R600Instruction *jump = &emitter->flow.items[ARRAY_POP(emitter->open).start];
    jump->flow.address = emitter->flow.count;
    jump->flow.pop_count = 1;
    emitter->pushes--;
}

static void close_loop(Emitter *emitter) {
    Open loop = ARRAY_POP(emitter->open);
    while (emitter->breaks.count > loop.breaks)
        emitter->flow.items[ARRAY_POP(emitter->breaks)].flow.address = emitter->flow.count;
    add_flow(emitter, R600_CF_END_LOOP)->flow.address = loop.start + 1;
    emitter->flow.items[loop.start].flow.address = emitter->flow.count;
    emitter->loops--;
}

/* The last export of each type must say so. */
static void finish_exports(Emitter *emitter) {
    bool is_done[EXPORT_TYPES] = {false};
    for (uint32_t index = emitter->flow.count; index-- > 0;) {
        R600Instruction *export = &emitter->flow.items[index];
        if (export->opcode == R600_CF_EXPORT && !is_done[export->flow.export_type]) {
            is_done[export->flow.export_type] = true;
            export->opcode = R600_CF_EXPORT_DONE;
        }
    }
}

static void end_program(Emitter *emitter, const Step *step) {
    finish_exports(emitter);
    R600Opcode last = step->clauses.count ? ARRAY_LAST(emitter->flow).opcode : R600_INVALID;
    if (last == R600_RAT_STORE_RAW || (last == R600_CF_EXPORT_DONE && emitter->machine->family != R600_FAMILY_CAYMAN))
        ARRAY_LAST(emitter->flow).flow.ends_program = true;
    add_flow(emitter, R600_CF_END);
    if (emitter->flow.count % R600_FETCH_SLOTS)
        add_flow(emitter, R600_CF_PAD);
}

static void emit_action(Emitter *emitter, const Step *step) {
    Arena *arena = emitter->machine->arena;
    switch (step->action) {
    case ACTION_IF: open_if(emitter); break;
    case ACTION_ELSE:
        if (step[1].action == ACTION_END_IF && !step[1].clauses.count)
            break;
        emitter->flow.items[ARRAY_LAST(emitter->open).start].flow.address = emitter->flow.count;
        ARRAY_LAST(emitter->open).start = emitter->flow.count;
        add_flow(emitter, R600_CF_ELSE);
        break;
    case ACTION_END_IF: close_if(emitter, step); break;
    case ACTION_LOOP:
        emitter->loops++;
        note_stack_depth(emitter);
        ARRAY_PUSH(arena, emitter->open, (Open){emitter->flow.count, emitter->breaks.count});
        add_flow(emitter, R600_CF_LOOP_START_DX10);
        break;
    case ACTION_BREAK:
        ARRAY_PUSH(arena, emitter->breaks, emitter->flow.count);
        add_flow(emitter, R600_CF_LOOP_BREAK);
        break;
    case ACTION_END_LOOP: close_loop(emitter); break;
    case ACTION_END: end_program(emitter, step); break;
    }
}

static R600Code join_parts(Emitter *emitter, Arena *results) {
    R600Code code = {.bytes = {.arena = results}, .resources = emitter->machine->resources};
    uint32_t first_alu = emitter->flow.count + (uint32_t)(emitter->fetches.size / R600_SLOT_BYTES);
    FOR_EACH_INDEX (index, emitter->flow.count) {
        R600Instruction *instruction = &emitter->flow.items[index];
        if (r600_rows[instruction->opcode].format == R600_FORMAT_ALU_CLAUSE)
            instruction->flow.address += first_alu;
        else if (r600_rows[instruction->opcode].format == R600_FORMAT_FETCH_CLAUSE)
            instruction->flow.address += emitter->flow.count;
        encode(emitter, instruction, &code.bytes);
    }
    buffer_append_string(&code.bytes, buffer_string(&emitter->fetches));
    buffer_append_string(&code.bytes, buffer_string(&emitter->alu.bytes));
    FOR_EACH_INDEX (index, emitter->alu.references.count) {
        R600Reference reference = emitter->alu.references.items[index];
        reference.offset += first_alu * R600_SLOT_BYTES;
        ARRAY_PUSH(results, code.references, reference);
    }
    return code;
}

R600Code r600_emit(Machine *machine, Arena *results) {
    Emitter emitter = {
        .machine = machine, .fetches = {.arena = machine->arena}, .alu.bytes = {.arena = machine->arena}};
    if (machine->resources.stage == R600_STAGE_VERTEX) {
        add_flow(&emitter, R600_CF_CALL_FS);
        emitter.loops = machine->resources.stack_entries = 1; /* the call takes an entry too */
    }
    FOR_EACH_INDEX (index, machine->steps.count) {
        const Step *step = &machine->steps.items[index];
        FOR_EACH_INDEX (clause, step->clauses.count)
            emit_clause(&emitter, &step->clauses.items[clause]);
        wait_for_writes(&emitter);
        emit_action(&emitter, step);
    }
    return join_parts(&emitter, results);
}
