#include "r600/select/selector.h"

enum { TEXEL_OFFSET_BITS = 5, LAST_EXPORT_TYPE = 2 };

/* One instruction, with the intrinsic's operands in order. */
static const struct {
    uint16_t intrinsic, opcode;
} direct_rows[] = {
    {INTRINSIC_SMIN, R600_MIN_INT},
    {INTRINSIC_SMAX, R600_MAX_INT},
    {INTRINSIC_UMIN, R600_MIN_UINT},
    {INTRINSIC_UMAX, R600_MAX_UINT},
    {INTRINSIC_CTPOP, R600_BCNT_INT},
    {INTRINSIC_CTLZ, R600_FFBH_UINT},
    {INTRINSIC_CTTZ, R600_FFBL_INT},
    {INTRINSIC_BITREVERSE, R600_BFREV_INT},
    {INTRINSIC_FMULADD, R600_MULADD_IEEE},
    {INTRINSIC_MINNUM, R600_MIN_DX10},
    {INTRINSIC_MAXNUM, R600_MAX_DX10},
    {INTRINSIC_FLOOR, R600_FLOOR},
    {INTRINSIC_CEIL, R600_CEIL},
    {INTRINSIC_TRUNC, R600_TRUNC},
    {INTRINSIC_ROUNDEVEN, R600_RNDNE},
    {INTRINSIC_SQRT, R600_SQRT_IEEE},
    {INTRINSIC_EXP2, R600_EXP_IEEE},
    {INTRINSIC_LOG2, R600_LOG_IEEE},
    {INTRINSIC_CONVERT_FROM_FP16, R600_FLT16_TO_FLT32},
    {INTRINSIC_CONVERT_TO_FP16, R600_FLT32_TO_FLT16},
    {INTRINSIC_R600_RECIPSQRT_IEEE, R600_RECIPSQRT_IEEE},
    {INTRINSIC_R600_RECIPSQRT_CLAMPED, R600_RECIPSQRT_CLAMPED},
    {INTRINSIC_AMDGCN_RCP, R600_RECIP_IEEE},
    {INTRINSIC_AMDGCN_RSQ, R600_RECIPSQRT_IEEE},
    {INTRINSIC_AMDGCN_SQRT, R600_SQRT_IEEE},
    {INTRINSIC_AMDGCN_EXP2, R600_EXP_IEEE},
    {INTRINSIC_AMDGCN_LOG, R600_LOG_IEEE},
    {INTRINSIC_AMDGCN_FRACT, R600_FRACT},
    {INTRINSIC_AMDGCN_FMAD_FTZ, R600_MULADD_IEEE},
    {INTRINSIC_AMDGCN_SFFBH, R600_FFBH_INT},
};

/* Each is the X of three. */
static const struct {
    uint16_t intrinsic;
    bool is_register;
    uint8_t place; /* a register, or the first of three words of the argument buffer */
} grid_rows[] = {
    {INTRINSIC_R600_READ_TIDIG_X, true, LOCAL_ID_GPR},
    {INTRINSIC_R600_READ_TGID_X, true, GROUP_ID_GPR},
    {INTRINSIC_AMDGCN_WORKITEM_ID_X, true, LOCAL_ID_GPR},
    {INTRINSIC_AMDGCN_WORKGROUP_ID_X, true, GROUP_ID_GPR},
    {INTRINSIC_R600_READ_NGROUPS_X, false, GROUP_COUNT_WORD},
    {INTRINSIC_R600_READ_GLOBAL_SIZE_X, false, GRID_SIZE_WORD},
    {INTRINSIC_R600_READ_LOCAL_SIZE_X, false, GROUP_SIZE_WORD},
};

static const struct {
    uint16_t intrinsic, opcode;
} texture_rows[] = {
    {INTRINSIC_R600_TEX, R600_TEX_SAMPLE},
    {INTRINSIC_R600_TEXC, R600_TEX_SAMPLE_C},
    {INTRINSIC_R600_TXL, R600_TEX_SAMPLE_L},
    {INTRINSIC_R600_TXLC, R600_TEX_SAMPLE_C_L},
    {INTRINSIC_R600_TXB, R600_TEX_SAMPLE_LB},
    {INTRINSIC_R600_TXBC, R600_TEX_SAMPLE_C_LB},
    {INTRINSIC_R600_DDX, R600_TEX_GET_GRADIENTS_H},
    {INTRINSIC_R600_DDY, R600_TEX_GET_GRADIENTS_V},
    {INTRINSIC_R600_TXF, R600_TEX_LD},
    {INTRINSIC_R600_TXQ, R600_TEX_GET_TEXTURE_RESINFO},
};

static uint32_t constant_operand(const Value *value, uint32_t index) {
    return (uint32_t)ir_operand(value, index)->bits;
}

static void select_direct(Selector *selector, const Value *value, R600Opcode opcode) {
    Operand sources[R600_MOST_SOURCES] = {{0}};
    FOR_EACH_INDEX (index, r600_rows[opcode].operands)
        sources[index] = operand_word(selector, value, index);
    set_word(selector, value, r600_instruction(&selector->builder, opcode, sources[0], sources[1], sources[2]));
}

/* A node whose first operands are the four words of each of the intrinsic's first vectors. */
static Node *take_vectors(Selector *selector, const Value *value, R600Opcode opcode, uint32_t vectors) {
    NodeBuilder *builder = &selector->builder;
    Node *node = r600_make_node(builder, opcode);
    node->operand_count = (uint8_t)(vectors * R600_CHANNELS);
    FOR_EACH_INDEX (index, node->operand_count)
        node->operands[index] =
            r600_plain(builder, r600_word(selector, ir_operand(value, index / R600_CHANNELS), index % R600_CHANNELS));
    if (r600_section(opcode) == R600_IN_FLOW)
        node->writes = 1 << EFFECT_GLOBAL;
    r600_append(builder, node);
    return node;
}

static void select_texture(Selector *selector, const Value *value, R600Opcode opcode) {
    Node *node = take_vectors(selector, value, opcode, 1);
    R600Instruction *fetch = node->details;
    uint32_t next = 1;
    FOR_EACH_INDEX (axis, COUNT_OF(fetch->fetch.texel_offsets))
        fetch->fetch.texel_offsets[axis] = constant_operand(value, next++) & (uint32_t)low_bits(TEXEL_OFFSET_BITS);
    fetch->fetch.resource = constant_operand(value, next++);
    fetch->fetch.sampler = constant_operand(value, next++);
    Operand *words = r600_new_words(selector, value);
    FOR_EACH_INDEX (channel, R600_CHANNELS) {
        fetch->fetch.is_normalised[channel] = constant_operand(value, next++);
        words[channel] = r600_add_result(&selector->builder, node);
    }
}

static bool select_by_table(Selector *selector, const Value *value) {
    FOR_EACH_INDEX (row, COUNT_OF(direct_rows)) {
        if (direct_rows[row].intrinsic == value->intrinsic) {
            select_direct(selector, value, direct_rows[row].opcode);
            return true;
        }
    }
    FOR_EACH_INDEX (row, COUNT_OF(grid_rows)) {
        uint32_t axis = (uint32_t)(value->intrinsic - grid_rows[row].intrinsic);
        uint32_t place = grid_rows[row].place;
        if (axis <= R600_Z) {
            set_word(selector, value,
                     grid_rows[row].is_register ? input_word(selector, place, axis) : argument_word(place + axis));
            return true;
        }
    }
    FOR_EACH_INDEX (row, COUNT_OF(texture_rows)) {
        if (texture_rows[row].intrinsic == value->intrinsic) {
            select_texture(selector, value, texture_rows[row].opcode);
            return true;
        }
    }
    return false;
}

static void select_export(Selector *selector, const Value *value) {
    R600Instruction *export = take_vectors(selector, value, R600_CF_EXPORT, 1)->details;
    export->flow.address = constant_operand(value, 1);
    export->flow.export_type = constant_operand(value, 2);
    if (export->flow.export_type > LAST_EXPORT_TYPE)
        r600_refuse(selector, "an export that is no pixel, position or parameter");
    FOR_EACH_INDEX (channel, R600_CHANNELS)
        export->flow.swizzle[channel] = channel;
}

static void select_kill(Selector *selector, const Value *value) {
    Node *node = r600_make_node(&selector->builder, R600_KILLGT);
    r600_set_sources(&selector->builder, node, literal(0), operand_word(selector, value, 0), NO_OPERAND);
    node->writes = 1 << EFFECT_GLOBAL;
    r600_append(&selector->builder, node);
    selector->machine->resources.kills_pixels = true;
}

static Operand dot_product(Selector *selector, const Value *value) {
    Operand sum = NO_OPERAND;
    FOR_EACH_INDEX (index, R600_CHANNELS) {
        Operand a = r600_word(selector, ir_operand(value, 0), index);
        Operand b = r600_word(selector, ir_operand(value, 1), index);
        sum = r600_instruction(&selector->builder, index ? R600_MULADD : R600_MUL, a, b, sum);
    }
    return sum;
}

/* The hardware takes an angle within half a turn of zero: R600 in radians, and the later chips in turns. */
static Operand sine_or_cosine(NodeBuilder *builder, R600Opcode opcode, Operand radians) {
    static const float TURN = 6.28318531f;
    Operand turns = r600_instruction(builder, R600_MULADD_IEEE, radians, float_literal(1 / TURN), float_literal(0.5f));
    Operand angle = r600_binary(builder, R600_ADD, r600_unary(builder, R600_FRACT, turns), float_literal(-0.5f));
    if (builder->machine->family == R600_FAMILY_R600)
        angle = r600_binary(builder, R600_MUL_IEEE, angle, float_literal(TURN));
    return r600_unary(builder, opcode, angle);
}

static uint32_t implicit_argument_offset(const Function *function) {
    return FIRST_ARGUMENT_WORD * WORD_BYTES + (uint32_t)round_up(function->explicit_kernarg_bytes, WORD_BYTES);
}

/* NO_OPERAND for an intrinsic that is not one of these. */
static Operand compute(Selector *selector, const Value *value) {
    NodeBuilder *builder = &selector->builder;
    switch (value->intrinsic) {
    case INTRINSIC_FABS: return r600_absolute(operand_word(selector, value, 0));
    case INTRINSIC_SIN: return sine_or_cosine(builder, R600_SIN, operand_word(selector, value, 0));
    case INTRINSIC_COS: return sine_or_cosine(builder, R600_COS, operand_word(selector, value, 0));
    case INTRINSIC_COPYSIGN:
        return r600_merge_bits(builder, literal(~SIGN_BIT), operand_word(selector, value, 0),
                               operand_word(selector, value, 1));
    case INTRINSIC_FSHR:
        return r600_funnel_right(builder, operand_word(selector, value, 0), operand_word(selector, value, 1),
                                 operand_word(selector, value, 2));
    case INTRINSIC_R600_DOT4: return dot_product(selector, value);
    case INTRINSIC_AMDGCN_KERNARG_SEGMENT_PTR: return literal(0);
    case INTRINSIC_R600_IMPLICITARG_PTR: return literal(implicit_argument_offset(selector->machine->function));
    default: return NO_OPERAND;
    }
}

static bool select_other(Selector *selector, const Value *value) {
    switch (value->intrinsic) {
    case INTRINSIC_FMA:
        if (!target_has(selector->machine->target, FEATURE_FMAF))
            return false;
        select_direct(selector, value, R600_FMA);
        return true;
    case INTRINSIC_R600_GROUP_BARRIER: r600_order_memory(selector, R600_GROUP_BARRIER); return true;
    case INTRINSIC_R600_STORE_SWIZZLE: select_export(selector, value); return true;
    case INTRINSIC_R600_KILL: select_kill(selector, value); return true;
    case INTRINSIC_R600_RAT_STORE_TYPED:
        take_vectors(selector, value, R600_RAT_STORE_TYPED, 2)->details->flow.resource = constant_operand(value, 2);
        return true;
    default: {
        Operand word = compute(selector, value);
        if (word.kind != OPERAND_NONE)
            set_word(selector, value, word);
        return word.kind != OPERAND_NONE;
    }
    }
}

void r600_select_intrinsic(Selector *selector, const Value *value) {
    if (value->type.kind == TYPE_FLOAT && value->type.bits > WORD_BITS)
        r600_refuse(selector, "double-precision arithmetic");
    if (!select_by_table(selector, value) && !select_other(selector, value))
        r600_refuse(selector, intrinsic_name(selector->machine->arena, value->intrinsic));
}
