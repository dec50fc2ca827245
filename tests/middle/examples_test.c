/* Each file in examples/ says what the middle should leave of its last function, in lines of the form
 *
 *     ; expect COUNT: TEXT
 *
 * where COUNT lines of the printed function contain TEXT. That such code is also right is for tests/execute. */
#include "ir/print.h"
#include "middle/sample.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

static uint32_t count_lines_with(const char *text, const char *wanted) {
    uint32_t count = 0;
    for (const char *found = strstr(text, wanted); found; found = strstr(strchr(found, '\n'), wanted))
        count++;
    return count;
}

static void check_expectations(Sample *sample, const void *source) {
    static const char marker[] = "; expect ";
    sample_optimise(sample);
    Buffer printed = {.arena = sample->context->arena};
    ir_print_function(&printed, sample->function);
    buffer_append_char(&printed, '\0');
    assert_non_null(strstr(source, marker));
    for (const char *line = strstr(source, marker); line; line = strstr(line + 1, marker)) {
        char *rest;
        unsigned long expected = strtoul(line + strlen(marker), &rest, 10);
        rest += strlen(": ");
        String wanted = string_copy(printed.arena, (String){rest, strcspn(rest, "\r\n")});
        uint32_t count = count_lines_with(printed.bytes, wanted.bytes);
        if (count != expected)
            fail_msg("%u lines have '%s', not %lu:\n%s", count, wanted.bytes, expected, printed.bytes);
    }
}

static void check_example(void **path) {
    FILE *file = fopen(*path, "r");
    assert_non_null(file);
    char *source = NULL;
    size_t capacity = 0;
    assert_true(getdelim(&source, &capacity, '\0', file) > 0);
    fclose(file);
    with_sample(source, check_expectations, source);
    free(source);
}

int main(void) {
    glob_t found;
    if (glob("examples/*.ll", 0, NULL, &found))
        return 1;
    int failures = 0;
    FOR_EACH_INDEX (index, found.gl_pathc) {
        const struct CMUnitTest tests[] = {{found.gl_pathv[index], check_example, NULL, NULL, found.gl_pathv[index]}};
        failures += cmocka_run_group_tests(tests, NULL, NULL);
    }
    globfree(&found);
    return failures != 0;
}
