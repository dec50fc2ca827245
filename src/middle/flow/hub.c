#include "middle/flow/hub.h"

#include "middle/flow/edges.h"

/* A phi of the hub. Each edge has one target, so all targets can share it. */
typedef struct {
    Value *phi;
    const Block *latest_target;
} Carrier;

typedef struct {
    Function *function;
    Block *block;
    ARRAY(Carrier) carriers;
} Hub;

/* Where both of a branch's edges go to the hub, the second passes through a block of its own. */
static void divert_edge(Hub *hub, Block *target, uint32_t index) {
    Block *from = target->predecessors.items[index];
    bool is_second = from->successors.items[0] == hub->block || ARRAY_LAST(from->successors) == hub->block;
    Block *next = is_second ? ir_add_block(hub->function, NULL) : hub->block;
    replace_successor(from, target, next);
    ARRAY_PUSH(hub->function->arena, next->predecessors, from);
    if (is_second) {
        Builder builder = builder_at_end(hub->function, next, from->last);
        ir_build_jump(&builder, hub->block);
    }
}

static Value *take_carrier(Hub *hub, const Block *target, Type type) {
    FOR_EACH_INDEX (index, hub->carriers.count) {
        Carrier *carrier = &hub->carriers.items[index];
        if (carrier->latest_target != target && type_equal(carrier->phi->type, type)) {
            carrier->latest_target = target;
            return carrier->phi;
        }
    }
    Value *phi = ir_build_phi(hub->function, hub->block, type);
    FOR_EACH_INDEX (edge, phi->operand_count)
        ir_set_operand(phi, edge, ir_undef(hub->function, type));
    ARRAY_PUSH(hub->function->context->scratch, hub->carriers, (Carrier){phi, target});
    return phi;
}

/* Replaces the target's edges, which are the hub's from `first_edge` on, with one from the hub. */
static void connect_target(Hub *hub, const HubTarget *target, uint32_t first_edge) {
    ir_add_edge(hub->function, hub->block, target->target);
    FOR_EACH_PHI (phi, target->target) {
        Value *carrier = take_carrier(hub, target->target, phi->type);
        FOR_EACH_INDEX (index, target->edges.count)
            ir_set_operand(carrier, first_edge + index, ir_operand(phi, target->edges.items[index]));
        ir_set_operand(phi, phi->operand_count - 1, carrier);
    }
    for (uint32_t index = target->edges.count; index--;)
        ir_remove_predecessor(target->target, target->edges.items[index]);
}

void route_through_hub(Function *function, const HubTarget *targets, uint32_t count) {
    Hub hub = {.function = function, .block = ir_add_block(function, NULL)};
    FOR_EACH_INDEX (number, count)
        FOR_EACH_INDEX (index, targets[number].edges.count)
            divert_edge(&hub, targets[number].target, targets[number].edges.items[index]);

    Value **operands = NEW_UNSET(function->context->scratch, Value *, count);
    Value *key = ir_build_phi(function, hub.block, INT_TYPE(32));
    for (uint32_t number = 0, edge = 0; number < count; number++) {
        Value *constant = ir_constant(function, key->type, number);
        operands[number] = number ? constant : key;
        connect_target(&hub, &targets[number], edge);
        FOR_EACH_INDEX (index, targets[number].edges.count)
            ir_set_operand(key, edge++, constant);
    }
    Builder builder = builder_at_end(function, hub.block, targets[0].target->last);
    ir_build(&builder, OP_SWITCH, VOID_TYPE, operands, count);
}
