#include "gcn/dead_code.h"

typedef struct {
    MachineFunction *function;
    uint64_t *is_needed;             /* by position, with one for each phi too */
    MachineInstruction **scc_writer; /* by position: the one whose scc the instruction reads */
    MachineCode work;
} Marker;

static void mark(Marker *marker, MachineInstruction *instruction) {
    if (!instruction || bits_test(marker->is_needed, instruction->position))
        return;
    bits_set(marker->is_needed, instruction->position);
    marker->work.items[marker->work.count++] = instruction;
}

static uint32_t count_instructions(const MachineFunction *function) {
    uint32_t count = 0;
    FOR_EACH_INDEX (index, function->blocks.count)
        count += function->blocks.items[index]->phis.count + function->blocks.items[index]->code.count;
    return count;
}

static void mark_side_effects(Marker *marker) {
    uint32_t position = 0;
    FOR_EACH_INDEX (block_index, marker->function->blocks.count) {
        MachineBlock *block = marker->function->blocks.items[block_index];
        MachineInstruction *scc_writer = NULL;
        FOR_EACH_INDEX (index, block->phis.count)
            block->phis.items[index]->position = position++;
        FOR_EACH_INDEX (index, block->code.count) {
            MachineInstruction *instruction = block->code.items[index];
            uint32_t flags = machine_opcode_flags(instruction);
            instruction->position = position++;
            if (flags & OPCODE_READS_SCC)
                marker->scc_writer[instruction->position] = scc_writer;
            if (flags & OPCODE_WRITES_SCC)
                scc_writer = instruction;
            if (!machine_is_pure(instruction))
                mark(marker, instruction);
        }
    }
}

static void sweep(const Marker *marker, MachineCode *code) {
    uint32_t kept = 0;
    FOR_EACH_INDEX (index, code->count)
        if (bits_test(marker->is_needed, code->items[index]->position))
            code->items[kept++] = code->items[index];
    code->count = kept;
}

void gcn_remove_dead_code(MachineFunction *function) {
    Arena *scratch = function->context->scratch;
    uint32_t count = count_instructions(function);
    Marker marker = {
        .function = function,
        .is_needed = bits_create(scratch, count),
        .scc_writer = NEW_ARRAY(scratch, MachineInstruction *, count),
        .work = {NEW_UNSET(scratch, MachineInstruction *, count), 0, count},
    };
    mark_side_effects(&marker);
    while (marker.work.count) {
        const MachineInstruction *instruction = ARRAY_POP(marker.work);
        mark(&marker, marker.scc_writer[instruction->position]);
        FOR_EACH_SOURCE_TEMP (temp, instruction)
            mark(&marker, function->temps.items[temp].definition);
    }
    FOR_EACH_INDEX (index, function->blocks.count) {
        sweep(&marker, &function->blocks.items[index]->phis);
        sweep(&marker, &function->blocks.items[index]->code);
    }
}
