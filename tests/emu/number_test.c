#include "emu/harness.h"
#include "emu/number.h"

#include <fenv.h>
#include <math.h>

/* The largest number and least denormal of each format, from "CDNA4 ISA" 7.3 and "CDNA3 ISA" 7.2. */
static const struct {
    Number type;
    double largest, least;
} formats[] = {
    {{NUMBER_IEEE, 5, 16}, 65504, 0x1p-24},    {{NUMBER_IEEE, 5, 8}, 57344, 0x1p-16},
    {{NUMBER_ONE_NAN, 4, 8}, 448, 0x1p-9},     {{NUMBER_ONE_ZERO, 4, 8}, 240, 0x1p-10},
    {{NUMBER_ONE_ZERO, 5, 8}, 57344, 0x1p-17}, {{NUMBER_FINITE, 2, 6}, 7.5, 0.125},
    {{NUMBER_FINITE, 3, 6}, 28, 0.0625},       {{NUMBER_FINITE, 2, 4}, 6, 0.5},
};

static void formats_have_their_range_and_round_to_even(void **state) {
    (void)state;
    FOR_EACH_INDEX (index, COUNT_OF(formats)) {
        Number type = formats[index].type;
        uint32_t top = number_encode(type, 1e30, (Rounding){.saturates = true});
        assert_true(number_decode(type, top) == formats[index].largest);
        assert_true(number_decode(type, 1) == formats[index].least);
        FOR_EACH_INDEX (bits, top) {
            double value = number_decode(type, bits), next = number_decode(type, bits + 1);
            assert_int_equal(number_encode(type, value, (Rounding){0}), bits);
            assert_int_equal(number_encode(type, (value + next) / 2, (Rounding){0}), bits + bits % 2);
        }
    }
}

static void single_precision_rounds_as_the_host_does(void **state) {
    static const int directions[] = {FE_TONEAREST, FE_UPWARD, FE_DOWNWARD, FE_TOWARDZERO};
    uint64_t seed = 1;
    (void)state;
    FOR_EACH_INDEX (round, 100000) {
        volatile double value = ldexp((double)(int64_t)next_random(&seed), (int)(next_random(&seed) % 320) - 230);
        fesetround(directions[round % 4]);
        volatile float expected = (float)value;
        fesetround(FE_TONEAREST);
        assert_int_equal(number_encode(FLOAT_NUMBER, value, (Rounding){.direction = round % 4}),
                         float_to_bits(expected));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_have_their_range_and_round_to_even),
        cmocka_unit_test(single_precision_rounds_as_the_host_does),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
