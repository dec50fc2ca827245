/* The control-flow program: which lanes are active, and the stack that restores them. */
#include "emu/r600/wave.h"

/* A loop takes a whole entry of the hardware's stack, and a push one element. */
enum { ENTRY_ELEMENTS = 4 };

static uint32_t elements_of(const R600StackEntry *entry) {
    return entry->is_loop ? ENTRY_ELEMENTS : 1;
}

static void push(R600Wave *wave, bool is_loop) {
    R600StackEntry entry = {wave->active, is_loop, wave->broken, wave->continued};
    wave->stack_elements += elements_of(&entry);
    if (wave->stack_elements > wave->dispatch->stack_entries * ENTRY_ELEMENTS)
        r600_fault(wave, "the stack outgrows the %u entries that the kernel declares", wave->dispatch->stack_entries);
    ARRAY_PUSH(wave->dispatch->context->arena, wave->stack, entry);
}

static const R600StackEntry *top(const R600Wave *wave, bool is_loop) {
    if (!wave->stack.count || ARRAY_LAST(wave->stack).is_loop != is_loop)
        r600_fault(wave, "the top of the stack is not a %s", is_loop ? "loop" : "push");
    return &ARRAY_LAST(wave->stack);
}

static uint64_t still_in_iteration(const R600Wave *wave, uint64_t lanes) {
    return lanes & ~(wave->broken | wave->continued);
}

static void pop(R600Wave *wave, uint32_t count) {
    FOR_EACH_INDEX (index, count) {
        wave->active = still_in_iteration(wave, top(wave, false)->active);
        wave->stack.count--;
        wave->stack_elements--;
    }
}

static void jump_if_none_active(R600Wave *wave, const R600Instruction *instruction) {
    if (wave->active)
        return;
    pop(wave, instruction->flow.pop_count);
    wave->next = instruction->flow.address;
}

static void start_loop(R600Wave *wave, const R600Instruction *instruction) {
    if (!wave->active) {
        wave->next = instruction->flow.address;
        return;
    }
    push(wave, true);
    wave->broken = wave->continued = 0;
}

static void end_loop(R600Wave *wave, const R600Instruction *instruction) {
    const R600StackEntry *loop = top(wave, true);
    wave->continued = 0;
    wave->active = still_in_iteration(wave, loop->active);
    if (wave->active) {
        wave->next = instruction->flow.address;
        return;
    }
    wave->active = loop->active;
    wave->broken = loop->outer_broken;
    wave->continued = loop->outer_continued;
    wave->stack.count--;
    wave->stack_elements -= ENTRY_ELEMENTS;
}

/* Once no lane of the loop is left in this iteration, the wave goes straight to the loop's end. */
static void leave_iteration(R600Wave *wave, const R600Instruction *instruction, uint64_t *left) {
    uint32_t depth = wave->stack.count;
    while (depth && !wave->stack.items[depth - 1].is_loop)
        depth--;
    if (!depth)
        r600_fault(wave, "no loop is open");
    *left |= wave->active;
    wave->active = 0;
    if (still_in_iteration(wave, wave->stack.items[depth - 1].active))
        return;
    pop(wave, wave->stack.count - depth);
    wave->next = instruction->flow.address;
}

static void start_alu_clause(R600Wave *wave, const R600Instruction *instruction) {
    if (instruction->opcode == R600_CF_ALU_PUSH_BEFORE)
        push(wave, false);
    R600Clause *clause = &wave->clause;
    clause->start = instruction;
    clause->next = instruction->flow.address;
    clause->end = clause->next + instruction->flow.count + 1;
    if (clause->end > wave->dispatch->code_slots)
        r600_fault(wave, "the clause ends beyond the kernel's code");
    clause->predicate = clause->next_active = wave->active;
    clause->has_index = false;
    clause->previous_slots = 0;
}

static void end_alu_clause(R600Wave *wave) {
    R600Clause *clause = &wave->clause;
    if (clause->queue_count)
        r600_fault(wave, "the clause ends with results left in the LDS queue");
    wave->active = clause->next_active;
    R600Opcode opcode = clause->start->opcode;
    pop(wave, opcode == R600_CF_ALU_POP_AFTER ? 1 : opcode == R600_CF_ALU_POP2_AFTER ? 2 : 0);
    clause->start = NULL;
}

static void step(R600Wave *wave) {
    const R600Instruction *instruction = r600_load_instruction(wave, R600_IN_FLOW, wave->next++);
    switch (instruction->opcode) {
    case R600_CF_ALU:
    case R600_CF_ALU_PUSH_BEFORE:
    case R600_CF_ALU_POP_AFTER:
    case R600_CF_ALU_POP2_AFTER: start_alu_clause(wave, instruction); break;
    case R600_CF_TEX:
    case R600_CF_VTX: r600_run_fetch_clause(wave, instruction); break;
    case R600_CF_LOOP_START_DX10: start_loop(wave, instruction); break;
    case R600_CF_END_LOOP: end_loop(wave, instruction); break;
    case R600_CF_LOOP_BREAK: leave_iteration(wave, instruction, &wave->broken); break;
    case R600_CF_CONTINUE: leave_iteration(wave, instruction, &wave->continued); break;
    case R600_CF_JUMP: jump_if_none_active(wave, instruction); break;
    case R600_CF_PUSH: push(wave, false); break;
    case R600_CF_ELSE:
        wave->active = still_in_iteration(wave, top(wave, false)->active & ~wave->active);
        jump_if_none_active(wave, instruction);
        break;
    case R600_CF_POP: pop(wave, instruction->flow.pop_count); break;
    case R600_CF_WAIT_ACK: memcpy(wave->returned, wave->returning, sizeof wave->returned); break;
    case R600_CF_PAD: break;
    case R600_CF_END: wave->has_ended = true; break;
    case R600_CF_CALL_FS:
    case R600_CF_EXPORT:
    case R600_CF_EXPORT_DONE:
    case R600_RAT_STORE_TYPED: r600_fault(wave, "graphics instructions and images are not emulated");
    default: r600_run_global_write(wave, instruction); break;
    }
    wave->has_ended |= instruction->flow.ends_program;
    if (wave->has_ended && wave->stack.count)
        r600_fault(wave, "the program ends with entries on the stack");
}

void r600_run_wave(R600Wave *wave) {
    while (!wave->has_ended) {
        if (!wave->clause.start)
            step(wave);
        else if (r600_run_alu_clause(wave))
            end_alu_clause(wave);
        else
            return;
    }
}
