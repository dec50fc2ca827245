/* A loop's count is found by running its counter. Every turn but the last becomes a copy in front of the loop, and the
 * loop itself, with its test decided, is the last. Other exits stay, in each copy. */
#include "ir/analysis/loops.h"
#include "ir/clone.h"
#include "middle/flow/edges.h"
#include "middle/flow/flow.h"
#include "middle/optimise/cost.h"
#include "middle/optimise/fold.h"
#include "middle/optimise/match.h"
#include "middle/optimise/source/source.h"

/* Bounds on the cost of all the turns together. The larger is for a loop that indexes an alloca, which may then go to
 * registers. Both are below what an optimising front end would have unrolled, so a loop that it kept stays. */
enum { UNROLLED_BUDGET = 160, UNROLLED_BUDGET_WITH_ALLOCA = 1200, MOST_TURNS = 64, MOST_BLOCKS = 32 };

typedef struct {
    const Loop *loop;
    Block *test;          /* whose branch ends the loop after a constant count */
    uint32_t exit_index;  /* among its successors */
    uint32_t extra_turns; /* how often it goes round */
} Plan;

typedef struct {
    Function *function;
    Value **values; /* by the id of an original: its latest copy */
    Block **blocks;
    uint32_t value_count;
} Copier;

static bool step_counter(const Value *step, uint64_t *counter) {
    return step->operation <= OP_XOR &&
           fold_integers(step->operation, *counter, constant_operand(step), step->type.bits, counter);
}

static bool count_turns(Plan *plan) {
    const Value *compare = ir_operand(plan->test->last, 0);
    if (!is_with_constant(compare, OP_ICMP))
        return false;
    const Value *tested = ir_operand(compare, 0);
    const Value *phi = tested->operation == OP_PHI || !tested->operand_count ? tested : ir_operand(tested, 0);
    if (phi->operation != OP_PHI || phi->block != plan->loop->header || !ir_is_constant(ir_operand(phi, 0)))
        return false;
    const Value *step = ir_operand(phi, 1);
    if (step->operand_count != 2 || ir_operand(step, 0) != phi || !ir_is_constant(ir_operand(step, 1)) ||
        (tested != phi && tested != step))
        return false;
    uint64_t counter = ir_operand(phi, 0)->bits, mask = low_bits(phi->type.bits);
    for (plan->extra_turns = 0; plan->extra_turns <= MOST_TURNS; plan->extra_turns++) {
        uint64_t before = counter;
        if (!step_counter(step, &counter))
            return false;
        counter &= mask;
        if (compare_integers(compare->predicate, tested == phi ? before : counter, constant_operand(compare),
                             phi->type.bits) != plan->exit_index)
            return true;
    }
    return false;
}

static bool indexes_alloca(const Value *value) {
    if (value->operation != OP_POINTER_ADD || ir_is_constant(ir_operand(value, 1)))
        return false;
    return value->type.space == SPACE_PRIVATE;
}

static bool is_worth_unrolling(const Plan *plan) {
    uint64_t cost = 0, budget = UNROLLED_BUDGET;
    for (const Block *block = plan->loop->header; block != plan->loop->latch->next; block = block->next) {
        for (const Value *value = block->first; value; value = value->next) {
            if (value->operation == OP_ALLOCA || value->operation == OP_CALL || value->operation == OP_ASSEMBLY)
                return false;
            cost += instruction_cost(value);
            if (indexes_alloca(value))
                budget = UNROLLED_BUDGET_WITH_ALLOCA;
        }
    }
    return cost * (plan->extra_turns + (plan->test == plan->loop->latch)) <= budget;
}

static bool make_plan(const Loop *loop, Plan *plan) {
    if (loop->latch->order - loop->header->order >= MOST_BLOCKS)
        return false;
    for (const Block *block = loop->header; block != loop->latch; block = block->next)
        if (block->loop != loop)
            return false;
    for (Block *test = loop->latch; test != loop->header->dominator; test = test->dominator) {
        FOR_EACH_INDEX (index, test->successors.count) {
            *plan = (Plan){.loop = loop, .test = test, .exit_index = index};
            if (!ir_loop_contains(loop, test->successors.items[index]) && count_turns(plan))
                return is_worth_unrolling(plan);
        }
    }
    return false;
}

static Value *copy_of(const Copier *copier, const Loop *loop, Value *value) {
    bool is_inside = value->id < copier->value_count && value->block && value->block->loop == loop;
    return is_inside ? copier->values[value->id] : value;
}

/* The phis of a copy within the loop get their operands here too, since every such edge goes forward. */
static void copy_edge(Copier *copier, const Loop *loop, const Block *from, Block *to) {
    uint32_t index = predecessor_index(to, from);
    bool is_exit = to->loop != loop;
    Block *target = is_exit ? to : copier->blocks[to->id];
    ir_add_edge(copier->function, copier->blocks[from->id], target);
    FOR_EACH_PHI (phi, to) {
        Value *copy = is_exit ? phi : copier->values[phi->id];
        ir_set_operand(copy, copy->operand_count - 1, copy_of(copier, loop, ir_operand(phi, index)));
    }
}

static void copy_block(Copier *copier, const Plan *plan, const Block *block) {
    const Loop *loop = plan->loop;
    Block *copy = copier->blocks[block->id];
    for (const Value *value = block->first; value; value = value->next) {
        if (value->operation == OP_PHI)
            continue;
        Value *clone = copier->values[value->id] = ir_copy_instruction(copier->function, value);
        FOR_EACH_INDEX (index, value->operand_count)
            ir_set_operand(clone, index, copy_of(copier, loop, ir_operand(value, index)));
        ir_insert(copy, NULL, clone);
    }
    if (block == plan->test)
        replace_terminator(copier->function, copy, OP_JUMP);
    FOR_EACH_INDEX (index, block->successors.count) {
        Block *successor = block->successors.items[index];
        if (successor == loop->header)
            ARRAY_PUSH(copier->function->arena, copy->successors, successor);
        else if (block != plan->test || index != plan->exit_index)
            copy_edge(copier, loop, block, successor);
    }
}

static void peel_turn(Copier *copier, const Plan *plan) {
    const Loop *loop = plan->loop;
    Block *header = loop->header, *before = header->predecessors.items[0];
    for (const Block *block = header; block != loop->latch->next; block = block->next) {
        Block *copy = copier->blocks[block->id] = ir_add_block(copier->function, header->previous);
        FOR_EACH_PHI (phi, block)
            copier->values[phi->id] =
                block == header ? ir_operand(phi, 0) : ir_build_phi(copier->function, copy, phi->type);
    }
    replace_successor(before, header, copier->blocks[header->id]);
    ARRAY_PUSH(copier->function->arena, copier->blocks[header->id]->predecessors, before);
    for (const Block *block = header; block != loop->latch->next; block = block->next)
        copy_block(copier, plan, block);
    header->predecessors.items[0] = copier->blocks[loop->latch->id];
    FOR_EACH_PHI (phi, header)
        ir_set_operand(phi, 0, copy_of(copier, loop, ir_operand(phi, 1)));
}

bool unroll_loops(Function *function, const MiddleOptions *options) {
    Arena *scratch = function->context->scratch;
    ARRAY(Plan) plans = {0};
    FOR_EACH_BLOCK (block, function) {
        Plan plan;
        if (ir_is_loop_header(block) && make_plan(block->loop, &plan))
            ARRAY_PUSH(scratch, plans, plan);
    }
    if (!plans.count)
        return false;
    flow_close_loops(function, options);
    Copier copier = {function, NEW_UNSET(scratch, Value *, function->value_count),
                     NEW_UNSET(scratch, Block *, function->block_count), function->value_count};
    FOR_EACH_INDEX (index, plans.count) {
        const Plan *plan = &plans.items[index];
        FOR_EACH_INDEX (turn, plan->extra_turns)
            peel_turn(&copier, plan);
        keep_one_successor(function, plan->test, plan->exit_index);
    }
    ir_find_dominators(function);
    return true;
}
