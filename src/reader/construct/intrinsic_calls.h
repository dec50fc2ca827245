/* reader/construct/intrinsic_calls.h: what the files that build calls of llvm.* functions share. */
#pragma once

#include "reader/construct/calls.h"

static inline Type result_type(const Call *call) {
    return call->prototype.result.parameter.type;
}

static inline void require(Reader *reader, const Call *call, bool is_right) {
    if (!is_right)
        READER_FAIL(reader, "'%.*s' has the wrong operands or result", STRING_ARGUMENTS(call->intrinsic->name));
}

static inline Value *argument(Reader *reader, const Call *call, uint32_t index) {
    require(reader, call, index < call->prototype.parameter_count);
    return call->arguments[index];
}

static inline uint64_t constant_argument(Reader *reader, const Call *call, uint32_t index) {
    require(reader, call, ir_is_constant(argument(reader, call, index)));
    return call->arguments[index]->bits;
}

/* For the intrinsics from llvm.stepvector to llvm.get.active.lane.mask. */
Value *construct_lane_intrinsic(Reader *reader, const Call *call, Intrinsic intrinsic);
