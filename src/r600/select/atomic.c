#include "r600/select/selector.h"

enum { WAVES_PER_ENGINE = 256, RETURNS_PER_WAVE = 64 };

/* Without a result, and with one. An exchange without one is a store. */
typedef struct {
    uint16_t local[2], global[2];
} AtomicRow;

#define ROW(lds, rat)                             \
    {                                             \
        {R600_LDS_##lds, R600_LDS_##lds##_RET}, { \
            R600_RAT_##rat, R600_RAT_##rat##_RTN  \
        }                                         \
    }

static const AtomicRow compare_exchange = ROW(CMPST, CMPXCHG_INT);
static const AtomicRow atomic_rows[] = {
    [ATOMIC_XCHG] = {{R600_LDS_WRITE, R600_LDS_WRXCHG_RET}, {R600_INVALID, R600_RAT_XCHG_INT_RTN}},
    [ATOMIC_ADD] = ROW(ADD, ADD),
    [ATOMIC_SUB] = ROW(SUB, SUB),
    [ATOMIC_AND] = ROW(AND, AND),
    [ATOMIC_OR] = ROW(OR, OR),
    [ATOMIC_XOR] = ROW(XOR, XOR),
    [ATOMIC_MAX] = ROW(MAX_INT, MAX_INT),
    [ATOMIC_MIN] = ROW(MIN_INT, MIN_INT),
    [ATOMIC_UMAX] = ROW(MAX_UINT, MAX_UINT),
    [ATOMIC_UMIN] = ROW(MIN_UINT, MIN_UINT),
    [ATOMIC_UINC_WRAP] = ROW(INC, INC_UINT),
    [ATOMIC_UDEC_WRAP] = ROW(DEC, DEC_UINT),
};

static Operand special(uint32_t select) {
    return (Operand){.kind = OPERAND_SPECIAL, .value = select};
}

/* The word of the return buffer that is this lane's. Waves take a work-group's items in order. */
static Operand return_address(Selector *selector) {
    NodeBuilder *builder = &selector->builder;
    Operand item = input_word(selector, LOCAL_ID_GPR, R600_Z);
    for (uint32_t axis = R600_Z; axis-- > 0;)
        item = r600_instruction(builder, R600_MULADD_UINT24, item, argument_word(GROUP_SIZE_WORD + axis),
                                input_word(selector, LOCAL_ID_GPR, axis));
    Operand lane = r600_binary(builder, R600_AND_INT, item, literal(selector->machine->target->wave_size - 1));
    Operand wave = r600_instruction(builder, R600_MULADD_UINT24, special(R600_SELECT_ENGINE_ID),
                                    literal(WAVES_PER_ENGINE), special(R600_SELECT_WAVE_ID));
    return r600_instruction(builder, R600_MULADD_UINT24, wave, literal(RETURNS_PER_WAVE), lane);
}

/* The old value goes to the return buffer, from which a fetch reads it. */
static Operand update_global(Selector *selector, const Value *value, R600Opcode opcode) {
    R600Family family = selector->machine->family;
    Operand data[R600_CHANNELS] = {operand_word(selector, value, value->operand_count - 1)};
    if (value->operation == OP_CMPXCHG)
        data[r600_compare_channel(family)] = operand_word(selector, value, 1);
    if (value->first_use)
        data[R600_Y] = return_address(selector);
    Operand index = r600_word_index(selector, ir_operand(value, 0));
    r600_write_global(selector, opcode ? opcode : r600_global_store(family), data, index);
    if (!value->first_use)
        return NO_OPERAND;
    Node *fetch = r600_fetch(selector, R600_VTX_READ_32, R600_BUFFER_RETURNS, data[R600_Y]);
    fetch->reads = fetch->writes = 1 << EFFECT_GLOBAL;
    return fetch->results[0];
}

void r600_select_atomic(Selector *selector, const Value *value) {
    AddressSpace space = ir_operand(value, 0)->type.space;
    r600_require_writable(selector, space);
    if (type_total_bits(value->type) != WORD_BITS || value->memory.narrow_bytes)
        r600_refuse(selector, "an atomic operation on anything but a 32-bit word");
    const AtomicRow *row = &compare_exchange;
    if (value->operation == OP_ATOMIC) {
        if (value->memory.operation >= COUNT_OF(atomic_rows) || !atomic_rows[value->memory.operation].local[0])
            r600_refuse(selector, "this atomic operation");
        row = &atomic_rows[value->memory.operation];
    }
    bool returns = value->first_use != NULL;
    if (space == SPACE_GLOBAL) {
        set_word(selector, value, update_global(selector, value, row->global[returns]));
        return;
    }
    Operand replacement = value->operation == OP_CMPXCHG ? operand_word(selector, value, 2) : NO_OPERAND;
    set_word(selector, value,
             r600_access_lds(selector, row->local[returns], operand_word(selector, value, 0),
                             operand_word(selector, value, 1), replacement));
}
