#include "gcn/flow/whole_wave.h"

#include "gcn/dead_code.h"
#include "gcn/registers/liveness.h"
#include "gcn/registers/rules.h"

typedef struct {
    const MachineBlock *block;
    MachineInstruction *scc_writer;
    bool is_reached;
} Place;

typedef struct {
    MachineFunction *function;
    Place *places;       /* by position */
    uint32_t *ends;      /* by temporary: how long the whole wave needs it */
    uint16_t *registers; /* by temporary, or 0 */
    uint32_t first_register;
    uint32_t busy_until[REGISTER_COUNT];
    MachineCode work, code;
} Widener;

static _Noreturn void refuse(const Widener *widener, const MachineInstruction *at, const char *what) {
    context_fail(widener->function->context, machine_location(widener->function, at),
                 "%s is not supported in whole-wave mode", what);
}

static void reach(Widener *widener, MachineInstruction *instruction, const MachineInstruction *user) {
    if (instruction->opcode == PSEUDO_MASK_PHI ||
        (instruction->opcode == PSEUDO_PHI && temp_bank(widener->function, phi_result(instruction)) != BANK_SCALAR))
        refuse(widener, user, "a value that comes through a phi, and not then through llvm.amdgcn.set.inactive,");
    bool ends_region =
        instruction->opcode == PSEUDO_PHI || instruction->opcode == PSEUDO_WHOLE_WAVE || !machine_is_pure(instruction);
    if (ends_region || widener->places[instruction->position].is_reached)
        return;
    widener->places[instruction->position].is_reached = true;
    ARRAY_PUSH(widener->function->context->scratch, widener->work, instruction);
}

static void follow_sources(Widener *widener, const MachineInstruction *instruction) {
    const Place *place = &widener->places[instruction->position];
    uint32_t skipped = instruction->opcode == PSEUDO_SET_INACTIVE;
    if (machine_opcode_flags(instruction) & OPCODE_READS_SCC)
        reach(widener, place->scc_writer, instruction);
    FOR_EACH_TEMP (temp, machine_source(instruction, skipped), instruction->source_count - skipped) {
        MachineInstruction *definition = widener->function->temps.items[temp].definition;
        widener->ends[temp] =
            MAX(widener->ends[temp], lifetime_end(place->block, definition->position, instruction->position));
        reach(widener, definition, instruction);
    }
}

static void find_regions(Widener *widener) {
    MachineBlocks blocks = widener->function->blocks;
    FOR_EACH_INDEX (block_index, blocks.count) {
        MachineInstruction *scc_writer = NULL;
        FOR_EACH_INDEX (index, blocks.items[block_index]->code.count) {
            MachineInstruction *instruction = blocks.items[block_index]->code.items[index];
            widener->places[instruction->position].block = blocks.items[block_index];
            widener->places[instruction->position].scc_writer = scc_writer;
            if (machine_opcode_flags(instruction) & OPCODE_WRITES_SCC)
                scc_writer = instruction;
            if (instruction->opcode == PSEUDO_WHOLE_WAVE)
                ARRAY_PUSH(widener->function->context->scratch, widener->work, instruction);
            FOR_EACH_INDEX (place, (uint32_t)instruction->result_count + instruction->source_count) {
                const MachineOperand *operand = &instruction->operands[place];
                if ((operand->constraints & CONSTRAINT_FIXED) && register_bank(operand->reg) == BANK_VECTOR)
                    widener->first_register = MAX(widener->first_register, (uint32_t)operand->reg + operand->width);
            }
        }
    }
    while (widener->work.count)
        follow_sources(widener, ARRAY_POP(widener->work));
}

/* Registers for use from this instruction to `end`. A function that calls keeps them where the callee must. */
static MachineOperand take_registers(Widener *widener, const MachineInstruction *at, uint32_t width, uint32_t end) {
    MachineFunction *function = widener->function;
    uint32_t first = widener->first_register;
    for (uint32_t reg = first; reg < first + width; reg++) {
        if (reg == REGISTER_A0)
            refuse(widener, at, "code that needs all the vector registers");
        if (first % tuple_alignment(function->target, BANK_VECTOR, width) || widener->busy_until[reg] >= at->position ||
            (function->frame.has_calls && !is_callee_saved(function->target, reg)))
            first = reg + 1;
    }
    for (uint32_t reg = first; reg < first + width; reg++) {
        if (!widener->busy_until[reg])
            ARRAY_PUSH(function->arena, function->whole_wave_vgprs, reg);
        widener->busy_until[reg] = MAX(end, at->position);
    }
    return machine_register(first, width);
}

static void add_copy(Widener *widener, MachineOperand result, MachineOperand source, uint32_t flags) {
    MachineInstruction *copy = machine_copy(widener->function, NO_TEMP, source);
    *machine_result(copy, 0) = result;
    copy->flags = (uint8_t)flags;
    machine_append(widener->function, &widener->code, copy);
}

static MachineOperand whole_word(const Widener *widener, Temp temp) {
    return widener->registers[temp] ? machine_register(widener->registers[temp], 1) : machine_temp(temp);
}

static void replace_operand(MachineOperand *operand, MachineOperand registers) {
    registers.modifiers = operand->modifiers;
    registers.part = operand->part;
    *operand = registers;
}

static void widen_source(Widener *widener, const MachineInstruction *instruction, MachineOperand *source) {
    const MachineOperand *tied =
        source->constraints & CONSTRAINT_TIED ? machine_result(instruction, source->tied_result) : NULL;
    bool is_whole = tied && tied->kind == MACHINE_REGISTER;
    FOR_EACH_TEMP (temp, source, 1)
        is_whole |= widener->registers[temp] != 0;
    if (!is_whole)
        return;
    if (source->width == 1 && !tied) {
        replace_operand(source, whole_word(widener, source->few[0]));
        return;
    }
    MachineOperand gathered = tied ? *tied : take_registers(widener, instruction, source->width, 0);
    FOR_EACH_INDEX (word, source->width)
        add_copy(widener, machine_register(gathered.reg + word, 1), whole_word(widener, operand_temps(source)[word]),
                 MACHINE_WHOLE_WAVE);
    replace_operand(source, gathered);
}

static void widen(Widener *widener, MachineInstruction *instruction) {
    MachineOperand *result = instruction->operands;
    MachineOperand temps = *result;
    bool is_vector = instruction->result_count && result->kind == MACHINE_TEMPS &&
                     operand_bank(widener->function, result) != BANK_SCALAR;
    if (is_vector) {
        uint32_t end = 0;
        FOR_EACH_TEMP (temp, result, 1)
            end = MAX(end, widener->ends[temp]);
        if (operand_bank(widener->function, result) == BANK_ACCUMULATOR)
            refuse(widener, instruction, "an accumulation register");
        replace_operand(result, take_registers(widener, instruction, result->width, end));
    }
    bool sets_inactive = instruction->opcode == PSEUDO_SET_INACTIVE;
    for (uint32_t index = sets_inactive; index < instruction->source_count; index++)
        widen_source(widener, instruction, machine_source(instruction, index));
    if (sets_inactive) {
        add_copy(widener, *result, *machine_source(instruction, 1), MACHINE_WHOLE_WAVE);
        add_copy(widener, *result, *machine_source(instruction, 0), 0);
    } else {
        instruction->flags |= MACHINE_WHOLE_WAVE;
        ARRAY_PUSH(widener->function->arena, widener->code, instruction);
    }
    /* Ordinary code gets the active lanes in an ordinary register. */
    for (uint32_t word = 0; is_vector && word < temps.width; word++) {
        Temp temp = operand_temps(&temps)[word];
        widener->registers[temp] = (uint16_t)(result->reg + word);
        add_copy(widener, machine_temp(temp), whole_word(widener, temp), 0);
    }
}

void gcn_lower_whole_wave(MachineFunction *function) {
    if (!function->uses_whole_wave)
        return;
    Arena *scratch = function->context->scratch;
    machine_number(function);
    Widener widener = {
        .function = function,
        .places = NEW_ARRAY(scratch, Place, ARRAY_LAST(function->blocks)->last_position + 1),
        .ends = NEW_ARRAY(scratch, uint32_t, function->temps.count),
        .registers = NEW_ARRAY(scratch, uint16_t, function->temps.count),
        .first_register = REGISTER_V0,
    };
    find_regions(&widener);
    FOR_EACH_INDEX (block_index, function->blocks.count) {
        MachineBlock *block = function->blocks.items[block_index];
        widener.code = (MachineCode){0};
        FOR_EACH_INDEX (index, block->code.count) {
            MachineInstruction *instruction = block->code.items[index];
            if (widener.places[instruction->position].is_reached)
                widen(&widener, instruction);
            else if (instruction->opcode == PSEUDO_WHOLE_WAVE || instruction->opcode == PSEUDO_SET_INACTIVE)
                add_copy(&widener, instruction->operands[0], *machine_source(instruction, 0), 0);
            else
                ARRAY_PUSH(function->arena, widener.code, instruction);
        }
        block->code = widener.code;
    }
    gcn_remove_dead_code(function);
}
