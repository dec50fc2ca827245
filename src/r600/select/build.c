#include "r600/select/build.h"

enum {
    MOST_CONSTANT_SOURCES = 2,
    SHARING_DISTANCE = 256, /* in temps: nothing is ever spilled, so an older result is computed again, not kept */
};

Node *r600_make_node(NodeBuilder *builder, R600Opcode opcode) {
    Machine *machine = builder->machine;
    if (!builder_has(builder, opcode))
        context_fail(machine->context, builder->location, "this needs the instruction %s, which %s lacks",
                     r600_rows[opcode].mnemonic, machine->target->name);
    return r600_new_node(machine, opcode, builder->location);
}

void r600_append(NodeBuilder *builder, Node *node) {
    ARRAY_PUSH(builder->machine->arena, ARRAY_LAST(builder->machine->steps).nodes, node);
}

Operand r600_add_result(NodeBuilder *builder, Node *node) {
    Operand result = r600_new_temp(builder->machine);
    r600_define(builder->machine, node, result, builder->machine->steps.count - 1);
    return result;
}

void r600_end_step(NodeBuilder *builder, Action action) {
    Machine *machine = builder->machine;
    ARRAY_LAST(machine->steps).action = action;
    if (action != ACTION_END)
        ARRAY_PUSH(machine->arena, machine->steps, (Step){.action = ACTION_END});
}

const Node *r600_made_by(const NodeBuilder *builder, Operand operand, R600Opcode opcode) {
    const Temp *temp = operand_temp(builder->machine, operand);
    if (!temp || temp->is_variable || !temp->definition || operand_is_modified(operand))
        return NULL;
    return temp->definition->opcode == opcode ? temp->definition : NULL;
}

Operand r600_negated(Operand operand) {
    if (operand.kind == OPERAND_LITERAL) /* as a node's source, -1 is the inline constant 1, negated */
        return literal(operand.negate ? operand.value : operand.value ^ SIGN_BIT);
    operand.negate = !operand.negate;
    return operand;
}

Operand r600_absolute(Operand operand) {
    if (operand.kind == OPERAND_LITERAL)
        return literal(operand.value & ~SIGN_BIT);
    operand.negate = false;
    operand.absolute = true;
    return operand;
}

Operand r600_plain(NodeBuilder *builder, Operand operand) {
    if (!operand_is_modified(operand))
        return operand;
    Operand bare = operand;
    bare.negate = bare.absolute = false;
    R600Opcode opcode = !operand.absolute ? R600_XOR_INT : operand.negate ? R600_OR_INT : R600_AND_INT;
    return r600_instruction(builder, opcode, bare, literal(operand.negate ? SIGN_BIT : ~SIGN_BIT), NO_OPERAND);
}

uint32_t r600_width(const NodeBuilder *builder, Operand operand) {
    if (operand.kind == OPERAND_LITERAL)
        return bit_length(operand.value);
    const Temp *temp = operand_temp(builder->machine, operand);
    return temp && !operand_is_modified(operand) ? temp->width : WORD_BITS;
}

/* Only a source that is read as a float takes modifiers. The ranges are those of isa/r600/opcodes.def. */
static bool reads_float(R600Opcode opcode, uint32_t index) {
    if (opcode >= R600_CNDE && opcode <= R600_CNDGE)
        return index == 0;
    return opcode <= R600_FLT_TO_UINT || opcode == R600_FLT32_TO_FLT16 || opcode == R600_KILLGT ||
           (opcode >= R600_SETE && opcode <= R600_SETNE_DX10) ||
           (opcode >= R600_PRED_SETE && opcode <= R600_PRED_SETNE);
}

static Operand readable(NodeBuilder *builder, R600Opcode opcode, uint32_t index, Operand operand) {
    if (!reads_float(opcode, index) || (operand.absolute && r600_rows[opcode].format != R600_FORMAT_OP2))
        return r600_plain(builder, operand);
    if (operand_equal(operand, float_literal(-1)) || operand_equal(operand, float_literal(-0.5f)))
        return (Operand){.kind = OPERAND_LITERAL, .negate = true, .value = operand.value & ~SIGN_BIT};
    return operand;
}

static void make_readable(NodeBuilder *builder, R600Opcode opcode, Operand sources[R600_MOST_SOURCES]) {
    uint32_t constants = 0;
    FOR_EACH_INDEX (index, r600_rows[opcode].operands) {
        sources[index] = readable(builder, opcode, index, sources[index]);
        if (sources[index].kind == OPERAND_CONSTANT && ++constants > MOST_CONSTANT_SOURCES)
            sources[index] = r600_instruction(builder, R600_MOV, sources[index], NO_OPERAND, NO_OPERAND);
    }
}

void r600_set_sources(NodeBuilder *builder, Node *node, Operand a, Operand b, Operand c) {
    Operand sources[] = {a, b, c};
    make_readable(builder, node->opcode, sources);
    memcpy(node->operands, sources, node->operand_count * sizeof *sources);
}

static uint32_t result_width(const NodeBuilder *builder, const Node *node) {
    uint32_t a = r600_width(builder, node->operands[0]);
    uint32_t b = r600_width(builder, node->operands[1]);
    uint32_t c = r600_width(builder, node->operands[2]);
    bool is_constant_shift = node->operands[1].kind == OPERAND_LITERAL;
    uint32_t amount = is_constant_shift ? node->operands[1].value % WORD_BITS : 0;
    switch (node->opcode) {
    case R600_AND_INT:
    case R600_MIN_UINT: return MIN(a, b);
    case R600_OR_INT:
    case R600_XOR_INT:
    case R600_MAX_UINT: return MAX(a, b);
    case R600_ADD_INT: return MAX(a, b) + 1;
    case R600_MUL_UINT24: return a + b;
    case R600_LSHR: return a - MIN(a, amount);
    case R600_LSHL: return is_constant_shift ? a + amount : WORD_BITS;
    case R600_BFE_UINT: return node->operands[2].kind == OPERAND_LITERAL ? node->operands[2].value : WORD_BITS;
    case R600_ADDC_UINT:
    case R600_SUBB_UINT: return 1;
    case R600_FLT32_TO_FLT16: return WORD_BITS / 2;
    default: return node->opcode >= R600_CNDE && node->opcode <= R600_CNDGE_INT ? MAX(b, c) : WORD_BITS;
    }
}

static bool is_recent(const Machine *machine, Operand result) {
    return operand_temp(machine, result)->step == machine->steps.count - 1 &&
           machine->temps.count - result.value <= SHARING_DISTANCE;
}

Operand r600_instruction(NodeBuilder *builder, R600Opcode opcode, Operand a, Operand b, Operand c) {
    Machine *machine = builder->machine;
    Operand sources[] = {a, b, c};
    make_readable(builder, opcode, sources);
    uint64_t hash = opcode;
    FOR_EACH_INDEX (index, R600_MOST_SOURCES)
        hash = hash_mix(hash, load_number(&sources[index], sizeof(Operand)));
    Node **known = (Node **)number_map_slot(machine->arena, &builder->known, hash >> 1);
    if (*known && (*known)->opcode == opcode && memcmp((*known)->operands, sources, sizeof sources) == 0 &&
        is_recent(machine, (*known)->results[0]))
        return (*known)->results[0];

    Node *node = *known = r600_make_node(builder, opcode);
    memcpy(node->operands, sources, sizeof sources);
    Operand result = r600_add_result(builder, node);
    uint32_t width = result_width(builder, node);
    operand_temp(machine, result)->width = (uint8_t)MIN(width, WORD_BITS);
    r600_append(builder, node);
    return result;
}
