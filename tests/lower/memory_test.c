/* Loads, stores, copies and atomics of every size and alignment in each kind of memory, against the host's. */
#include "lower/rows.h"

typedef struct {
    uint32_t space;
    const char *setup; /* makes %m, the row's own 256 bytes */
    const char *declarations;
    bool is_for_r600;
} Memory;

#define LDS_SETUP "%m = getelementptr [256 x i8], ptr addrspace(3) @lds, i32 %id\n"

static const Memory memories[] = {
    {1, "%m = getelementptr i8, ptr addrspace(1) %pa, i32 0\n", NULL, true},
    {3, LDS_SETUP, "@lds = addrspace(3) global [128 x [256 x i8]] poison, align 16", true},
    {5, "%m = alloca [256 x i8], align 16, addrspace(5)\n", NULL, true},
    {7,
     "%resource = call ptr addrspace(7) @llvm.amdgcn.make.buffer.rsrc(ptr addrspace(1) %rows, "
     "i16 0, i64 32768, i32 822243244)\n"
     "%m = getelementptr [256 x i8], ptr addrspace(7) %resource, i32 %id\n",
     NULL, false},
};

/* Runs the body on a copy of the row in that memory, where ~ is the type of %m. */
static void run_in_memory(const Gpu *gpu, const Memory *memory, const char *body, Row *rows) {
    char pattern[TEXT_SIZE], pointer[TEXT_SIZE], text[TEXT_SIZE];
    const char *copy_in =
        "%in = load <64 x i32>, ptr addrspace(1) %pa, align 16\nstore volatile <64 x i32> %in, ~ %m, align 16\n";
    const char *copy_out =
        "%out = load volatile <64 x i32>, ~ %m, align 16\nstore <64 x i32> %out, ptr addrspace(1) %pa, align 16";
    bool is_in_place = memory->space == 1 || memory->space == 7;
    format_text(pattern, "%s%s%s\n%s", memory->setup, is_in_place ? "" : copy_in, body, is_in_place ? "" : copy_out);
    substitute(text, pattern, '~', format_text(pointer, "ptr addrspace(%u)", memory->space));
    run_rows(gpu, (Kernel){.body = text, .declarations = memory->declarations}, rows);
}

/* The row's bytes, as the body should leave them. */
typedef void Model(uint8_t *bytes, const void *details);

static void check_everywhere(const char *body, Model *model, const void *details) {
    static Row given[ROW_COUNT], expected[ROW_COUNT], rows[ROW_COUNT];
    fill_randomly(given, sizeof given);
    memcpy(expected, given, sizeof given);
    FOR_EACH_INDEX (row, ROW_COUNT)
        model((uint8_t *)&expected[row], details);
    FOR_EACH_GPU (gpu) {
        for (const Memory *memory = memories; memory < memories + COUNT_OF(memories); memory++) {
            if (gpu->is_r600 && !memory->is_for_r600)
                continue;
            memcpy(rows, given, sizeof rows);
            run_in_memory(gpu, memory, body, rows);
            if (memcmp(rows, expected, sizeof rows) != 0)
                fail_msg("%s: wrong in address space %u:\n%s", gpu->cpu, memory->space, body);
        }
    }
}

typedef struct {
    uint32_t to, from, size;
    uint32_t size_mask; /* where not 0, the size is these bits of the first byte */
    bool fills;
} Move;

static void model_move(uint8_t *bytes, const void *details) {
    const Move *move = details;
    uint32_t size = move->size_mask ? bytes[0] & move->size_mask : move->size;
    if (move->fills)
        memset(bytes + move->to, bytes[1], size);
    else
        memmove(bytes + move->to, bytes + move->from, size);
}

static void values_move_at_any_alignment(void **state) {
    (void)state;
    const struct {
        const char *type;
        uint32_t size;
    } types[] = {{"i24", 3},          {"half", 2},      {"double", 8},
                 {"i120", 15},        {"<3 x i8>", 3},  {"<7 x i16>", 14},
                 {"<5 x float>", 20}, {"<24 x i1>", 3}, {"<{i8, i32, [2 x i16]}>", 9}};
    FOR_EACH_INDEX (index, COUNT_OF(types)) {
        for (uint32_t alignment = 1; alignment <= 16; alignment *= alignment < 4 ? 2 : 4) {
            char body[TEXT_SIZE];
            Move move = {.to = 128 + alignment, .from = alignment, .size = types[index].size};
            format_text(body,
                        "%%from = getelementptr i8, ~ %%m, i32 %u\n%%to = getelementptr i8, ~ %%m, i32 %u\n"
                        "%%v = load volatile %s, ~ %%from, align %u\nstore %s %%v, ~ %%to, align %u",
                        move.from, move.to, types[index].type, alignment, types[index].type, alignment);
            check_everywhere(body, model_move, &move);
        }
    }
}

static const char *intrinsic_for(const Move *move) {
    if (move->fills)
        return "memset";
    return move->to >= move->from + move->size + move->size_mask ? "memcpy" : "memmove";
}

static void copies_of_any_length(void **state) {
    (void)state;
    const Move moves[] = {
        {16, 4, 27, 0, false}, {132, 4, 123, 0, false}, {129, 2, 0, 127, false}, {3, 6, 203, 0, false},
        {8, 4, 203, 0, false}, {32, 16, 0, 127, false}, {5, 34, 0, 127, false},  {6, 16, 13, 0, true},
        {3, 16, 201, 0, true}, {16, 16, 0, 127, true},
    };
    for (const Move *move = moves; move < moves + COUNT_OF(moves); move++) {
        char body[TEXT_SIZE], source[TEXT_SIZE];
        format_text(source, move->fills ? "i8 %%fill" : "~ align %u %%from", 1U << MIN(trailing_zeros(move->from), 4));
        format_text(body,
                    "%%from = getelementptr i8, ~ %%m, i32 %u\n%%to = getelementptr i8, ~ %%m, i32 %u\n"
                    "%%first = load i16, ~ %%m\n%%high = lshr i16 %%first, 8\n%%fill = trunc i16 %%high to i8\n"
                    "%%wide = zext i16 %%first to i64\n%%masked = and i64 %%wide, %u\n%%size = add i64 %%masked, %u\n"
                    "call void @llvm.%s(~ align %u %%to, %s, i64 %%size, i1 false)",
                    move->from, move->to, move->size_mask, move->size, intrinsic_for(move),
                    1U << MIN(trailing_zeros(move->to), 4), source);
        check_everywhere(body, model_move, move);
    }
}

typedef enum {
    XCHG,
    ADD,
    SUB,
    NAND,
    AND,
    XOR,
    MAX,
    UMIN,
    UINC_WRAP,
    UDEC_WRAP,
    USUB_COND,
    USUB_SAT,
    UPDATE_COUNT
} Update;

static const char *const update_names[UPDATE_COUNT] = {
    "xchg", "add", "sub", "nand", "and", "xor", "max", "umin", "uinc_wrap", "udec_wrap", "usub_cond", "usub_sat"};

typedef struct {
    Update update;
    uint32_t size;
} Atomic;

static uint64_t updated(const Atomic *atomic, uint64_t old, uint64_t operand) {
    switch (atomic->update) {
    case ADD: return old + operand;
    case SUB: return old - operand;
    case NAND: return ~(old & operand);
    case AND: return old & operand;
    case XOR: return old ^ operand;
    case MAX: return sign_extend(old, atomic->size * 8) > sign_extend(operand, atomic->size * 8) ? old : operand;
    case UMIN: return MIN(old, operand);
    case UINC_WRAP: return old >= operand ? 0 : old + 1;
    case UDEC_WRAP: return old == 0 || old > operand ? operand : old - 1;
    case USUB_COND: return old >= operand ? old - operand : old;
    case USUB_SAT: return old >= operand ? old - operand : 0;
    default: return operand;
    }
}

/* The first byte picks one of the four places after the operand, and the old value replaces the operand. */
static void model_atomic(uint8_t *bytes, const void *details) {
    const Atomic *atomic = details;
    uint8_t *place = bytes + 16 + bytes[0] % 4 * atomic->size;
    uint64_t old = 0, operand = 0;
    memcpy(&old, place, atomic->size);
    memcpy(&operand, bytes + 8, atomic->size);
    uint64_t result = updated(atomic, old, operand);
    memcpy(place, &result, atomic->size);
    memcpy(bytes + 8, &old, atomic->size);
}

static void atomics_of_any_size(void **state) {
    (void)state;
    for (Update update = 0; update < UPDATE_COUNT; update++) {
        for (uint32_t size = 1; size <= 4; size *= 2) {
            char pattern[TEXT_SIZE], type[TEXT_SIZE], body[TEXT_SIZE];
            format_text(
                pattern,
                "%%first = load i32, ~ %%m\n%%index = and i32 %%first, 3\n%%po = getelementptr i8, ~ %%m, i32 8\n"
                "%%places = getelementptr i8, ~ %%m, i32 16\n%%place = getelementptr $, ~ %%places, i32 %%index\n"
                "%%operand = load $, ~ %%po\n"
                "%%old = atomicrmw %s ~ %%place, $ %%operand syncscope(\"agent\") seq_cst%s\n"
                "store $ %%old, ~ %%po",
                update_names[update], size == 2 ? "" : ", !amdgpu.no.fine.grained.memory !{}");
            substitute(body, pattern, '$', format_text(type, "i%u", size * 8));
            check_everywhere(body, model_atomic, &(Atomic){update, size});
        }
    }
}

/* All rows add to the same few halves, which share words. Every partial sum is a small whole number. */
static void contended_float_atomics_lose_nothing(void **state) {
    (void)state;
    enum { PLACES = 4, HALF_32 = 0x5000 };
    static Row rows[ROW_COUNT];
    const char *body = "%index = and i32 %id, 3\n%place = getelementptr half, ptr addrspace(1) %rows, i32 %index\n"
                       "atomicrmw fadd ptr addrspace(1) %place, half 1.0 monotonic\n"
                       "%total = getelementptr double, ptr addrspace(1) %rows, i32 1\n"
                       "atomicrmw fsub ptr addrspace(1) %total, double 0.5 monotonic";
    FOR_EACH_GPU (gpu) {
        if (gpu->is_r600)
            continue;
        memset(rows, 0, sizeof rows);
        run_rows(gpu, (Kernel){.body = body}, rows);
        const struct {
            uint16_t halves[PLACES];
            double total;
        } expected = {{HALF_32, HALF_32, HALF_32, HALF_32}, ROW_COUNT * -0.5};
        assert_memory_equal(rows, &expected, sizeof expected);
    }
}

static void model_masked(uint8_t *bytes, const void *details) {
    (void)details;
    FOR_EACH_INDEX (lane, 4) {
        if (bytes[0] >> lane & 1)
            memcpy(bytes + 32 + 2 * lane, bytes + 16 + 2 * lane, 2);
    }
}

static void masked_accesses_skip_lanes(void **state) {
    (void)state;
    check_everywhere("%first = load i8, ~ %m\n%bits = trunc i8 %first to i4\n%mask = bitcast i4 %bits to <4 x i1>\n"
                     "%from = getelementptr i8, ~ %m, i32 16\n%to = getelementptr i8, ~ %m, i32 32\n"
                     "%v = call <4 x i16> @llvm.masked.load(~ align 8 %from, <4 x i1> %mask, <4 x i16> poison)\n"
                     "call void @llvm.masked.store(<4 x i16> %v, ~ align 8 %to, <4 x i1> %mask)",
                     model_masked, NULL);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_move_at_any_alignment), cmocka_unit_test(copies_of_any_length),
        cmocka_unit_test(atomics_of_any_size),          cmocka_unit_test(contended_float_atomics_lose_nothing),
        cmocka_unit_test(masked_accesses_skip_lanes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
