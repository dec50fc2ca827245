/* The library's use of the heap. The linker sends its allocations here, with those of libyaml and msgpack-c. */
#include "api/tour.h"
#include "support/base.h"
#include "testing.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>

enum { USUAL_COMPILES = 200 };

static atomic_long live_blocks, requests, failing_request;

static bool is_refused(void) {
    if (++requests != failing_request)
        return false;
    errno = ENOMEM;
    return true;
}

static void *counted(void *block) {
    live_blocks += block != NULL;
    return block;
}

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap gives these names */
#define WRAP_ALLOCATOR(name, parameters, arguments)                    \
    void *__real_##name parameters;                                    \
    void *__wrap_##name parameters {                                   \
        return is_refused() ? NULL : counted(__real_##name arguments); \
    }

WRAP_ALLOCATOR(malloc, (size_t size), (size))
WRAP_ALLOCATOR(calloc, (size_t count, size_t size), (count, size))
WRAP_ALLOCATOR(aligned_alloc, (size_t alignment, size_t size), (alignment, size))
WRAP_ALLOCATOR(strdup, (const char *text), (text))

void *__real_realloc(void *block, size_t size);
void *__wrap_realloc(void *block, size_t size) {
    if (is_refused())
        return NULL;
    return block ? __real_realloc(block, size) : counted(__real_realloc(NULL, size));
}

void __real_free(void *block);
void __wrap_free(void *block) {
    live_blocks -= block != NULL;
    __real_free(block);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static Tour tour_failing_at(long request, const char *threads) {
    requests = 0;
    failing_request = request;
    lanec_options *options = tour_options("gfx1100", threads);
    Tour tour = options ? take_tour(options) : (Tour){.failure = "out of memory"};
    lanec_options_destroy(options);
    failing_request = 0;
    return tour;
}

/* Some failures cost nothing but a thread. */
static void each_allocation_may_fail(void **state) {
    (void)state;
    Tour whole = tour_failing_at(0, "2");
    assert_string_equal(whole.failure, "");
    long total = requests;
    assert_true(total > 100);
    for (long request = 1; request <= total; request++) {
        Tour tour = tour_failing_at(request, "2");
        if (tour.failure[0] ? !strstr(tour.failure, "out of memory") : tour.digest != whole.digest)
            fail_msg("after allocation %ld failed: %s", request, tour.failure[0] ? tour.failure : "another output");
        if (live_blocks)
            fail_msg("after allocation %ld failed, %ld blocks were not freed", request, (long)live_blocks);
    }
    printf("%ld allocations failed in turn\n", total);
}

static void compiling_keeps_nothing(void **state) {
    (void)state;
    lanec_options *options = tour_options("gfx942", "1");
    lanec_input input = text_input("kernel.ll", kernel_ir);
    long before = live_blocks;
    uint32_t compiles = round_count(USUAL_COMPILES);
    FOR_EACH_INDEX (round, compiles) {
        lanec_result *result = lanec_compile(options, &input, 1);
        assert_true(lanec_result_succeeded(result) && live_blocks > before);
        lanec_result_destroy(result);
    }
    assert_int_equal(live_blocks, before);
    lanec_options_destroy(options);
    assert_int_equal(live_blocks, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_allocation_may_fail),
        cmocka_unit_test(compiling_keeps_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
