/* Replays an input of each kind that a fuzzer found. The folder under findings/ names the target. */
#include "fuzz/targets.h"
#include "testing.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>

/* The copy has no room to spare, so that a sanitizer sees a read past its end. */
static void replay(FuzzTarget *target, const char *path) {
    static char bytes[1 << 16];
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    assert_int_equal(fclose(file), 0);
    char *copy = memcpy(malloc(size), bytes, size);
    bool is_well = target((String){copy, size});
    free(copy);
    if (!is_well)
        fail_msg("%s", path);
}

static void no_finding_has_come_back(void **state) {
    (void)state;
    static const struct {
        const char *folder;
        FuzzTarget *target;
    } targets[] = {
        {"findings/ir_text/", fuzz_ir_text}, {"findings/bitcode/", fuzz_bitcode}, {"findings/assembly/", fuzz_assembly},
        {"findings/elf/", fuzz_elf},         {"findings/decoder/", fuzz_decoder}, {"findings/compiler/", fuzz_compiler},
    };
    glob_t files;
    size_t replayed = 0;
    assert_int_equal(glob("findings/*/*", 0, NULL, &files), 0);
    FOR_EACH_INDEX (index, files.gl_pathc) {
        FOR_EACH_INDEX (place, COUNT_OF(targets)) {
            if (string_starts_with(string_from(files.gl_pathv[index]), targets[place].folder)) {
                replay(targets[place].target, files.gl_pathv[index]);
                replayed++;
            }
        }
    }
    assert_int_equal(replayed, files.gl_pathc);
    globfree(&files);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(no_finding_has_come_back)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
