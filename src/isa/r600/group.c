#include "isa/r600/group.h"

R600Issue r600_issue(R600Family family, R600Opcode opcode) {
    enum { ANY, VECTOR, TRANS, THREE, FOUR };
    _Static_assert((int)FOUR == (int)R600_ISSUE_FOUR, "short names for the table");
    // clang-format off
    static const uint8_t issues[][R600_FAMILY_CAYMAN + 1] = {
        /*                      R600    R700    Evergreen Cayman */
        [R600_UNIT_ANY]      = {ANY,    ANY,    ANY,      VECTOR},
        [R600_UNIT_VECTOR]   = {VECTOR, VECTOR, VECTOR,   VECTOR},
        [R600_UNIT_TRANS]    = {TRANS,  TRANS,  TRANS,    THREE},
        [R600_UNIT_MULTIPLY] = {TRANS,  TRANS,  TRANS,    FOUR},
        [R600_UNIT_CONVERT]  = {TRANS,  TRANS,  TRANS,    VECTOR},
        [R600_UNIT_TO_INT]   = {TRANS,  TRANS,  ANY,      VECTOR},
        [R600_UNIT_SHIFT]    = {TRANS,  ANY,    ANY,      VECTOR},
        [R600_UNIT_REDUCE]   = {FOUR,   FOUR,   FOUR,     FOUR},
    };
    // clang-format on
    return issues[r600_rows[opcode].unit][family];
}

static bool take_port(uint32_t *port, uint32_t key) {
    if (!*port)
        *port = key;
    return *port == key;
}

/* R600 reads four single constants in a group; later chips read two pairs, XY or ZW. */
static bool take_constant_port(R600Ports *ports, R600Family family, const R600Read *read) {
    bool reads_pairs = family != R600_FAMILY_R600;
    uint32_t key = read->key * R600_CHANNELS + (reads_pairs ? read->channel / 2 : read->channel);
    FOR_EACH_INDEX (port, reads_pairs ? 2u : 4u) {
        if (take_port(&ports->constants[port], key))
            return true;
    }
    return false;
}

bool r600_take_ports(R600Ports *ports, R600Family family, const R600Read reads[R600_MOST_SOURCES], uint32_t slot,
                     uint32_t bank_swizzle) {
    static const uint8_t vector_cycles[R600_VECTOR_SWIZZLES][R600_MOST_SOURCES] = {{0, 1, 2}, {0, 2, 1}, {1, 2, 0},
                                                                                   {1, 0, 2}, {2, 0, 1}, {2, 1, 0}};
    static const uint8_t trans_cycles[R600_TRANS_SWIZZLES][R600_MOST_SOURCES] = {
        {2, 1, 0}, {1, 2, 2}, {2, 1, 2}, {2, 2, 1}};
    bool is_trans = slot == R600_SLOT_TRANS;
    if (bank_swizzle >= (is_trans ? R600_TRANS_SWIZZLES : R600_VECTOR_SWIZZLES))
        return false;
    const uint8_t *cycles = is_trans ? trans_cycles[bank_swizzle] : vector_cycles[bank_swizzle];

    /* The transcendental unit spends its first cycles on its constants, of which it can have two. */
    uint32_t first_cycle = 0;
    FOR_EACH_INDEX (index, R600_MOST_SOURCES) {
        const R600Read *read = &reads[index];
        first_cycle += is_trans && (read->kind == R600_READ_CONSTANT || read->kind == R600_READ_INLINE);
        if (read->kind == R600_READ_CONSTANT && !take_constant_port(ports, family, read))
            return false;
    }
    FOR_EACH_INDEX (index, R600_MOST_SOURCES) {
        const R600Read *read = &reads[index];
        if ((read->kind == R600_READ_GPR || read->kind == R600_READ_PREVIOUS) && cycles[index] < first_cycle)
            return false;
        bool shares_first = !is_trans && index == 1 && reads[0].kind == R600_READ_GPR && read->key == reads[0].key &&
                            read->channel == reads[0].channel;
        if (read->kind == R600_READ_GPR && !shares_first &&
            !take_port(&ports->gprs[cycles[index]][read->channel], read->key))
            return false;
    }
    return first_cycle < R600_READ_CYCLES;
}

const char *r600_decode_group(R600Family family, const uint8_t *bytes, uint32_t room, R600Group *group) {
    uint32_t literal_count = 0;
    group->count = 0;
    for (bool is_last = false; !is_last;) {
        if (group->count == room)
            return "the clause ends within a group";
        if (group->count == R600_SLOTS)
            return "the group has more than five instructions";
        R600Instruction *instruction = &group->instructions[group->count];
        if (!r600_decode(family, R600_IN_ALU, bytes + group->count++ * R600_SLOT_BYTES, instruction))
            return "invalid instruction encoding";
        FOR_EACH_INDEX (index, r600_rows[instruction->opcode].operands) {
            if (instruction->alu.sources[index].select == R600_SELECT_LITERAL)
                literal_count = MAX(literal_count, instruction->alu.sources[index].channel + 1);
        }
        is_last = instruction->alu.last;
    }
    uint32_t literal_slots = (literal_count + 1) / 2;
    group->size = group->count + literal_slots;
    if (group->size > room)
        return "the clause ends before the group's literals";
    memcpy(group->literals, bytes + group->count * R600_SLOT_BYTES, literal_slots * R600_SLOT_BYTES);
    return NULL;
}

/* Instructions come in the order of their slots, so one whose channel is past goes to the transcendental unit. */
static const char *assign_slots(R600Family family, R600Group *group) {
    uint32_t next_slot = 0;
    FOR_EACH_INDEX (index, group->count) {
        const R600Instruction *instruction = &group->instructions[index];
        R600Issue issue = r600_issue(family, instruction->opcode);
        uint32_t slot = instruction->alu.channel;
        if (next_slot == R600_SLOTS)
            return "an instruction follows the one in the transcendental slot";
        if (issue == R600_ISSUE_TRANS || (issue == R600_ISSUE_ANY && slot < next_slot))
            slot = R600_SLOT_TRANS;
        if (slot < next_slot)
            return "an instruction's slot is taken";
        group->slots[index] = (uint8_t)slot;
        next_slot = slot + 1;
    }
    return NULL;
}

static bool fills_first_slots(const R600Group *group, R600Opcode opcode, uint32_t count) {
    FOR_EACH_INDEX (slot, count) {
        if (slot >= group->count || group->slots[slot] != slot || group->instructions[slot].opcode != opcode)
            return false;
    }
    return true;
}

static R600Read read_of(const R600Source *source) {
    R600Read read = {R600_READ_FREE, (uint8_t)source->channel, 1 + source->select * 2 + source->relative};
    if (source->select < R600_GPRS)
        read.kind = R600_READ_GPR;
    else if (source->select < R600_SELECT_LOCKS_END)
        read.kind = R600_READ_CONSTANT;
    else if (source->select > R600_SELECT_LITERAL)
        read.kind = R600_READ_PREVIOUS;
    else if (source->select >= R600_SELECT_ZERO)
        read.kind = R600_READ_INLINE;
    return read;
}

static const char *check_instruction(R600Family family, const R600Group *group, uint32_t index, R600Ports *ports) {
    const R600Instruction *instruction = &group->instructions[index];
    R600Issue issue = r600_issue(family, instruction->opcode);
    if (issue >= R600_ISSUE_THREE && !fills_first_slots(group, instruction->opcode, issue == R600_ISSUE_FOUR ? 4 : 3))
        return "an instruction is not repeated in all the slots that it needs";
    R600Read reads[R600_MOST_SOURCES] = {{0}};
    FOR_EACH_INDEX (source, r600_rows[instruction->opcode].operands)
        reads[source] = read_of(&instruction->alu.sources[source]);
    if (!r600_take_ports(ports, family, reads, group->slots[index], instruction->alu.bank_swizzle))
        return "the group's operands need more read ports than there are";
    FOR_EACH_INDEX (earlier, index) {
        const R600Instruction *other = &group->instructions[earlier];
        if (r600_sets_predicate(other->opcode) && r600_sets_predicate(instruction->opcode))
            return "two instructions set the predicate";
        if (other->alu.write && instruction->alu.write && other->gpr == instruction->gpr &&
            other->alu.channel == instruction->alu.channel && other->alu.relative == instruction->alu.relative &&
            (other->alu.predicate ^ instruction->alu.predicate) != 1)
            return "two instructions write one register";
    }
    return NULL;
}

const char *r600_check_group(R600Family family, R600Group *group) {
    R600Ports ports = {.constants = {0}};
    const char *fault = assign_slots(family, group);
    for (uint32_t index = 0; index < group->count && !fault; index++)
        fault = check_instruction(family, group, index, &ports);
    return fault;
}
