#include "r600/machine.h"

Operand r600_new_temp(Machine *machine) {
    ARRAY_PUSH(machine->arena, machine->temps, (Temp){.width = WORD_BITS, .pinned_channel = NO_CHANNEL});
    return temp_operand(machine->temps.count - 1);
}

Node *r600_new_node(Machine *machine, R600Opcode opcode, SourceLocation location) {
    Node *node = NEW(machine->arena, Node);
    node->opcode = (uint16_t)opcode;
    node->location = location;
    if (r600_section(opcode) == R600_IN_ALU)
        node->operand_count = r600_rows[opcode].operands;
    else
        node->details = NEW(machine->arena, R600Instruction);
    return node;
}

void r600_define(Machine *machine, Node *node, Operand result, uint32_t step) {
    node->results[node->result_count++] = result;
    Temp *temp = operand_temp(machine, result);
    if (!temp)
        return;
    if (temp->is_variable)
        node->next_definition = temp->definition;
    temp->definition = node;
    temp->step = step;
}

uint32_t r600_inline_select(Operand operand) {
    for (uint32_t select = R600_SELECT_ZERO; select < R600_SELECT_LITERAL; select++) {
        if (operand.kind == OPERAND_LITERAL && operand.value == r600_inline_constants[select - R600_SELECT_ZERO])
            return select;
    }
    return operand.kind == OPERAND_SPECIAL ? operand.value : 0;
}

uint32_t r600_find_lock(const R600Lock locks[R600_LOCKS], Operand constant) {
    uint32_t line = constant.value / R600_CHANNELS / R600_LINE_CONSTANTS;
    FOR_EACH_INDEX (index, R600_LOCKS) {
        if (locks[index].bank == constant.bank && line - locks[index].first_line < locks[index].lines)
            return index;
    }
    return R600_LOCKS;
}

static void print_operands(Buffer *out, const Operand *operands, uint32_t count) {
    static const char *const prefixes[] = {"_", "%", "", "global:", "constant:", "select:", "frame:", "frame+AR:"};
    FOR_EACH_INDEX (index, count) {
        Operand operand = operands[index];
        const char *bar = operand.absolute ? "|" : "";
        buffer_format(out, " %s%s%s", operand.negate ? "-" : "", bar, prefixes[operand.kind]);
        if (operand.kind != OPERAND_NONE)
            buffer_format(out, "%u%s", operand.value, bar);
    }
}

void r600_print_machine(Buffer *out, const Machine *machine) {
    static const char *const actions[] = {"if", "else", "end if", "loop", "break", "end loop", "end"};
    FOR_EACH_INDEX (index, machine->steps.count) {
        const Step *step = &machine->steps.items[index];
        FOR_EACH_INDEX (position, step->nodes.count) {
            FOR_EACH_PART (part, step->nodes.items[position]) {
                buffer_append_text(out, "   ");
                print_operands(out, part->results, part->result_count);
                buffer_format(out, "%s %s", part->result_count ? " =" : "", r600_rows[part->opcode].mnemonic);
                print_operands(out, part->operands, part->operand_count);
                buffer_append_char(out, '\n');
            }
        }
        buffer_format(out, "%s\n", actions[step->action]);
    }
}
