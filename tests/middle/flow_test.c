/* Dominators and the shaping of control flow, on random graphs. */
#include "ir/analysis/dominators.h"
#include "ir/legal.h"
#include "ir/verify.h"
#include "middle/flow/flow.h"
#include "middle/sample.h"

enum { GRAPHS = 600, MOST_BLOCKS = 14, KEYS = 6, LONGEST_WALK = 40 };

/* Each block stores its number, so that a walk can be told from any other. */
static const char *random_graph(Arena *arena, uint64_t seed) {
    Buffer text = {.arena = arena};
    uint32_t count = 2 + (uint32_t)next_random(&seed, MOST_BLOCKS);
    buffer_append_text(&text, "define void @f(ptr addrspace(1) %out, ptr addrspace(1) %keys) {\nbr label %b0\n");
    FOR_EACH_INDEX (block, count) {
        buffer_format(&text, "b%u:\nstore i32 %u, ptr addrspace(1) %%out\n", block, block);
        uint32_t cases = (uint32_t)next_random(&seed, KEYS + 1);
        if (cases == KEYS) {
            buffer_append_text(&text, next_random(&seed, 4) ? "ret void\n" : "unreachable\n");
            continue;
        }
        buffer_format(&text, "%%k%u = load i32, ptr addrspace(1) %%keys\nswitch i32 %%k%u, label %%b%u [", block, block,
                      (uint32_t)next_random(&seed, count));
        FOR_EACH_INDEX (key, next_random(&seed, 2) ? cases : cases / 3)
            buffer_format(&text, " i32 %u, label %%b%u", key, (uint32_t)next_random(&seed, count));
        buffer_append_text(&text, "]\n");
    }
    buffer_append(&text, "}", sizeof "}");
    return text.bytes;
}

static void for_random_graphs(void (*check)(Sample *sample, const void *data)) {
    Context *context = context_create();
    FOR_EACH_INDEX (seed, GRAPHS)
        with_sample(random_graph(context->arena, seed), check, NULL);
    context_destroy(context);
}

static void reach_avoiding(const Block *block, const Block *avoided, bool *is_reached) {
    if (block == avoided || is_reached[block->id])
        return;
    is_reached[block->id] = true;
    FOR_EACH_INDEX (index, block->successors.count)
        reach_avoiding(block->successors.items[index], avoided, is_reached);
}

static void check_dominators(Sample *sample, const void *data) {
    (void)data;
    Function *function = sample->function;
    ir_find_dominators(function);
    FOR_EACH_BLOCK (dominator, function) {
        bool *is_reached = NEW_ARRAY(sample->context->arena, bool, function->block_count);
        reach_avoiding(function->first_block, dominator, is_reached);
        FOR_EACH_BLOCK (block, function)
            assert_int_equal(ir_dominates(dominator, block), !is_reached[block->id]);
    }
}

static void a_block_dominates_what_cannot_be_reached_without_it(void **state) {
    (void)state;
    for_random_graphs(check_dominators);
}

static uint64_t number_of(const Value *value, const uint64_t *numbers) {
    return value->operation == OP_CONSTANT ? value->bits : numbers[value->id];
}

static const Block *chosen_successor(const Block *block, const uint64_t *numbers) {
    const Value *last = block->last;
    if (last->operation == OP_BRANCH)
        return block->successors.items[!number_of(ir_operand(last, 0), numbers)];
    for (uint32_t index = 1; index < last->operand_count; index++)
        if (ir_operand(last, index)->bits == number_of(ir_operand(last, 0), numbers))
            return block->successors.items[index];
    return block->successors.count ? block->successors.items[0] : NULL;
}

static bool holds(Predicate predicate, uint32_t left, uint32_t right) {
    return left == right ? predicate != ICMP_ULT : predicate != ICMP_EQ && (left < right) == (predicate != ICMP_UGE);
}

/* A hash of the numbers that are stored, with the keys drawn from the seed. */
static uint64_t walk(const Sample *sample, uint64_t seed) {
    uint64_t *numbers = NEW_ARRAY(sample->context->arena, uint64_t, sample->function->value_count), trace = 0;
    uint32_t stores = 0;
    for (const Block *block = sample->function->first_block, *from = NULL; block && stores < LONGEST_WALK;
         from = block, block = chosen_successor(block, numbers)) {
        FOR_EACH_INSTRUCTION (value, block) {
            uint64_t first = value->operand_count ? number_of(ir_operand(value, 0), numbers) : 0;
            FOR_EACH_INDEX (index, value->operation == OP_PHI ? value->operand_count : 0)
                if (block->predecessors.items[index] == from)
                    numbers[value->id] = number_of(ir_operand(value, index), numbers);
            if (value->operation == OP_STORE)
                trace = hash_mix(trace, ir_operand(value, 1)->bits + ++stores);
            else if (value->operation == OP_LOAD)
                numbers[value->id] = next_random(&seed, KEYS);
            else if (value->operation == OP_SUB)
                numbers[value->id] = first - ir_operand(value, 1)->bits;
            else if (value->operation == OP_ICMP)
                numbers[value->id] = holds(value->predicate, (uint32_t)first, (uint32_t)ir_operand(value, 1)->bits);
        }
    }
    return trace;
}

static void check_shaping(Sample *sample, const void *data) {
    (void)data;
    uint64_t traces[KEYS];
    FOR_EACH_INDEX (seed, KEYS)
        traces[seed] = walk(sample, seed);
    flow_lower_switches(sample->function, &sample->options);
    flow_shape(sample->function, &sample->options);
    flow_close_loops(sample->function, &sample->options);
    flow_merge_many_exits(sample->function, &sample->options);
    ir_verify(sample->function);
    ir_verify_legal_flow(sample->function);
    FOR_EACH_INDEX (seed, KEYS)
        assert_int_equal(walk(sample, seed), traces[seed]);
}

static void any_graph_gets_the_legal_shape_and_keeps_its_paths(void **state) {
    (void)state;
    for_random_graphs(check_shaping);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_dominates_what_cannot_be_reached_without_it),
        cmocka_unit_test(any_graph_gets_the_legal_shape_and_keeps_its_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
