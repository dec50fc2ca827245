#include "r600/pack.h"

enum {
    SWIZZLE_TRIALS = 120,
    LOCK_LINES = R600_LOCK_CONSTANTS / R600_LINE_CONSTANTS,
    ALL_CHANNELS = (1 << R600_CHANNELS) - 1,
    FIRST_THREE = ALL_CHANNELS >> 1,
    CONSTANT_BANK_SHIFT = 16,
};

/* What a node would take. */
typedef struct {
    uint32_t slots; /* bits */
    uint32_t slot, channel;
    uint8_t forwarded[R600_MOST_SOURCES];
    Group group;
    R600Lock locks[R600_LOCKS];
} Placement;

void r600_begin_group(Packer *packer, Clause *clause) {
    packer->clause = clause;
    packer->previous = clause->groups.count ? &ARRAY_LAST(clause->groups) : NULL;
    packer->group = (Group){.literal_count = 0};
    packer->count = 0;
    packer->ports = (R600Ports){.constants = {0}};
}

static uint32_t free_slots(const Packer *packer) {
    uint32_t slots = 0;
    FOR_EACH_INDEX (slot, packer->machine->family == R600_FAMILY_CAYMAN ? R600_CHANNELS : R600_SLOTS)
        slots |= (uint32_t)!packer->group.slots[slot] << slot;
    return slots;
}

bool r600_group_is_full(const Packer *packer) {
    return !free_slots(packer);
}

static uint32_t allowed_channels(const Packer *packer, const Node *node) {
    const Temp *temp = operand_temp(packer->machine, node->results[0]);
    if (temp && temp->channel != NO_CHANNEL)
        return 1u << temp->channel;
    if (operand_is_frame(node->results[0]))
        return 1u << node->results[0].value % R600_CHANNELS;
    return r600_is_lds(node->opcode) || node->opcode == R600_MOVA_INT ? 1u << R600_X : ALL_CHANNELS;
}

/* Results go to later channels where the pressure is equal, since stores and LDS instructions need X. */
static uint32_t best_channel(const Packer *packer, const Node *node, uint32_t channels) {
    uint32_t best = trailing_zeros(channels);
    for (uint32_t channel = best + 1; channel < R600_CHANNELS && node->result_count; channel++) {
        if (channels >> channel & 1 && packer->pressure[channel] <= packer->pressure[best])
            best = channel;
    }
    return best;
}

/* An instruction that can go anywhere reaches the transcendental unit only by finding its channel's slot taken. */
static bool choose_slots(const Packer *packer, const Node *node, Placement *placement) {
    R600Issue issue = r600_issue(packer->machine->family, node->opcode);
    uint32_t available = free_slots(packer);
    uint32_t channels = allowed_channels(packer, node);
    if (issue == R600_ISSUE_TRANS || (issue == R600_ISSUE_ANY && !(channels & available))) {
        placement->channel = best_channel(packer, node, channels);
        placement->slot = R600_SLOT_TRANS;
    } else {
        if (issue == R600_ISSUE_THREE && channels & FIRST_THREE)
            channels &= FIRST_THREE;
        if (!(channels & available))
            return false;
        placement->slot = placement->channel = best_channel(packer, node, channels & available);
    }
    placement->slots = 1u << placement->slot;
    if (issue >= R600_ISSUE_THREE)
        placement->slots |= issue == R600_ISSUE_THREE ? FIRST_THREE : ALL_CHANNELS;
    return !(placement->slots & ~available);
}

static bool add_literal(Group *group, Operand operand) {
    Operand literal = {.kind = operand.kind, .value = operand.value};
    FOR_EACH_INDEX (index, group->literal_count) {
        if (operand_equal(group->literals[index], literal))
            return true;
    }
    if (group->literal_count == R600_GROUP_LITERALS)
        return false;
    group->literals[group->literal_count++] = literal;
    return true;
}

static bool add_lock(R600Lock locks[R600_LOCKS], Operand constant) {
    if (r600_find_lock(locks, constant) < R600_LOCKS)
        return true;
    uint32_t line = constant.value / R600_CHANNELS / R600_LINE_CONSTANTS;
    FOR_EACH_INDEX (index, R600_LOCKS) {
        if (!locks[index].lines) {
            locks[index] = (R600Lock){LOCK_LINES, constant.bank, line - line % LOCK_LINES};
            return true;
        }
    }
    return false;
}

/* One more than the slot of the previous group that wrote the temp, or 0. */
static uint8_t find_forwarded(const Packer *packer, Operand operand) {
    for (uint32_t slot = 0; packer->previous && slot < R600_SLOTS; slot++) {
        const Node *node = packer->previous->slots[slot];
        if (node && node->results[0].kind == OPERAND_TEMP && node->results[0].value == operand.value &&
            (slot == node->channel || slot == R600_SLOT_TRANS))
            return (uint8_t)(slot + 1);
    }
    return 0;
}

/* A register that was written through AR is not yet readable in the next group. */
static bool follows_indexed_write(const Packer *packer) {
    for (uint32_t slot = 0; packer->previous && slot < R600_SLOTS; slot++) {
        const Node *node = packer->previous->slots[slot];
        if (node && node->results[0].kind == OPERAND_INDEXED_FRAME)
            return true;
    }
    return false;
}

/* Temps that are read together are in different registers, so their numbers serve as the registers' keys. */
static bool describe_read(const Packer *packer, Operand operand, Placement *placement, uint32_t index, R600Read *read) {
    *read = (R600Read){R600_READ_INLINE, (uint8_t)(operand.value % R600_CHANNELS), 0};
    switch (operand.kind) {
    case OPERAND_TEMP:
        placement->forwarded[index] = find_forwarded(packer, operand);
        *read = (R600Read){placement->forwarded[index] ? R600_READ_PREVIOUS : R600_READ_GPR,
                           operand_temp(packer->machine, operand)->channel, operand.value};
        return true;
    case OPERAND_FRAME:
    case OPERAND_INDEXED_FRAME:
        read->kind = R600_READ_GPR;
        read->key = ~(operand.value * 2 + (operand.kind == OPERAND_FRAME));
        return !follows_indexed_write(packer);
    case OPERAND_CONSTANT:
        read->kind = R600_READ_CONSTANT;
        read->key = ((uint32_t)operand.bank << CONSTANT_BANK_SHIFT) + operand.value / R600_CHANNELS + 1;
        return add_lock(placement->locks, operand);
    default: return r600_inline_select(operand) || add_literal(&placement->group, operand);
    }
}

static uint32_t swizzle_count(const Packer *packer, uint32_t member) {
    if (packer->members[member].slot == R600_SLOT_TRANS)
        return R600_TRANS_SWIZZLES;
    bool reads_register = false;
    FOR_EACH_INDEX (index, R600_MOST_SOURCES)
        reads_register |= packer->members[member].reads[index].kind == R600_READ_GPR;
    return reads_register && !r600_is_lds(packer->members[member].node->opcode) ? R600_VECTOR_SWIZZLES : 1;
}

/* Finds swizzles for the members from `member` on, the newest included. Recurses once for each. */
static bool find_swizzles(Packer *packer, uint32_t member, const R600Ports *ports, uint32_t *trials) {
    if (member > packer->count) {
        packer->ports = *ports;
        return true;
    }
    for (uint32_t swizzle = 0, count = swizzle_count(packer, member); swizzle < count && *trials; swizzle++) {
        --*trials;
        R600Ports taken = *ports;
        if (r600_take_ports(&taken, packer->machine->family, packer->members[member].reads,
                            packer->members[member].slot, swizzle) &&
            find_swizzles(packer, member + 1, &taken, trials)) {
            packer->members[member].node->bank_swizzle = (uint8_t)swizzle;
            return true;
        }
    }
    return false;
}

static void commit(Packer *packer, Node *node, const Placement *placement) {
    packer->group = placement->group;
    FOR_EACH_INDEX (slot, R600_SLOTS) {
        if (placement->slots >> slot & 1)
            packer->group.slots[slot] = node;
    }
    memcpy(packer->clause->locks, placement->locks, sizeof placement->locks);
    memcpy(node->forwarded, placement->forwarded, sizeof node->forwarded);
    node->channel = (uint8_t)placement->channel;
    Temp *result = operand_temp(packer->machine, node->results[0]);
    if (result)
        result->channel = node->channel;
    packer->count++;
}

bool r600_pack(Packer *packer, Node *node) {
    Placement placement;
    if (!choose_slots(packer, node, &placement))
        return false;
    placement.group = packer->group;
    memcpy(placement.locks, packer->clause->locks, sizeof placement.locks);
    memset(placement.forwarded, 0, sizeof placement.forwarded);
    R600Read *reads = memset(packer->members[packer->count].reads, 0, sizeof packer->members->reads);
    FOR_EACH_INDEX (index, node->operand_count) {
        if (!describe_read(packer, node->operands[index], &placement, index, &reads[index]))
            return false;
    }
    packer->members[packer->count].node = node;
    packer->members[packer->count].slot = placement.slot;
    uint32_t trials = SWIZZLE_TRIALS;
    const R600Ports none = {.constants = {0}};
    if (!find_swizzles(packer, packer->count, &packer->ports, &trials) && !find_swizzles(packer, 0, &none, &trials))
        return false;
    commit(packer, node, &placement);
    return true;
}

void r600_end_group(Packer *packer) {
    FOR_EACH_INDEX (slot, R600_SLOTS)
        packer->clause->size += packer->group.slots[slot] != NULL;
    packer->clause->size += (packer->group.literal_count + 1u) / 2;
    ARRAY_PUSH(packer->machine->arena, packer->clause->groups, packer->group);
}
