#include "middle/lower/emit.h"

#include "ir/print.h"
#include "middle/optimise/simplify.h"

enum { ACCESS_FLAGS = FLAG_VOLATILE | FLAG_NON_TEMPORAL | FLAG_INVARIANT | FLAG_NOT_PRIVATE };

Emitter emitter_create(Function *function, const Target *target, Lowerer *lower) {
    Arena *scratch = function->context->scratch;
    return (Emitter){
        .builder = {.function = function},
        .function = function,
        .target = target,
        .scratch = scratch,
        .facts = {.function = function, .arena = scratch, .wave_size = target->wave_size},
        .lower = lower,
    };
}

void emitter_move_before(Emitter *out, Value *instruction) {
    out->builder.block = instruction->block;
    out->builder.before = instruction;
    out->builder.location = instruction->location;
    out->builder.debug_location = instruction->debug_location;
}

void emitter_move_to_end(Emitter *out, Block *block) {
    out->builder.block = block;
    out->builder.before = NULL;
}

Value *emitter_finish(Emitter *out, Value *instruction) {
    if (!out->lower)
        return instruction;
    Value *before = out->builder.before;
    out->builder.before = instruction;
    Value *result = out->lower(out, instruction);
    out->builder.before = before;
    if (result == instruction)
        return simplified(out->function, instruction);
    ir_remove(instruction);
    return result;
}

Value *emitter_copy(Emitter *out, const Value *model, Type type, Value *const *operands, uint32_t count) {
    Value *copy = ir_build(&out->builder, model->operation, type, operands, count);
    copy->predicate = model->predicate;
    copy->intrinsic = model->intrinsic;
    copy->flags = model->flags;
    copy->index = model->index;
    copy->bits = model->bits;
    return copy;
}

Value *emitter_result(Emitter *out, Value *results, uint32_t index, Type type) {
    Value *result = ir_build_unary(&out->builder, OP_RESULT, type, results);
    result->index = index;
    return result;
}

void emitter_refuse(Emitter *out, const char *what, Type type) {

    context_fail(out->function->context, out->builder.location, "%s of type %s is not supported on %s", what,
                 ir_type_name(out->scratch, out->function->module, type), out->target->name);
}

Value *emitter_signed_constant(Emitter *out, Type type, int64_t number) {
    if (type.bits <= 64)
        return constant(out, type, (uint64_t)number);
    size_t count = BIT_WORDS(type.bits);
    uint64_t *words = NEW_UNSET(out->scratch, uint64_t, count);
    memset(words, number < 0 ? 0xff : 0, count * sizeof *words);
    words[0] = (uint64_t)number;
    return ir_wide_constant(out->function, type, words);
}

static Value *finish_access(Emitter *out, Value *access, uint32_t alignment_log2, uint32_t flags) {
    access->memory.alignment_log2 = (uint8_t)alignment_log2;
    access->flags = flags & ACCESS_FLAGS;
    return emitter_finish(out, access);
}

Value *emitter_load(Emitter *out, Type type, Value *pointer, uint32_t alignment_log2, uint32_t flags) {
    return finish_access(out, ir_build_unary(&out->builder, OP_LOAD, type, pointer), alignment_log2, flags);
}

void emitter_store(Emitter *out, Value *pointer, Value *value, uint32_t alignment_log2, uint32_t flags) {
    finish_access(out, ir_build(&out->builder, OP_STORE, VOID_TYPE, VALUES(pointer, value)), alignment_log2, flags);
}

Value *emitter_stack_object(Emitter *out, uint64_t bytes, uint32_t alignment) {
    Builder entry = ir_builder_before(out->function, out->function->first_block->first);
    Type pointer = module_pointer_type(out->function->module, SPACE_PRIVATE);
    Value *object = ir_build_unary(&entry, OP_ALLOCA, pointer, constant(out, I32_TYPE, bytes));
    object->memory.alignment_log2 = (uint8_t)trailing_zeros(alignment);
    return object;
}
