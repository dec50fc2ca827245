/* The intrinsics that move, number or search the lanes of a vector. Each becomes instructions on single lanes. */
#include "reader/construct/intrinsic_calls.h"

static Value *lane_of(Builder *builder, Value *vector, uint64_t lane) {
    Value *index = ir_constant(builder->function, INT_TYPE(32), lane);
    return ir_build(builder, OP_EXTRACT_ELEMENT, type_element(vector->type), VALUES(vector, index));
}

/* Each lane of the result is a lane of `part`, where that covers it, or else of `rest`. */
static Value *splice_lanes(Reader *reader, Type type, Value *rest, Value *part, int64_t first, int64_t step) {
    Value **lanes = NEW_UNSET(reader->context->scratch, Value *, type.lanes);
    FOR_EACH_INDEX (lane, type.lanes) {
        int64_t pick = first + step * lane;
        if (pick >= 0 && pick < part->type.lanes)
            lanes[lane] = lane_of(&reader->builder, part, (uint64_t)pick);
        else if (rest)
            lanes[lane] = lane_of(&reader->builder, rest, lane);
        else
            READER_FAIL(reader, "the index is beyond the vector");
    }
    return construct_composite(reader, type, lanes, type.lanes);
}

static Value *step_vector(Reader *reader, Type type) {
    Value **lanes = NEW_UNSET(reader->context->scratch, Value *, type.lanes);
    FOR_EACH_INDEX (lane, type.lanes)
        lanes[lane] = ir_constant(reader->builder.function, type_element(type), lane);
    return construct_composite(reader, type, lanes, type.lanes);
}

/* The number of the first lane that is not zero, or else the number of lanes. */
static Value *first_set_lane(Reader *reader, const Call *call) {
    Builder *builder = &reader->builder;
    Value *vector = argument(reader, call, 0);
    Type type = result_type(call);
    require(reader, call, vector->type.lanes && vector->type.kind == TYPE_INT && type.kind == TYPE_INT && !type.lanes);
    Value *zero = ir_zero(builder->function, type_element(vector->type));
    Value *first = ir_constant(builder->function, type, vector->type.lanes);
    for (uint32_t lane = vector->type.lanes; lane--;) {
        Value *is_set = ir_build_compare(builder, ICMP_NE, lane_of(builder, vector, lane), zero);
        first = ir_build_select(builder, is_set, ir_constant(builder->function, type, lane), first);
    }
    return first;
}

/* The operands are a vector, a mask, and the result for an empty mask. */
static Value *last_active_lane(Reader *reader, const Call *call) {
    Builder *builder = &reader->builder;
    Value *last = argument(reader, call, 2), *vector = call->arguments[0], *mask = call->arguments[1];
    require(reader, call, vector->type.lanes && vector->type.lanes == mask->type.lanes);
    construct_require_type(reader, last, result_type(call));
    FOR_EACH_INDEX (lane, vector->type.lanes) {
        Value *is_active = lane_of(builder, mask, lane);
        last = ir_build_select(builder, is_active, lane_of(builder, vector, lane), last);
    }
    return last;
}

/* A lane is active where its number, added to the base without wrapping, is below the end. */
static Value *active_lane_mask(Reader *reader, const Call *call) {
    Builder *builder = &reader->builder;
    Value *end = argument(reader, call, 1), *base = call->arguments[0];
    Type type = result_type(call), counter = base->type;
    require(reader, call, type.lanes && counter.kind == TYPE_INT && !counter.lanes);
    Value *count = ir_build_intrinsic(builder, INTRINSIC_USUB_SAT, counter, VALUES(end, base));
    uint64_t largest = low_bits(MIN(counter.bits, 64));
    Value **lanes = NEW_UNSET(reader->context->scratch, Value *, type.lanes);
    FOR_EACH_INDEX (lane, type.lanes) {
        Value *number = ir_constant(builder->function, counter, MIN(lane, largest));
        lanes[lane] = ir_build_compare(builder, ICMP_ULT, number, count);
    }
    return construct_composite(reader, type, lanes, type.lanes);
}

Value *construct_lane_intrinsic(Reader *reader, const Call *call, Intrinsic intrinsic) {
    Type type = result_type(call);
    switch (intrinsic) {
    case INTRINSIC_STEPVECTOR: require(reader, call, type.kind == TYPE_INT); return step_vector(reader, type);
    case INTRINSIC_VECTOR_REVERSE:
        return splice_lanes(reader, type, NULL, argument(reader, call, 0), type.lanes - 1, -1);
    case INTRINSIC_VECTOR_EXTRACT: {
        uint32_t first = (uint32_t)constant_argument(reader, call, 1);
        return splice_lanes(reader, type, NULL, call->arguments[0], first, 1);
    }
    case INTRINSIC_VECTOR_INSERT: {
        uint32_t first = (uint32_t)constant_argument(reader, call, 2);
        return splice_lanes(reader, type, call->arguments[0], call->arguments[1], -(int64_t)first, 1);
    }
    case INTRINSIC_EXPERIMENTAL_CTTZ_ELTS: return first_set_lane(reader, call);
    case INTRINSIC_EXPERIMENTAL_VECTOR_EXTRACT_LAST_ACTIVE: return last_active_lane(reader, call);
    default: return active_lane_mask(reader, call);
    }
}
