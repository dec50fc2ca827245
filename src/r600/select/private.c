/* Private memory is registers. AR indexes the register but not the channel, so a small frame has one word in each
 * register. A larger one has four, and an access whose channel is not known goes through all of them.
 *
 * A store of less than a word reads the word, merges and writes it. Each of those is an ordinary access to private
 * memory, and all such accesses keep their order, so stores that share a word cannot undo each other. */
#include "ir/build.h"
#include "r600/select/selector.h"

enum { LARGEST_NARROW_FRAME = 96, REGISTER_BYTES = R600_CHANNELS * WORD_BYTES };

/* A word of the frame, or the registers that may hold it. */
typedef struct {
    Operand index; /* added to the register; OPERAND_NONE where there is none */
    uint32_t gpr;
    uint32_t channel; /* or NO_CHANNEL */
} Place;

static uint64_t place_alloca(Selector *selector, const Value *alloca, uint64_t used) {
    Machine *machine = selector->machine;
    const Value *size = ir_operand(alloca, 0);
    selector->builder.location = alloca->location;
    if (!ir_is_constant(size) || alloca->block->loop)
        r600_refuse(selector, "a dynamic alloca");
    uint64_t address = round_up(used, MAX(UINT64_C(1) << alloca->memory.alignment_log2, WORD_BYTES));
    uint32_t room = (USABLE_GPRS - machine->input_gprs) * REGISTER_BYTES;
    if (size->bits > room || address + size->bits > room)
        context_fail(machine->context, alloca->location,
                     "private memory is kept in registers, and %s has room for only %u bytes", machine->target->name,
                     room);
    set_word(selector, alloca, literal((uint32_t)address));
    return address + size->bits;
}

void r600_place_frame(Selector *selector) {
    Machine *machine = selector->machine;
    uint64_t used = 0;
    FOR_EACH_BLOCK (block, machine->function) {
        for (const Value *value = block->first; value; value = value->next) {
            if (value->operation == OP_ALLOCA)
                used = place_alloca(selector, value, used);
        }
    }
    uint32_t words = (uint32_t)round_up(used, WORD_BYTES) / WORD_BYTES;
    machine->frame_channels = words > LARGEST_NARROW_FRAME ? R600_CHANNELS : 1;
    machine->frame_gprs = (words + machine->frame_channels - 1) / machine->frame_channels;
}

static Place find_place(Selector *selector, Operand address, uint32_t alignment) {
    const Machine *machine = selector->machine;
    uint32_t stride = machine->frame_channels * WORD_BYTES;
    Place place = {.channel = R600_W};
    if (address.kind == OPERAND_LITERAL) {
        place.gpr = address.value / stride;
        place.channel = machine->frame_channels > 1 ? address.value % stride / WORD_BYTES : R600_W;
        return place;
    }
    /* Most of the first generation index by another instruction and mode, which are not in the tables. */
    if (machine->family == R600_FAMILY_R600)
        r600_refuse(selector, "private memory with an index that is not a constant");
    const Node *sum = r600_made_by(&selector->builder, address, R600_ADD_INT);
    if (sum && sum->operands[1].kind == OPERAND_LITERAL && sum->operands[1].value % stride == 0 &&
        sum->operands[1].value / stride < machine->frame_gprs) {
        place.gpr = sum->operands[1].value / stride;
        address = sum->operands[0];
    }
    place.index = r600_binary(&selector->builder, R600_ASHR, address, literal(trailing_zeros(stride)));
    if (machine->frame_channels > 1)
        place.channel = alignment >= REGISTER_BYTES ? R600_X : NO_CHANNEL;
    return place;
}

static Operand frame_operand(const Selector *selector, Place place) {
    return (Operand){.kind = place.index.kind == OPERAND_NONE ? OPERAND_FRAME : OPERAND_INDEXED_FRAME,
                     .value = (selector->machine->input_gprs + place.gpr) * R600_CHANNELS + place.channel};
}

/* A move to or from the frame, or the instruction that sets AR for one. */
static Node *begin_access(Selector *selector, Place place, Operand source) {
    bool is_indexed = place.index.kind != OPERAND_NONE;
    Node *node = r600_make_node(&selector->builder, is_indexed ? R600_MOVA_INT : R600_MOV);
    node->operands[0] = is_indexed ? place.index : source;
    node->reads = 1 << EFFECT_PRIVATE;
    r600_append(&selector->builder, node);
    return node;
}

static Operand read_place(Selector *selector, Place place) {
    if (place.gpr >= selector->machine->frame_gprs)
        return literal(0); /* outside every alloca, and so undefined */
    Operand source = frame_operand(selector, place);
    Node *node = begin_access(selector, place, source);
    return node->opcode == R600_MOV ? r600_add_result(&selector->builder, node)
                                    : r600_follow_with_move(selector, node, source);
}

/* A follower cannot count on a constant's being locked, so it takes a copy. */
static void write_place(Selector *selector, Place place, Operand data) {
    NodeBuilder *builder = &selector->builder;
    if (place.gpr >= selector->machine->frame_gprs)
        return;
    data = r600_plain(builder, data);
    if (data.kind == OPERAND_CONSTANT && place.index.kind != OPERAND_NONE)
        data = r600_unary(builder, R600_MOV, data);
    Node *node = begin_access(selector, place, data);
    node->writes = node->reads;
    if (node->opcode != R600_MOV) {
        node = node->follower = r600_make_node(builder, R600_MOV);
        node->operands[0] = data;
    }
    node->results[node->result_count++] = frame_operand(selector, place);
}

static Operand is_in_channel(NodeBuilder *builder, Operand address, uint32_t channel) {
    return r600_binary(builder, R600_SETE_INT, r600_extract(builder, address, 2, 2, false), literal(channel));
}

Operand r600_load_private(Selector *selector, Operand address, uint32_t alignment) {
    Place place = find_place(selector, address, alignment);
    if (place.channel != NO_CHANNEL)
        return read_place(selector, place);
    place.channel = R600_X;
    Operand word = read_place(selector, place);
    while (++place.channel < R600_CHANNELS) {
        Operand is_here = is_in_channel(&selector->builder, address, place.channel);
        word = r600_choose(&selector->builder, is_here, read_place(selector, place), word);
    }
    return word;
}

void r600_store_private(Selector *selector, Operand address, uint32_t alignment, Operand data, uint32_t bytes) {
    NodeBuilder *builder = &selector->builder;
    Operand offset = r600_bit_offset(selector, address, alignment);
    Operand mask = r600_binary(builder, R600_LSHL, literal((uint32_t)low_bits(bytes * 8)), offset);
    data = r600_binary(builder, R600_LSHL, data, offset);
    Place place = find_place(selector, address, alignment);
    if (place.channel != NO_CHANNEL) {
        write_place(selector, place,
                    bytes < WORD_BYTES ? r600_merge_bits(builder, mask, data, read_place(selector, place)) : data);
        return;
    }
    for (place.channel = R600_X; place.channel < R600_CHANNELS; place.channel++) {
        Operand here = r600_choose(builder, is_in_channel(builder, address, place.channel), mask, literal(0));
        write_place(selector, place, r600_merge_bits(builder, here, data, read_place(selector, place)));
    }
}
