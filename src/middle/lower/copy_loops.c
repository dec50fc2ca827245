/* memcpy, memmove and memset that are long or of unknown length, and masked accesses. */
#include "middle/lower/accesses.h"
#include "middle/lower/buffers.h"
#include "middle/lower/flow.h"
#include "middle/lower/parts.h"

/* How many of the widest accesses a trip makes, where the length is known to be long. */
enum { ACCESSES_PER_TRIP = 4 };

static Value *at_offset(Emitter *out, Value *pointer, Value *offset) {
    uint32_t bits = module_index_bits(out->function->module, pointer->type.space);
    return binary(out, OP_POINTER_ADD, pointer, resize(out, offset, bits, false));
}

/* The same intrinsic for so many bytes at an offset, which is a multiple of `granule`. */
static void transfer_piece(Emitter *out, const Value *call, Value *offset, uint64_t bytes, uint32_t granule) {
    Value *destination = at_offset(out, ir_operand(call, 0), offset);
    Value *source = is_memory_fill(call) ? ir_operand(call, 1) : at_offset(out, ir_operand(call, 1), offset);
    Value *length = constant(out, ir_operand(call, 2)->type, bytes);
    Value *piece = emitter_copy(out, call, VOID_TYPE, VALUES(destination, source, length, ir_operand(call, 3)));
    piece->memory.alignment_log2 = alignment_log2_at(call->memory.alignment_log2, granule);
    piece->memory.source_alignment_log2 = alignment_log2_at(call->memory.source_alignment_log2, granule);
}

typedef struct {
    Value *start, *end;
    uint32_t step; /* divides both */
} Span;

static void transfer_in_loop(Emitter *out, const Value *call, Span span, bool goes_backward) {
    bool may_be_empty = !ir_is_constant(span.end);
    Conditional guard = {0};
    if (may_be_empty)
        guard = flow_begin_if(out, compare(out, ICMP_NE, span.start, span.end));
    flow_begin_loop(out);
    Value *position = flow_loop_variable(out, goes_backward ? span.end : span.start);
    Value *next = with_constant(out, goes_backward ? OP_SUB : OP_ADD, position, span.step);
    transfer_piece(out, call, goes_backward ? next : position, span.step, span.step);
    flow_end_loop(out, compare(out, ICMP_NE, next, goes_backward ? span.start : span.end));
    flow_set_next(position, next);
    if (may_be_empty)
        flow_end_if(out, &guard, NULL, NULL);
}

static void transfer_tail(Emitter *out, const Value *call, Span body, Value *length, bool goes_backward) {
    if (body.step == 1)
        return;
    if (!ir_is_constant(length))
        transfer_in_loop(out, call, (Span){body.end, length, 1}, goes_backward);
    else if (length->bits > body.end->bits)
        transfer_piece(out, call, body.end, length->bits - body.end->bits, body.step);
}

static void transfer(Emitter *out, const Value *call, Span body, Value *length, bool goes_backward) {
    if (goes_backward)
        transfer_tail(out, call, body, length, true);
    transfer_in_loop(out, call, body, goes_backward);
    if (!goes_backward)
        transfer_tail(out, call, body, length, false);
}

static bool is_in_global_memory(AddressSpace space) {
    return space != SPACE_LOCAL && space != SPACE_REGION && space != SPACE_PRIVATE;
}

/* Whether the destination is above the source, or NULL where they cannot overlap. A flat pointer is compared in the
 * other's space: if it is not in that space, either direction will do. */
static Value *must_go_backward(Emitter *out, const Value *call) {
    Value *destination = ir_operand(call, 0);
    Value *source = ir_operand(call, 1);
    AddressSpace to = destination->type.space;
    AddressSpace from = source->type.space;
    bool may_overlap =
        to == from || to == SPACE_FLAT || from == SPACE_FLAT || (is_in_global_memory(to) && is_in_global_memory(from));
    if (call->intrinsic != INTRINSIC_MEMMOVE || !may_overlap || from == SPACE_CONSTANT || from == SPACE_CONSTANT_32)
        return NULL;
    if (is_buffer_pointer(destination->type) || is_buffer_pointer(source->type)) {
        Value *address = global_address_of(out, destination);
        return compare(out, ICMP_UGT, address, global_address_of(out, source));
    }
    Type common = to == SPACE_FLAT ? source->type : destination->type;
    destination = convert(out, OP_SPACE_CAST, common, destination);
    return compare(out, ICMP_UGT, destination, convert(out, OP_SPACE_CAST, common, source));
}

/* The length, in a word where that must hold it. */
static Value *narrowed_length(Emitter *out, const Value *call) {
    Value *length = ir_operand(call, 2);
    if (ir_is_constant(length))
        return constant(out, length->bits <= UINT32_MAX ? I32_TYPE : I64_TYPE, length->bits);
    bool fits_word = length->type.bits <= WORD_BITS || ir_operand(call, 0)->type.bits == WORD_BITS ||
                     (!is_memory_fill(call) && ir_operand(call, 1)->type.bits == WORD_BITS);
    return resize(out, length, fits_word ? WORD_BITS : 64, false);
}

Value *expand_memory_intrinsic(Emitter *out, Value *call) {
    uint32_t access = memory_intrinsic_step(out, call, 0, MOST_ACCESS_BYTES);
    Value *length = ir_operand(call, 2);
    if (ir_is_constant(length) && length->bits <= (uint64_t)access * MOST_UNROLLED_ACCESSES)
        return call;
    flow_open(out, call);
    length = narrowed_length(out, call);
    Span body = {.start = constant(out, length->type, 0), .step = 1U << (bit_length(access) - 1)};
    if (ir_is_constant(length)) {
        body.step *= ACCESSES_PER_TRIP;
        body.end = constant(out, length->type, length->bits - length->bits % body.step);
    } else {
        body.end = binary(out, OP_AND, length, emitter_signed_constant(out, length->type, -(int64_t)body.step));
    }
    Value *goes_backward = must_go_backward(out, call);
    Conditional direction = {0};
    if (goes_backward) {
        direction = flow_begin_if(out, goes_backward);
        transfer(out, call, body, length, true);
        flow_begin_else(out, &direction);
    }
    transfer(out, call, body, length, false);
    if (goes_backward)
        flow_end_if(out, &direction, NULL, NULL);
    flow_close(out, call);
    return NULL;
}

Value *expand_masked_access(Emitter *out, Value *call) {
    bool is_store = call->type.kind == TYPE_VOID;
    Value *pointers = ir_operand(call, is_store);
    Value *mask = ir_operand(call, is_store + 1);
    Value *data = ir_operand(call, is_store ? 0 : 2);
    Type element = type_element(data->type);
    if (element.bits % 8 && !pointers->type.lanes)
        emitter_refuse(out, "a masked access", data->type);
    Value **lanes = new_value_list(out, data->type.lanes);
    flow_open(out, call);
    FOR_EACH_INDEX (lane, data->type.lanes) {
        uint32_t offset = pointers->type.lanes ? 0 : lane * (element.bits / 8);
        uint32_t alignment_log2 = alignment_log2_at(call->memory.alignment_log2, offset);
        Value *given = lane_at(out, data, lane);
        Conditional enabled = flow_begin_if(out, lane_at(out, mask, lane));
        Value *pointer = pointers->type.lanes ? lane_at(out, pointers, lane) : offset_pointer(out, pointers, offset);
        Value *loaded = is_store ? NULL : emitter_load(out, element, pointer, alignment_log2, call->flags);
        if (is_store)
            emitter_store(out, pointer, given, alignment_log2, call->flags);
        lanes[lane] = flow_end_if(out, &enabled, loaded, given);
    }
    flow_close(out, call);
    return is_store ? NULL : operate(out, OP_BUILD_VECTOR, data->type, lanes, data->type.lanes);
}
