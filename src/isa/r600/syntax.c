#include "isa/r600/syntax.h"

// clang-format off
#define TEXT(text)             {PIECE_TEXT, 0, text}
#define NUMBER(text, member)   {PIECE_NUMBER, R600_FIELD(member), text}
#define OPTIONAL(text, member) {PIECE_OPTIONAL, R600_FIELD(member), text}
#define CHOICE(member, texts)  {PIECE_CHOICE, R600_FIELD(member), texts}
#define PIECE(kind, member)    {PIECE_##kind, R600_FIELD(member), ""}
#define PIECES(...)            (const R600Piece[]){__VA_ARGS__, {PIECE_END, 0, ""}}

#define LAST CHOICE(alu.last, "   | * ")
#define SOURCES \
    PIECE(SOURCES, alu.sources), CHOICE(alu.predicate, "|?| Pred_sel_zero| Pred_sel_one"), \
    CHOICE(alu.bank_swizzle, "| BS:VEC_021/SCL_122| BS:VEC_120/SCL_212| BS:VEC_102/SCL_221| BS:VEC_201| BS:VEC_210")
#define DATA        NUMBER(" T", gpr)
#define INDEX       NUMBER(", T", flow.index_gpr), TEXT(".X")
#define ACKNOWLEDGE CHOICE(flow.acknowledge, "| ACK")
#define NORMALISED(channel) CHOICE(fetch.is_normalised[channel], "U|N")

static const R600Piece *const syntaxes[R600_FORMAT_COUNT] = {
    [R600_FORMAT_OP2] = PIECES(
        CHOICE(alu.clamp, "|_SAT"), LAST, CHOICE(alu.update_exec, "|ExecMask,"), CHOICE(alu.update_predicate, "|Pred,"),
        PIECE(DESTINATION, gpr), CHOICE(alu.write, " (MASKED)|"), CHOICE(alu.relative, "|+"),
        CHOICE(alu.output_modifier, "| * 2.0| * 4.0| / 2.0"), TEXT(", "), SOURCES),
    [R600_FORMAT_OP3] = PIECES(
        CHOICE(alu.clamp, "|_SAT"), LAST, PIECE(DESTINATION, gpr), CHOICE(alu.relative, "|+"), TEXT(", "), SOURCES),
    [R600_FORMAT_LDS]        = PIECES(LAST, SOURCES),
    [R600_FORMAT_LDS_RETURN] = PIECES(LAST, TEXT("OQAP, "), SOURCES),

    [R600_FORMAT_VERTEX] = PIECES(
        DATA, TEXT("."), PIECE(SHORT_SWIZZLE, fetch.result), NUMBER(", T", fetch.address_gpr),
        CHOICE(fetch.address[0], ".X|.Y|.Z|.W"), NUMBER(", ", fetch.offset), NUMBER(", #", fetch.resource)),
    [R600_FORMAT_TEXTURE] = PIECES(
        DATA, TEXT("."), PIECE(SWIZZLE, fetch.result), NUMBER(", T", fetch.address_gpr), TEXT("."),
        PIECE(SWIZZLE, fetch.address), NUMBER(" RID:", fetch.resource), NUMBER(" SID:", fetch.sampler), TEXT(" CT:"),
        NORMALISED(0), NORMALISED(1), NORMALISED(2), NORMALISED(3), OPTIONAL(" OX:", fetch.texel_offsets[0]),
        OPTIONAL(" OY:", fetch.texel_offsets[1]), OPTIONAL(" OZ:", fetch.texel_offsets[2])),

    [R600_FORMAT_ALU_CLAUSE] = PIECES(
        NUMBER(" ", flow.count), NUMBER(", @", flow.address), TEXT(", KC0["), PIECE(LOCK, flow.locks[0]),
        TEXT("], KC1["), PIECE(LOCK, flow.locks[1]), TEXT("]")),
    [R600_FORMAT_FETCH_CLAUSE] = PIECES(NUMBER(" ", flow.count), NUMBER(" @", flow.address)),
    [R600_FORMAT_LOOP]         = PIECES(NUMBER(" @", flow.address)),
    [R600_FORMAT_BRANCH]       = PIECES(NUMBER(" @", flow.address), NUMBER(" POP:", flow.pop_count)),
    [R600_FORMAT_EXPORT] = PIECES(
        DATA, TEXT("."), PIECE(SWIZZLE, flow.swizzle), CHOICE(flow.export_type, "| POSITION| PARAMETER"),
        OPTIONAL(" BASE:", flow.address), CHOICE(flow.ends_program, "| END")),
    [R600_FORMAT_RAT_STORE] = PIECES(DATA, PIECE(MASK, flow.mask), INDEX, NUMBER(", ", flow.ends_program), ACKNOWLEDGE),
    [R600_FORMAT_RAT_DWORD] = PIECES(DATA, PIECE(MASK, flow.mask), INDEX, ACKNOWLEDGE),
    [R600_FORMAT_RAT_TYPED] = PIECES(
        NUMBER(" RAT(", flow.resource), TEXT(")"), DATA, NUMBER(", T", flow.index_gpr),
        OPTIONAL(", ", flow.ends_program), ACKNOWLEDGE),
    [R600_FORMAT_RAT_MSKOR]  = PIECES(DATA, TEXT(".XW"), INDEX, ACKNOWLEDGE),
    [R600_FORMAT_RAT_ATOMIC] = PIECES(DATA, INDEX, ACKNOWLEDGE),
};
// clang-format on

/* A name comes before any that it begins with. */
const R600SourceName r600_source_names[] = {
    {"OQAP", R600_SELECT_QUEUE_POP},
    {"OQA", R600_SELECT_QUEUE},
    {"HW_WAVE_ID", R600_SELECT_WAVE_ID},
    {"SE_ID", R600_SELECT_ENGINE_ID},
    {"0.0", R600_SELECT_ZERO},
    {"0.5", R600_SELECT_HALF},
    {"1.0", R600_SELECT_ONE},
    {"1", R600_SELECT_ONE_INT},
    {"M_1_INT", R600_SELECT_MINUS_ONE_INT},
    {"PS", R600_SELECT_PREVIOUS_SCALAR},
    {"", 0},
};

const R600Piece *r600_syntax(R600Opcode opcode) {
    static const R600Piece nothing = {PIECE_END, 0, ""};
    const R600Piece *pieces = syntaxes[r600_rows[opcode].format];
    return pieces ? pieces : &nothing;
}

const char *r600_special_destination(R600Opcode opcode) {
    if (opcode == R600_MOVA_INT)
        return "AR.x";
    return r600_sets_predicate(opcode) ? "PredicateBit" : NULL;
}

String r600_next_choice(const char **choices) {
    String choice = {*choices, strcspn(*choices, "|")};
    *choices = choice.bytes[choice.size] ? choice.bytes + choice.size + 1 : NULL;
    return choice;
}
