/* A switch becomes a balanced tree of comparisons, with short chains at its leaves. */
#include "ir/analysis/dominators.h"
#include "middle/flow/edges.h"
#include "middle/flow/flow.h"

#include <stdlib.h>

enum { LONGEST_CHAIN = 3 };

typedef struct {
    uint64_t low, high;
} Range;

/* Consecutive keys with one target. */
typedef struct {
    Range keys;
    Block *target;
} Cluster;

typedef struct {
    Function *function;
    /* By the ids of a switch's block and of a target: the block that stands for all the edges between them, so that
     * the target's phis need no change however many comparisons lead there. */
    NumberMap forwarders;
    Builder builder;
    Value *key;
    Block *fallback;
    bool is_exhaustive;
} SwitchLowering;

static void **forwarder_slot(SwitchLowering *lowering, const Block *from, const Block *to) {
    return number_map_slot(lowering->function->context->scratch, &lowering->forwarders,
                           (uint64_t)from->id << 32 | to->id);
}

static void forward_switch_edges(SwitchLowering *lowering, Block *block) {
    Function *function = lowering->function;
    for (uint32_t index = block->predecessors.count; index--;) {
        Block *predecessor = block->predecessors.items[index];
        if (predecessor->last->operation != OP_SWITCH)
            continue;
        void **slot = forwarder_slot(lowering, predecessor, block);
        if (*slot) {
            ir_remove_predecessor(block, index);
            continue;
        }
        Block *forwarder = *slot = ir_add_block(function, predecessor);
        Builder builder = builder_at_end(function, forwarder, predecessor->last);
        ir_build(&builder, OP_JUMP, VOID_TYPE, NULL, 0);
        ARRAY_PUSH(function->arena, forwarder->successors, block);
        block->predecessors.items[index] = forwarder;
    }
}

static Value *compare_key(SwitchLowering *lowering, Predicate predicate, Value *key, uint64_t bound) {
    return ir_build_compare(&lowering->builder, predicate, key, ir_constant(lowering->function, key->type, bound));
}

static Value *test_range(SwitchLowering *lowering, Range keys, Range possible) {
    Value *key = lowering->key;
    if (keys.low == keys.high)
        return compare_key(lowering, ICMP_EQ, key, keys.low);
    if (keys.high == possible.high)
        return compare_key(lowering, ICMP_UGE, key, keys.low);
    if (keys.low == possible.low)
        return compare_key(lowering, ICMP_ULE, key, keys.high);
    key = ir_build_binary(&lowering->builder, OP_SUB, key, ir_constant(lowering->function, key->type, keys.low));
    return compare_key(lowering, ICMP_ULE, key, keys.high - keys.low);
}

/* Goes on building where the condition is false. */
static void branch_off(SwitchLowering *lowering, Value *condition, Block *target) {
    Block *rest = ir_add_block(lowering->function, lowering->builder.block);
    ir_build_branch(&lowering->builder, condition, target, rest);
    lowering->builder.block = rest;
}

static void build_chain(SwitchLowering *lowering, const Cluster *clusters, uint32_t count, Range possible) {
    FOR_EACH_INDEX (index, count) {
        Range keys = clusters[index].keys;
        bool covers_all = keys.low == possible.low && keys.high == possible.high;
        if (covers_all || (lowering->is_exhaustive && index + 1 == count)) {
            ir_build_jump(&lowering->builder, clusters[index].target);
            return;
        }
        branch_off(lowering, test_range(lowering, keys, possible), clusters[index].target);
        if (keys.low == possible.low)
            possible.low = keys.high + 1;
    }
    ir_build_jump(&lowering->builder, lowering->fallback);
}

static void build_tree(SwitchLowering *lowering, const Cluster *clusters, uint32_t count, Range possible) {
    if (count <= LONGEST_CHAIN) {
        build_chain(lowering, clusters, count, possible);
        return;
    }
    uint32_t half = count / 2;
    uint64_t pivot = clusters[half].keys.low;
    Block *below = ir_add_block(lowering->function, lowering->builder.block);
    branch_off(lowering, compare_key(lowering, ICMP_ULT, lowering->key, pivot), below);
    build_tree(lowering, clusters + half, count - half, (Range){pivot, possible.high});
    lowering->builder.block = below;
    build_tree(lowering, clusters, half, (Range){possible.low, pivot - 1});
}

static int compare_clusters(const void *left, const void *right) {
    uint64_t a = ((const Cluster *)left)->keys.low, b = ((const Cluster *)right)->keys.low;
    return (a > b) - (a < b);
}

static void build_clusters(SwitchLowering *lowering, const Value *choice, Block *const *targets) {
    Cluster *clusters = NEW_UNSET(lowering->function->context->scratch, Cluster, choice->operand_count);
    uint32_t case_count = 0, count = 0;
    for (uint32_t index = 1; index < choice->operand_count; index++) {
        uint64_t key = ir_operand(choice, index)->bits;
        if (targets[index] != lowering->fallback)
            clusters[case_count++] = (Cluster){{key, key}, targets[index]};
    }
    qsort(clusters, case_count, sizeof *clusters, compare_clusters);
    FOR_EACH_INDEX (index, case_count) {
        Cluster next = clusters[index], *last = &clusters[count ? count - 1 : 0];
        if (count && last->target == next.target && (lowering->is_exhaustive || last->keys.high + 1 == next.keys.low))
            last->keys.high = next.keys.high;
        else
            clusters[count++] = next;
    }
    build_tree(lowering, clusters, count, (Range){0, low_bits(lowering->key->type.bits)});
}

static void build_wide_chain(SwitchLowering *lowering, const Value *choice, Block *const *targets) {
    for (uint32_t index = 1; index < choice->operand_count; index++)
        branch_off(lowering, ir_build_compare(&lowering->builder, ICMP_EQ, lowering->key, ir_operand(choice, index)),
                   targets[index]);
    ir_build_jump(&lowering->builder, lowering->fallback);
}

static void lower_switch(SwitchLowering *lowering, Block *block) {
    Value *choice = block->last;
    Block **targets = NEW_UNSET(lowering->function->context->scratch, Block *, block->successors.count);
    FOR_EACH_INDEX (index, block->successors.count)
        targets[index] = *forwarder_slot(lowering, block, block->successors.items[index]);
    lowering->is_exhaustive = block->successors.items[0]->first->operation == OP_UNREACHABLE;
    lowering->fallback = targets[0];
    lowering->key = ir_operand(choice, 0);
    lowering->builder = builder_at_end(lowering->function, block, choice);
    block->successors.count = 0;
    if (lowering->key->type.bits > 64)
        build_wide_chain(lowering, choice, targets);
    else
        build_clusters(lowering, choice, targets);
    ir_remove(choice);
}

void flow_lower_switches(Function *function, const MiddleOptions *options) {
    (void)options;
    SwitchLowering lowering = {.function = function};
    BlockArray switches = {0};
    FOR_EACH_BLOCK (block, function) {
        if (block->last->operation == OP_SWITCH)
            ARRAY_PUSH(function->context->scratch, switches, block);
        else if (block->last->operation == OP_BRANCH && block->successors.items[0] == block->successors.items[1])
            keep_one_successor(function, block, 0);
    }
    if (switches.count)
        FOR_EACH_BLOCK (block, function)
            forward_switch_edges(&lowering, block);
    FOR_EACH_INDEX (index, switches.count)
        lower_switch(&lowering, switches.items[index]);
    ir_find_dominators(function);
}
