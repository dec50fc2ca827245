/* Each golden/NAME.ll holds one idea, a line "; cpu: NAME", and at its end its instructions, each after "; expect: ".
 * With --update, rewrites those lines, for a person to read the difference. */
#include "r600/harness.h"

#include <glob.h>
#include <stdio.h>

static const char CPU[] = "; cpu: ", EXPECT[] = "; expect: ";

static bool updates;

static String read_file(Arena *arena, const char *path) {
    Buffer text = {.arena = arena};
    FILE *file = fopen(path, "rb");
    assert_non_null(file);
    for (int byte; (byte = fgetc(file)) != EOF;)
        buffer_append_char(&text, (char)byte);
    fclose(file);
    return string_copy(arena, buffer_string(&text));
}

/* The file as it should be: its IR, then the listing without directives and labels. */
static String with_listing(Arena *arena, String text, String listing) {
    const char *old = strstr(text.bytes, EXPECT);
    Buffer fresh = {.arena = arena};
    buffer_append(&fresh, text.bytes, old ? (size_t)(old - text.bytes) : text.size);
    for (const char *line = listing.bytes; *line; line += strcspn(line, "\n") + 1) {
        if (line[0] == '\t' && line[1] != '.')
            buffer_format(&fresh, "%s%.*s\n", EXPECT, (int)strcspn(line + 1, "\n"), line + 1);
    }
    return string_copy(arena, buffer_string(&fresh));
}

static void check_file(void **state, const char *path) {
    Arena *arena = ((Context *)*state)->arena;
    String text = read_file(arena, path);
    const char *cpu = strstr(text.bytes, CPU);
    assert_non_null(cpu);
    cpu += strlen(CPU);
    Build build = build_for(state, string_copy(arena, (String){cpu, strcspn(cpu, "\r\n")}).bytes);
    String fresh = with_listing(arena, text, succeeded(compile(build, text.bytes, "asm")));
    if (updates) {
        FILE *file = fopen(path, "wb");
        assert_true(file && fputs(fresh.bytes, file) >= 0 && fclose(file) == 0);
    } else if (!string_equal(text, fresh)) {
        fail_msg("%s now compiles to:\n%s", path, strstr(fresh.bytes, EXPECT));
    }
}

static void listings_are_as_recorded(void **state) {
    glob_t paths;
    assert_int_equal(glob("golden/*.ll", 0, NULL, &paths), 0);
    FOR_EACH_INDEX (index, paths.gl_pathc)
        check_file(state, paths.gl_pathv[index]);
    globfree(&paths);
}

int main(int argument_count, char **arguments) {
    updates = argument_count > 1 && strcmp(arguments[1], "--update") == 0;
    const struct CMUnitTest tests[] = {R600_TEST(listings_are_as_recorded)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
