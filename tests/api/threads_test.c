/* The library in a process that it does not own: many threads, a foreign locale, and other floating-point modes.
 * scripts/test-threads runs this under ThreadSanitizer. */
#include "api/tour.h"
#include "support/base.h"
#include "testing.h"

#include <fenv.h>
#include <locale.h>
#include <pthread.h>
#ifdef __SSE2__
#include <xmmintrin.h>
#endif

enum { THREAD_COUNT = 16, USUAL_ROUNDS = 2, SSE_FLUSHING_BITS = 0x8040 };

static const char *const cpus[] = {"gfx803", "gfx942", "gfx1030", "gfx1201"};

static uint64_t digest_of(const char *cpu, const char *threads) {
    lanec_options *options = tour_options(cpu, threads);
    Tour tour = take_tour(options);
    lanec_options_destroy(options);
    assert_string_equal(tour.failure, "");
    return tour.digest;
}

typedef struct {
    pthread_t thread;
    const lanec_options *options;
    uint64_t expected;
    uint32_t rounds, agreements;
} Caller;

static void *take_tours(void *data) {
    Caller *caller = data;
    FOR_EACH_INDEX (round, caller->rounds)
        caller->agreements += take_tour(caller->options).digest == caller->expected;
    return NULL;
}

/* Callers share options, and each call starts threads of its own. */
static void threads_change_nothing(void **state) {
    (void)state;
    lanec_options *options[COUNT_OF(cpus)];
    uint64_t expected[COUNT_OF(cpus)];
    FOR_EACH_INDEX (cpu, COUNT_OF(cpus)) {
        options[cpu] = tour_options(cpus[cpu], "3");
        expected[cpu] = digest_of(cpus[cpu], "1");
    }
    Caller callers[THREAD_COUNT];
    FOR_EACH_INDEX (index, THREAD_COUNT) {
        size_t cpu = index % COUNT_OF(cpus);
        callers[index] = (Caller){.options = options[cpu], expected[cpu], round_count(USUAL_ROUNDS), 0};
        assert_int_equal(pthread_create(&callers[index].thread, NULL, take_tours, &callers[index]), 0);
    }
    FOR_EACH_INDEX (index, THREAD_COUNT)
        pthread_join(callers[index].thread, NULL);
    FOR_EACH_INDEX (index, THREAD_COUNT)
        assert_int_equal(callers[index].agreements, callers[index].rounds);
    FOR_EACH_INDEX (cpu, COUNT_OF(cpus))
        lanec_options_destroy(options[cpu]);
}

static void the_callers_floating_point_modes_change_nothing(void **state) {
    (void)state;
    uint64_t expected = digest_of("gfx900", "1");
    fesetround(FE_UPWARD);
    feclearexcept(FE_ALL_EXCEPT);
#ifdef __SSE2__
    _mm_setcsr(_mm_getcsr() | SSE_FLUSHING_BITS);
#endif
    uint64_t found = digest_of("gfx900", "3");
    int rounding = fegetround(), raised = fetestexcept(FE_ALL_EXCEPT);
    fesetenv(FE_DFL_ENV);
    assert_int_equal(found, expected);
    assert_int_equal(rounding, FE_UPWARD);
    assert_int_equal(raised, 0);
}

/* The build makes this locale, whose decimal point is a comma. */
static void the_callers_locale_changes_nothing(void **state) {
    (void)state;
    uint64_t expected = digest_of("gfx900", "1");
    if (!setlocale(LC_NUMERIC, "comma"))
        skip();
    assert_int_equal(digest_of("gfx900", "3"), expected);
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(threads_change_nothing),
        cmocka_unit_test(the_callers_floating_point_modes_change_nothing),
        cmocka_unit_test(the_callers_locale_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
