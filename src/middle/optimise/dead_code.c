#include "ir/build.h"
#include "middle/optimise/optimise.h"
#include "support/bits.h"

/* A walk from the end meets each user before its operands, but for those that a phi has from a later block. */
typedef struct {
    Arena *scratch;
    uint64_t *needed, *passed;
    ValueArray late;
} Sweep;

static void need_operands(Sweep *sweep, const Value *value) {
    FOR_EACH_INDEX (index, value->operand_count) {
        Value *operand = ir_operand(value, index);
        if (bits_test(sweep->needed, operand->id))
            continue;
        bits_set(sweep->needed, operand->id);
        if (bits_test(sweep->passed, operand->id))
            ARRAY_PUSH(sweep->scratch, sweep->late, operand);
    }
}

void optimise_dead_code(Function *function, const MiddleOptions *options) {
    (void)options;
    Arena *scratch = function->context->scratch;
    Sweep sweep = {
        scratch, bits_create(scratch, function->value_count), bits_create(scratch, function->value_count), {0}};
    ValueArray doubtful = {0};
    for (Block *block = function->last_block; block; block = block->previous) {
        for (Value *value = block->last; value; value = value->previous) {
            if (bits_test(sweep.needed, value->id) || value == block->last || ir_has_side_effects(value)) {
                need_operands(&sweep, value);
            } else {
                bits_set(sweep.passed, value->id);
                ARRAY_PUSH(scratch, doubtful, value);
            }
        }
    }
    while (sweep.late.count)
        need_operands(&sweep, ARRAY_POP(sweep.late));

    uint32_t dead_count = 0;
    FOR_EACH_INDEX (index, doubtful.count) {
        Value *value = doubtful.items[index];
        if (bits_test(sweep.needed, value->id))
            continue;
        doubtful.items[dead_count++] = value;
        FOR_EACH_INDEX (operand, value->operand_count)
            ir_set_operand(value, operand, NULL);
    }
    FOR_EACH_INDEX (index, dead_count)
        ir_remove(doubtful.items[index]);
}
