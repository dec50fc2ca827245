/* lower_stack_use. As in LLVM, the extra arguments of a variadic call lie in the caller's frame, each at a multiple of
 * four bytes; the callee gets their flat address as one more argument, and a va_list is such an address. */
#include "middle/lower/emit.h"
#include "middle/lower/lower.h"

enum { SLOT_ALIGNMENT_LOG2 = 2, SLOT_ALIGNMENT = 1 << SLOT_ALIGNMENT_LOG2 };

static Type list_type(const Module *module) {
    return module_pointer_type(module, SPACE_FLAT);
}

static void replace_extra_parameters(Signature *signature, uint32_t fixed_count, Module *module) {
    Parameter *parameters = NEW_ARRAY(module->arena, Parameter, fixed_count + 1);
    FOR_EACH_INDEX (index, fixed_count)
        parameters[index] = signature->parameters[index];
    parameters[fixed_count].type = list_type(module);
    signature->parameters = parameters;
    signature->parameter_count = fixed_count + 1;
    signature->is_variadic = false;
}

static void add_list_argument(Function *function) {
    uint32_t count = function->signature.parameter_count;
    replace_extra_parameters(&function->signature, count, function->module);
    if (!function->global->is_defined)
        return;
    Value **arguments = NEW_ARRAY(function->arena, Value *, count + 1);
    FOR_EACH_INDEX (index, count)
        arguments[index] = function->arguments[index];
    arguments[count] = ir_create(function, OP_ARGUMENT, list_type(function->module), 0);
    arguments[count]->index = count;
    function->arguments = arguments;
}

static uint64_t slot_size(const Module *module, Type type) {
    return round_up(module_size_of(module, type), SLOT_ALIGNMENT);
}

static bool is_passed_by_address(const Parameter *parameter) {
    return parameter->flags & (PARAMETER_BY_VALUE | PARAMETER_BY_REFERENCE);
}

static Type slot_type(const Parameter *parameter) {
    return is_passed_by_address(parameter) ? parameter->pointee : parameter->type;
}

static void fill_slot(Emitter *out, Value *slot, const Parameter *parameter, Value *argument) {
    if (!is_passed_by_address(parameter)) {
        emitter_store(out, slot, argument, SLOT_ALIGNMENT_LOG2, 0);
        return;
    }
    Value *size = constant(out, I64_TYPE, module_size_of(out->function->module, parameter->pointee));
    Value *copy = invoke(out, INTRINSIC_MEMCPY, VOID_TYPE, VALUES(slot, argument, size, constant(out, I1_TYPE, 0)));
    copy->memory.alignment_log2 = SLOT_ALIGNMENT_LOG2;
    copy->memory.source_alignment_log2 = (uint8_t)trailing_zeros(MAX(parameter->alignment, 1));
}

static Value *store_extra_arguments(Emitter *out, const Value *call) {
    const Module *module = out->function->module;
    const Signature *signature = &call->call->signature;
    uint64_t size = 0;
    for (uint32_t index = call->call->fixed_count; index < signature->parameter_count; index++)
        size += slot_size(module, slot_type(&signature->parameters[index]));
    Value *slots = emitter_stack_object(out, MAX(size, SLOT_ALIGNMENT), SLOT_ALIGNMENT);
    uint64_t offset = 0;
    for (uint32_t index = call->call->fixed_count; index < signature->parameter_count; index++) {
        fill_slot(out, offset_pointer(out, slots, offset), &signature->parameters[index], ir_operand(call, index + 1));
        offset += slot_size(module, slot_type(&signature->parameters[index]));
    }
    return convert(out, OP_SPACE_CAST, list_type(module), slots);
}

static Value *lower_variadic_call(Emitter *out, const Value *call) {
    uint32_t fixed_count = call->call->fixed_count;
    Value **operands = NEW_ARRAY(out->scratch, Value *, fixed_count + 2);
    FOR_EACH_INDEX (index, fixed_count + 1)
        operands[index] = ir_operand(call, index);
    operands[fixed_count + 1] = store_extra_arguments(out, call);
    CallInfo *info = arena_copy(out->function->arena, call->call, sizeof *info);
    replace_extra_parameters(&info->signature, fixed_count, out->function->module);
    info->fixed_count++;
    info->attributes &= ~(uint32_t)ATTRIBUTE_NEVER_READS;
    info->is_tail = info->must_tail = false;
    Value *fixed = emitter_copy(out, call, call->type, operands, fixed_count + 2);
    fixed->call = info;
    return fixed;
}

static Value *load_list(Emitter *out, Value *address) {
    return emitter_load(out, list_type(out->function->module), address, SLOT_ALIGNMENT_LOG2, 0);
}

static Value *take_argument(Emitter *out, const Value *instruction) {
    Value *list = load_list(out, ir_operand(instruction, 0));
    Value *rest = offset_pointer(out, list, slot_size(out->function->module, instruction->type));
    emitter_store(out, ir_operand(instruction, 0), rest, SLOT_ALIGNMENT_LOG2, 0);
    return emitter_load(out, instruction->type, list, SLOT_ALIGNMENT_LOG2, 0);
}

static Value *lower_list_intrinsic(Emitter *out, Value *call, Value *list_argument) {
    switch (call->intrinsic) {
    case INTRINSIC_VA_START:
        if (!list_argument)
            context_fail(out->function->context, call->location, "llvm.va_start in a function that is not variadic");
        emitter_store(out, ir_operand(call, 0), list_argument, SLOT_ALIGNMENT_LOG2, 0);
        return NULL;
    case INTRINSIC_VA_COPY:
        emitter_store(out, ir_operand(call, 0), load_list(out, ir_operand(call, 1)), SLOT_ALIGNMENT_LOG2, 0);
        return NULL;
    case INTRINSIC_VA_END: return NULL;
    default: return call;
    }
}

static Value *lower_instruction(Emitter *out, Value *instruction, Value *list_argument) {
    emitter_move_before(out, instruction);
    switch (instruction->operation) {
    case OP_VA_ARG: return take_argument(out, instruction);
    case OP_CALL: return instruction->call->signature.is_variadic ? lower_variadic_call(out, instruction) : instruction;
    case OP_INTRINSIC: return lower_list_intrinsic(out, instruction, list_argument);
    default: return instruction;
    }
}

static void lower_function(Function *function, const Target *target) {
    bool is_variadic = function->signature.is_variadic;
    if (is_variadic)
        add_list_argument(function);
    if (!function->global->is_defined)
        return;
    Value *list_argument = is_variadic ? function->arguments[function->signature.parameter_count - 1] : NULL;
    Emitter out = emitter_create(function, target, NULL);
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block)
            replace_lowered(instruction, lower_instruction(&out, instruction, list_argument));
    }
}

void lower_stack_use(Module *module, const MiddleOptions *options) {
    ArenaMark mark = arena_mark(module->context->scratch);
    FOR_EACH_INDEX (index, module->globals.count) {
        const Global *global = module->globals.items[index];
        if (global->kind == GLOBAL_FUNCTION)
            lower_function(global->function, options->target);
    }
    arena_release(module->context->scratch, mark);
}
