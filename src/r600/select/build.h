/* r600/select/build.h: adds ALU instructions to the last step, as few as give the result.
 * Constants are folded, equal instructions are shared within a step, and chains of shifts and masks become one field
 * extraction. A condition is a word of all zeros or all ones. */
#pragma once

#include "r600/machine.h"

typedef struct {
    Machine *machine;
    SourceLocation location;
    NumberMap known; /* nodes, by the hash of what they compute */
} NodeBuilder;

static const uint32_t SIGN_BIT = 0x80000000u;

#define NO_OPERAND ((Operand){.kind = OPERAND_NONE})

static inline Operand literal(uint32_t bits) {
    return (Operand){.kind = OPERAND_LITERAL, .value = bits};
}

static inline Operand float_literal(float value) {
    return literal(float_to_bits(value));
}

static inline bool is_literal(Operand operand, uint32_t bits) {
    return operand.kind == OPERAND_LITERAL && operand.value == bits;
}

static inline bool builder_has(const NodeBuilder *builder, R600Opcode opcode) {
    return r600_has(builder->machine->family, opcode);
}

/* Fails where the GPU lacks the instruction. The node is in no step until it is appended. */
Node *r600_make_node(NodeBuilder *builder, R600Opcode opcode);
void r600_append(NodeBuilder *builder, Node *node);
/* Gives the node a new temp as its next result. */
Operand r600_add_result(NodeBuilder *builder, Node *node);
/* Sets an ALU node's sources, computing beforehand those that it cannot read as they are. */
void r600_set_sources(NodeBuilder *builder, Node *node, Operand a, Operand b, Operand c);
/* Ends the last step with the action, and begins another unless that is the end. */
void r600_end_step(NodeBuilder *builder, Action action);

/* The instruction that computed the operand, if it has that opcode. */
const Node *r600_made_by(const NodeBuilder *builder, Operand operand, R600Opcode opcode);
/* The same bits, with no modifier. */
Operand r600_plain(NodeBuilder *builder, Operand operand);
Operand r600_negated(Operand operand);
Operand r600_absolute(Operand operand);
/* How many low bits may be set. */
uint32_t r600_width(const NodeBuilder *builder, Operand operand);

/* One instruction, as it is given. */
Operand r600_instruction(NodeBuilder *builder, R600Opcode opcode, Operand a, Operand b, Operand c);

/* These simplify. */
Operand r600_unary(NodeBuilder *builder, R600Opcode opcode, Operand a);
Operand r600_binary(NodeBuilder *builder, R600Opcode opcode, Operand a, Operand b);
Operand r600_choose(NodeBuilder *builder, Operand condition, Operand if_true, Operand if_false);
Operand r600_extract(NodeBuilder *builder, Operand source, uint32_t offset, uint32_t width, bool is_signed);
/* The bits of `inside` where the mask is set, and of `outside` elsewhere. */
Operand r600_merge_bits(NodeBuilder *builder, Operand mask, Operand inside, Operand outside);
/* The low word of the pair shifted right by the low five bits of the amount. */
Operand r600_funnel_right(NodeBuilder *builder, Operand high, Operand low, Operand amount);
/* Ends the step with an if for the lanes where the condition holds. */
void r600_open_if(NodeBuilder *builder, Operand condition);
