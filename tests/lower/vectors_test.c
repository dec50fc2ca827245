/* Moving the lanes of vectors: each body gives a selection of its operands' lanes, which the host makes too. */
#include "lower/rows.h"

typedef struct {
    const char *element;
    uint32_t bits, lanes;
} Shape;

static const Shape shapes[] = {{"i1", 1, 40},  {"i8", 8, 11},    {"i16", 16, 2}, {"half", 16, 7},
                               {"i24", 24, 5}, {"float", 32, 6}, {"i64", 64, 3}, {"i72", 72, 3}};

/* Which lane of the first two operands, counted through both, a lane of the result is. The key is the third operand. */
typedef uint32_t Source(uint32_t lane, uint32_t lanes, uint32_t key);

static void check_shape(const Shape *shape, const char *operation, const char *declarations, Source *source) {
    static Row rows[ROW_COUNT];
    char pattern[TEXT_SIZE], type[TEXT_SIZE], typed[TEXT_SIZE], body[TEXT_SIZE], functions[TEXT_SIZE];
    format_text(pattern,
                "%%a = load $, ptr addrspace(1) %%pa\n%%b = load $, ptr addrspace(1) %%pb\n"
                "%%key = load i32, ptr addrspace(1) %%pc\n%s\nstore $ %%r, ptr addrspace(1) %%pr",
                operation);
    vector_name(type, shape->element, shape->lanes);
    substitute(body, substitute(typed, pattern, '$', type), '?', shape->element);
    substitute(functions, declarations, '$', type);
    mpz_t expected, actual;
    mpz_inits(expected, actual, NULL);
    FOR_EACH_GPU (gpu) {
        fill_randomly(rows, sizeof rows);
        FOR_EACH_INDEX (row, ROW_COUNT)
            memcpy(rows[row].operands[2], &(uint32_t){row % shape->lanes}, sizeof(uint32_t));
        run_rows(gpu, (Kernel){.body = body, .declarations = functions}, rows);
        FOR_EACH_INDEX (place, ROW_COUNT * shape->lanes) {
            uint32_t row = place / shape->lanes;
            uint32_t lane = place % shape->lanes;
            uint32_t chosen = source(lane, shape->lanes, row % shape->lanes);
            read_field(expected, rows[row].operands[chosen / shape->lanes], chosen % shape->lanes * shape->bits,
                       shape->bits);
            read_field(actual, rows[row].result, lane * shape->bits, shape->bits);
            if (mpz_cmp(expected, actual) != 0)
                fail_msg("%s: lane %u of row %u is wrong for\n%s", gpu->cpu, lane, row, body);
        }
    }
    mpz_clears(expected, actual, NULL);
}

static void check_shapes(const char *operation, Source *source) {
    FOR_EACH_INDEX (index, COUNT_OF(shapes))
        check_shape(&shapes[index], operation, "", source);
}

static uint32_t second_at_key(uint32_t lane, uint32_t lanes, uint32_t key) {
    return lane == key ? lanes + lane : lane;
}

static void indices_known_at_run_time(void **state) {
    (void)state;
    check_shapes("%e = extractelement $ %b, i32 %key\n%r = insertelement $ %a, ? %e, i32 %key", second_at_key);
}

static uint32_t first_into_one(uint32_t lane, uint32_t lanes, uint32_t key) {
    (void)key;
    return lane == 1 ? lanes : lane;
}

static void insertion_keeps_the_neighbours(void **state) {
    (void)state;
    check_shapes("%e = extractelement $ %b, i32 0\n%r = insertelement $ %a, ? %e, i32 1", first_into_one);
}

/* Runs of four lanes that move whole, and single lanes that do not. */
static uint32_t scrambled(uint32_t lane, uint32_t lanes, uint32_t key) {
    (void)key;
    return (lane < 4 ? lanes + lane : lane * 5 + 1) % (2 * lanes);
}

static void shuffles(void **state) {
    (void)state;
    for (const Shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
        char operation[TEXT_SIZE], longer[TEXT_SIZE];
        format_text(operation, "%%r = shufflevector $ %%a, $ %%b, <%u x i32> <", shape->lanes);
        FOR_EACH_INDEX (lane, shape->lanes) {
            format_text(longer, "%si32 %u%c", operation, scrambled(lane, shape->lanes, 0),
                        lane + 1 < shape->lanes ? ',' : '>');
            format_text(operation, "%s", longer);
        }
        check_shape(shape, operation, "", scrambled);
    }
}

static uint32_t second_up_to_key(uint32_t lane, uint32_t lanes, uint32_t key) {
    return lane <= key ? lanes + lane : lane;
}

static void aggregates_go_round_loops(void **state) {
    (void)state;
    check_shapes(
        "%start = insertvalue {i32, [1 x $]} zeroinitializer, $ %a, 1, 0\nbr label %loop\n"
        "loop:\n%state = phi {i32, [1 x $]} [%start, %entry], [%next, %loop]\n"
        "%i = extractvalue {i32, [1 x $]} %state, 0\n%v = extractvalue {i32, [1 x $]} %state, 1, 0\n"
        "%e = extractelement $ %b, i32 %i\n%r = insertelement $ %v, ? %e, i32 %i\n%j = add i32 %i, 1\n"
        "%half = insertvalue {i32, [1 x $]} %state, $ %r, 1, 0\n%next = insertvalue {i32, [1 x $]} %half, i32 %j, 0\n"
        "%more = icmp ult i32 %i, %key\nbr i1 %more, label %loop, label %done\ndone:",
        second_up_to_key);
}

static uint32_t second_if_odd(uint32_t lane, uint32_t lanes, uint32_t key) {
    return key % 2 * lanes + lane;
}

/* The larger shapes fill the argument registers and return in memory. Halves, which GFX6 passes as floats, would lose
 * their signalling NaNs. */
static void values_pass_through_calls(void **state) {
    (void)state;
    for (const Shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
        if (strcmp(shape->element, "half") != 0)
            check_shape(shape, "%odd = trunc i32 %key to i1\n%r = call $ @pick($ %b, i1 zeroext %odd, $ %a)",
                        "define hidden $ @pick($ %x, i1 zeroext %c, $ %y) noinline {\n"
                        "%r = select i1 %c, $ %x, $ %y\nret $ %r\n}",
                        second_if_odd);
    }
}

static uint32_t first_whole(uint32_t lane, uint32_t lanes, uint32_t key) {
    (void)lanes;
    (void)key;
    return lane;
}

/* Every lane but one is zero, so the sum is that lane. */
static void reductions_take_every_lane(void **state) {
    (void)state;
    for (const Shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
        if (shape->element[0] == 'i')
            check_shape(shape,
                        "%e = extractelement $ %a, i32 %key\n%one = insertelement $ zeroinitializer, ? %e, i32 %key\n"
                        "%sum = call ? @llvm.vector.reduce.add($ %one)\n%r = insertelement $ %a, ? %sum, i32 %key",
                        "", first_whole);
    }
}

/* Here # is the number of lanes. */
static void check_counted_shapes(const char *operation, Source *source) {
    for (const Shape *shape = shapes; shape < shapes + COUNT_OF(shapes); shape++) {
        char lanes[TEXT_SIZE], counted[TEXT_SIZE];
        substitute(counted, operation, '#', format_text(lanes, "%u", shape->lanes));
        check_shape(shape, counted, "", source);
    }
}

static uint32_t first_reversed(uint32_t lane, uint32_t lanes, uint32_t key) {
    (void)key;
    return lanes - 1 - lane;
}

static void intrinsics_move_lanes(void **state) {
    (void)state;
    check_shapes("%r = call $ @llvm.vector.reverse($ %a)", first_reversed);
    check_shapes("%part = call <1 x ?> @llvm.vector.extract($ %b, i64 0)\n"
                 "%r = call $ @llvm.vector.insert($ %a, <1 x ?> %part, i64 1)",
                 first_into_one);
}

static uint32_t second_below_key(uint32_t lane, uint32_t lanes, uint32_t key) {
    return lane < key ? lanes + lane : lane;
}

/* The lanes that would wrap past 255 are not active. */
static void lane_masks_do_not_wrap(void **state) {
    (void)state;
    check_counted_shapes("%count = trunc i32 %key to i8\n%base = sub i8 255, %count\n"
                         "%mask = call <# x i1> @llvm.get.active.lane.mask(i8 %base, i8 255)\n"
                         "%r = select <# x i1> %mask, $ %b, $ %a",
                         second_below_key);
}

/* The lanes from the key on are set. */
#define MASK_FROM_KEY                                                                     \
    "%steps = call <# x i32> @llvm.stepvector()\n"                                        \
    "%one = insertelement <# x i32> poison, i32 %key, i32 0\n"                            \
    "%keys = shufflevector <# x i32> %one, <# x i32> poison, <# x i32> zeroinitializer\n" \
    "%mask = icmp uge <# x i32> %steps, %keys\n"

static uint32_t below_key_into_zero(uint32_t lane, uint32_t lanes, uint32_t key) {
    return lane == 0 && key > 0 ? lanes + key - 1 : lane;
}

static void searches_find_their_lane(void **state) {
    (void)state;
    check_counted_shapes(MASK_FROM_KEY "%i = call i32 @llvm.experimental.cttz.elts(<# x i1> %mask, i1 true)\n"
                                       "%e = extractelement $ %b, i32 %i\n%r = insertelement $ %a, ? %e, i32 %i",
                         second_at_key);
    check_counted_shapes("%n = call i64 @llvm.experimental.cttz.elts(<# x i8> zeroinitializer, i1 false)\n"
                         "%is_all = icmp eq i64 %n, #\n%r = select i1 %is_all, $ %a, $ %b",
                         first_whole);
    check_counted_shapes(MASK_FROM_KEY
                         "%below = xor <# x i1> %mask, splat (i1 true)\n%none = extractelement $ %a, i32 0\n"
                         "%e = call ? @llvm.experimental.vector.extract.last.active($ %b, <# x i1> %below, ? %none)\n"
                         "%r = insertelement $ %a, ? %e, i32 0",
                         below_key_into_zero);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(indices_known_at_run_time),
        cmocka_unit_test(insertion_keeps_the_neighbours),
        cmocka_unit_test(shuffles),
        cmocka_unit_test(reductions_take_every_lane),
        cmocka_unit_test(aggregates_go_round_loops),
        cmocka_unit_test(values_pass_through_calls),
        cmocka_unit_test(intrinsics_move_lanes),
        cmocka_unit_test(lane_masks_do_not_wrap),
        cmocka_unit_test(searches_find_their_lane),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
