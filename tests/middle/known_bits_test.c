/* What is proved of an operation must hold of the host's result, for any operands that have the known bits. */
#include "ir/analysis/known_bits.h"
#include "middle/sample.h"

enum { SHAPES = 4000, TRIALS = 12 };

typedef struct {
    uint64_t kept, set; /* an operand is (any & kept) | set, */
    uint32_t shift;     /* shifted right with its sign */
} Shape;

static Shape random_shape(uint64_t *seed, uint32_t width) {
    uint64_t range = low_bits(1 + (uint32_t)next_random(seed, width));
    uint64_t kept = next_random(seed, 2) ? range : next_random(seed, 0) & range;
    uint64_t set = next_random(seed, 2) ? 0 : next_random(seed, 0) & (next_random(seed, 2) ? range : low_bits(width));
    return (Shape){next_random(seed, 4) ? kept : low_bits(width), set,
                   (uint32_t)(next_random(seed, 3) ? 0 : next_random(seed, width))};
}

static Value *build_operand(Builder *builder, Type type, Shape shape) {
    Function *function = builder->function;
    Value *value = ir_build_unary(builder, OP_LOAD, type, function->arguments[0]);
    value = ir_build_binary(builder, OP_AND, value, ir_constant(function, type, shape.kept));
    value = ir_build_binary(builder, OP_OR, value, ir_constant(function, type, shape.set));
    return ir_build_binary(builder, OP_ASHR, value, ir_constant(function, type, shape.shift));
}

static uint64_t random_operand(uint64_t *seed, uint32_t width, Shape shape) {
    uint64_t any = next_random(seed, 3) ? next_random(seed, 0) : 0 - next_random(seed, 2);
    return (uint64_t)(sign_extend((any & shape.kept) | shape.set, width) >> shape.shift) & low_bits(width);
}

static bool compute(Operation operation, uint64_t a, uint64_t b, uint32_t width, uint64_t *result) {
    bool is_shift = operation >= OP_SHL && operation <= OP_ASHR,
         is_division = operation >= OP_UDIV && operation <= OP_SREM;
    if ((is_shift && b >= width) || (is_division && (!b || b == low_bits(width))))
        return false;
    switch (operation) {
    case OP_ADD: *result = a + b; break;
    case OP_SUB: *result = a - b; break;
    case OP_MUL: *result = a * b; break;
    case OP_UDIV: *result = a / b; break;
    case OP_UREM: *result = a % b; break;
    case OP_SDIV: *result = (uint64_t)(sign_extend(a, width) / sign_extend(b, width)); break;
    case OP_SREM: *result = (uint64_t)(sign_extend(a, width) % sign_extend(b, width)); break;
    case OP_SHL: *result = a << b; break;
    case OP_LSHR: *result = a >> b; break;
    case OP_ASHR: *result = (uint64_t)(sign_extend(a, width) >> b); break;
    case OP_AND: *result = a & b; break;
    case OP_OR: *result = a | b; break;
    default: *result = a ^ b; break;
    }
    *result &= low_bits(width);
    return true;
}

static void check_operations(Sample *sample, const void *data) {
    (void)data;
    Builder builder = ir_builder_before(sample->function, sample->function->first_block->last);
    BitFacts facts = {.function = sample->function, .arena = sample->context->arena};
    uint64_t seed = 0;
    uint32_t known_count = 0;
    FOR_EACH_INDEX (round, SHAPES) {
        uint32_t width = 8U << next_random(&seed, 4);
        Operation operation = OP_ADD + next_random(&seed, OP_XOR - OP_ADD + 1);
        Shape left = random_shape(&seed, width), right = random_shape(&seed, width);
        Value *value = ir_build_binary(&builder, operation, build_operand(&builder, INT_TYPE(width), left),
                                       build_operand(&builder, INT_TYPE(width), right));
        KnownBits bits = known_bits(&facts, value);
        known_count += bits.zeros || bits.ones;
        FOR_EACH_INDEX (trial, TRIALS) {
            uint64_t a = random_operand(&seed, width, left), b = random_operand(&seed, width, right), result;
            if (!compute(operation, a, b, width, &result))
                continue;
            assert_int_equal(result & (bits.zeros | bits.ones), bits.ones);
            assert_int_equal(sign_extend(result, known_signed_width(&facts, value)), sign_extend(result, width));
        }
    }
    assert_true(known_count > SHAPES / 2);
}

static void known_bits_hold_of_every_result(void **state) {
    (void)state;
    with_sample("define void @f(ptr addrspace(1) %p) {\nret void\n}", check_operations, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(known_bits_hold_of_every_result)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
