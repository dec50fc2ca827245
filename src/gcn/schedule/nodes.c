#include "gcn/schedule/nodes.h"

#include "gcn/registers/rules.h"

Schedule schedule_create(MachineFunction *function) {
    Arena *scratch = function->context->scratch;
    return (Schedule){
        .function = function, .scratch = scratch, .unplaced_uses = NEW_ARRAY(scratch, uint32_t, function->temps.count)};
}

static Latency latency_of(const MachineFunction *function, const MachineInstruction *instruction) {
    if (instruction->opcode == PSEUDO_RELOAD)
        return operand_bank(function, instruction->operands) == BANK_SCALAR ? LATENCY_NONE : LATENCY_MEMORY;
    if (instruction->opcode >= OPCODE_COUNT || !instruction->result_count)
        return LATENCY_NONE;
    switch (isa_opcodes[instruction->opcode].unit) {
    case UNIT_SMEM: return LATENCY_SCALAR;
    case UNIT_LDS: return LATENCY_LDS;
    case UNIT_VMEM:
    case UNIT_FLAT: return LATENCY_MEMORY;
    default: return LATENCY_NONE;
    }
}

static void add_to_node(const MachineFunction *function, Node *node, const MachineInstruction *instruction) {
    uint32_t flags = machine_opcode_flags(instruction);
    bool is_pure = machine_is_pure(instruction) || is_order_hint(instruction);
    bool is_load = (flags & OPCODE_LOADS) || instruction->opcode == PSEUDO_RELOAD;
    NodeKind kind = !is_pure ? NODE_FIXED : is_load ? NODE_LOAD : NODE_FREE;
    if ((instruction->flags & (MACHINE_PINNED | MACHINE_WHOLE_WAVE)) || (flags & OPCODE_WRITES_EXEC) ||
        (!is_pure && instruction->opcode >= OPCODE_COUNT && instruction->opcode != PSEUDO_SPILL))
        kind = NODE_WALL;
    node->reads_m0 |= (flags & OPCODE_READS_M0) || (instruction->flags & MACHINE_READS_M0);
    FOR_EACH_INDEX (index, (uint32_t)instruction->result_count + instruction->source_count) {
        const MachineOperand *operand = &instruction->operands[index];
        bool is_result = index < instruction->result_count;
        if (operand->kind != MACHINE_REGISTER || operand->reg == REGISTER_NULL)
            continue;
        if (operand->reg == REGISTER_M0)
            *(is_result ? &node->writes_m0 : &node->reads_m0) = true;
        else if (is_result || operand->reg >= REGISTER_V0)
            kind = NODE_WALL;
    }
    node->kind = (uint8_t)MAX(node->kind, kind);
    Latency latency = latency_of(function, instruction);
    node->latency = (uint8_t)MAX(node->latency, latency);
    node->count++;
}

void schedule_begin(Schedule *schedule, MachineBlock *block) {
    MachineCode code = block->code;
    schedule->block = block;
    schedule->nodes = NEW_UNSET(schedule->scratch, Node, code.count);
    schedule->node_of = NEW_UNSET(schedule->scratch, uint32_t, code.count);
    schedule->placed = (MachineCode){NEW_UNSET(schedule->scratch, MachineInstruction *, code.count), 0, code.count};
    schedule->node_count = 0;

    /* For now, node_of says whether scc is live into each instruction. */
    bool scc_is_live = false;
    for (uint32_t index = code.count; index-- > 0;) {
        uint32_t flags = machine_opcode_flags(code.items[index]);
        scc_is_live = (flags & OPCODE_READS_SCC) || (scc_is_live && !(flags & OPCODE_WRITES_SCC));
        schedule->node_of[index] = scc_is_live;
    }
    FOR_EACH_INDEX (index, code.count) {
        if (!index || !schedule->node_of[index])
            schedule->nodes[schedule->node_count++] = (Node){.first = index};
        schedule->node_of[index] = schedule->node_count - 1;
        add_to_node(schedule->function, &schedule->nodes[schedule->node_count - 1], code.items[index]);
        FOR_EACH_SOURCE_TEMP (temp, code.items[index])
            schedule->unplaced_uses[temp]++;
    }
}

void schedule_place(Schedule *schedule, uint32_t node) {
    schedule->nodes[node].is_placed = true;
    FOR_EACH_MEMBER (instruction, schedule, &schedule->nodes[node]) {
        schedule->placed.items[schedule->placed.count++] = instruction;
        FOR_EACH_SOURCE_TEMP (temp, instruction)
            schedule->unplaced_uses[temp]--;
    }
}

void schedule_commit(MachineBlock *block, MachineInstruction *const *order) {
    FOR_EACH_INDEX (index, block->code.count) {
        block->code.items[index] = order[index];
        order[index]->position = block->first_position + 1 + index;
    }
}

static bool load_conflicts(const MachineFunction *function, const MachineInstruction *load,
                           const MachineInstruction *other) {
    if (load->opcode == PSEUDO_RELOAD || other->opcode == PSEUDO_SPILL)
        return load->opcode == PSEUDO_RELOAD && other->opcode == PSEUDO_SPILL &&
               load->fields.immediate == other->fields.immediate;
    uint32_t other_flags = machine_opcode_flags(other);
    if (!(machine_opcode_flags(load) & OPCODE_LOADS) || (load->access && load->access->is_invariant))
        return false;
    if (other->flags & MACHINE_SIDE_EFFECTS)
        return true;
    if (load->access && other->access)
        return alias_conflict(function->source, load->access, other->access);
    return other_flags & (OPCODE_LOADS | OPCODE_STORES | OPCODE_SIDE_EFFECTS);
}

bool nodes_conflict(const Schedule *schedule, const Node *moving, const Node *fixed) {
    if (fixed->kind == NODE_WALL || (moving->reads_m0 && fixed->writes_m0))
        return true;
    if (moving->kind != NODE_LOAD)
        return false;
    FOR_EACH_MEMBER (load, schedule, moving)
        FOR_EACH_MEMBER (other, schedule, fixed)
            if (load_conflicts(schedule->function, load, other))
                return true;
    return false;
}
