#include "r600/instructions.h"

static R600Source register_of(const Machine *machine, Operand operand) {
    const Temp *temp = operand_temp(machine, operand);
    if (temp)
        return (R600Source){.select = temp->gpr, .channel = temp->channel};
    return (R600Source){.select = operand.value / R600_CHANNELS,
                        .channel = operand.value % R600_CHANNELS,
                        .relative = operand.kind == OPERAND_INDEXED_FRAME};
}

static R600Source source_of(const Machine *machine, const Clause *clause, const Group *group, Operand operand) {
    if (operand.kind == OPERAND_TEMP || operand_is_frame(operand))
        return register_of(machine, operand);
    if (operand.kind == OPERAND_CONSTANT) {
        uint32_t lock = r600_find_lock(clause->locks, operand);
        uint32_t index = operand.value / R600_CHANNELS - clause->locks[lock].first_line * R600_LINE_CONSTANTS;
        return (R600Source){.select = R600_SELECT_LOCKS + lock * R600_LOCK_CONSTANTS + index,
                            .channel = operand.value % R600_CHANNELS};
    }
    if (r600_inline_select(operand))
        return (R600Source){.select = r600_inline_select(operand)};
    uint32_t index = 0;
    while (group->literals[index].kind != operand.kind || group->literals[index].value != operand.value)
        index++;
    return (R600Source){.select = R600_SELECT_LITERAL, .channel = index};
}

static R600Source forwarded_source(uint32_t slot) {
    if (slot == R600_SLOT_TRANS)
        return (R600Source){.select = R600_SELECT_PREVIOUS_SCALAR};
    return (R600Source){.select = R600_SELECT_PREVIOUS_VECTOR, .channel = slot};
}

R600Instruction r600_alu_instruction(const Machine *machine, const Clause *clause, const Group *group, uint32_t slot) {
    const Node *node = group->slots[slot];
    R600Instruction instruction = {.opcode = node->opcode};
    instruction.alu.channel = slot == R600_SLOT_TRANS ? node->channel : slot;
    instruction.alu.bank_swizzle = node->bank_swizzle;
    instruction.alu.update_exec = r600_sets_predicate(node->opcode);
    const Temp *result = operand_temp(machine, node->results[0]);
    if (result ? result->has_register : operand_is_frame(node->results[0])) {
        R600Source destination = register_of(machine, node->results[0]);
        instruction.gpr = destination.select;
        instruction.alu.relative = destination.relative;
        instruction.alu.write = instruction.alu.channel == node->channel;
    }
    FOR_EACH_INDEX (index, node->operand_count) {
        Operand operand = node->operands[index];
        R600Source *source = &instruction.alu.sources[index];
        *source = node->forwarded[index] ? forwarded_source(node->forwarded[index] - 1u)
                                         : source_of(machine, clause, group, operand);
        source->negate = operand.negate;
        source->absolute = operand.absolute;
    }
    return instruction;
}

R600Instruction r600_fetch_instruction(const Machine *machine, const Node *node) {
    R600Instruction instruction = *node->details;
    instruction.opcode = node->opcode;
    FOR_EACH_INDEX (index, node->operand_count) {
        R600Source address = register_of(machine, node->operands[index]);
        instruction.fetch.address_gpr = address.select;
        instruction.fetch.address[index] = address.channel;
    }
    FOR_EACH_INDEX (channel, R600_CHANNELS)
        instruction.fetch.result[channel] = R600_SWIZZLE_MASKED;
    FOR_EACH_INDEX (element, node->result_count) {
        const Temp *result = operand_temp(machine, node->results[element]);
        if (result) {
            instruction.gpr = result->gpr;
            instruction.fetch.result[result->channel] = element;
        }
    }
    return instruction;
}

R600Instruction r600_write_instruction(const Machine *machine, const Node *node) {
    R600Instruction instruction = *node->details;
    instruction.opcode = node->opcode;
    instruction.gpr = register_of(machine, node->operands[R600_X]).select;
    instruction.flow.index_gpr = register_of(machine, node->operands[INDEX_OPERAND]).select;
    instruction.flow.acknowledge = node->is_acknowledged;
    return instruction;
}
