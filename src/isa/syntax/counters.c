/* isa/syntax/counters.c: immediates that are a list of named fields: those of s_waitcnt, s_waitcnt_depctr and
 * s_delay_alu. */
#include "isa/syntax/symbols.h"

/* A field may have more bits, higher in the word. */
typedef struct {
    char name[16];
    uint8_t kind; /* ImmediateKind */
    uint16_t columns;
    uint8_t shift, width, high_shift, high_width;
} Counter;

/* clang-format off */
static const Counter counters[] = {
    {"vmcnt",           IMMEDIATE_COUNTERS,   UNTIL(GFX8),           0, 4,  0, 0},
    {"vmcnt",           IMMEDIATE_COUNTERS,   COLUMNS(GFX9, GFX10),  0, 4, 14, 2},
    {"vmcnt",           IMMEDIATE_COUNTERS,   FROM(GFX11),          10, 6,  0, 0},
    {"expcnt",          IMMEDIATE_COUNTERS,   UNTIL(GFX10),          4, 3,  0, 0},
    {"expcnt",          IMMEDIATE_COUNTERS,   FROM(GFX11),           0, 3,  0, 0},
    {"lgkmcnt",         IMMEDIATE_COUNTERS,   UNTIL(CDNA3),          8, 4,  0, 0},
    {"lgkmcnt",         IMMEDIATE_COUNTERS,   ONLY(GFX10),           8, 6,  0, 0},
    {"lgkmcnt",         IMMEDIATE_COUNTERS,   FROM(GFX11),           4, 6,  0, 0},

    {"depctr_hold_cnt", IMMEDIATE_DEPENDENCY, FROM(GFX10),           7, 1,  0, 0},
    {"depctr_sa_sdst",  IMMEDIATE_DEPENDENCY, FROM(GFX10),           0, 1,  0, 0},
    {"depctr_va_vdst",  IMMEDIATE_DEPENDENCY, FROM(GFX10),          12, 4,  0, 0},
    {"depctr_va_sdst",  IMMEDIATE_DEPENDENCY, FROM(GFX10),           9, 3,  0, 0},
    {"depctr_va_ssrc",  IMMEDIATE_DEPENDENCY, FROM(GFX10),           8, 1,  0, 0},
    {"depctr_va_vcc",   IMMEDIATE_DEPENDENCY, FROM(GFX10),           1, 1,  0, 0},
    {"depctr_vm_vsrc",  IMMEDIATE_DEPENDENCY, FROM(GFX10),           2, 3,  0, 0},

    {"instid0",         IMMEDIATE_DELAY,      FROM(GFX11),           0, 4,  0, 0},
    {"instskip",        IMMEDIATE_DELAY,      FROM(GFX11),           4, 3,  0, 0},
    {"instid1",         IMMEDIATE_DELAY,      FROM(GFX11),           7, 4,  0, 0},
};

static const Name delays[] = {
    ALWAYS("NO_DEP", 0), ALWAYS("VALU_DEP_1", 1), ALWAYS("VALU_DEP_2", 2), ALWAYS("VALU_DEP_3", 3),
    ALWAYS("VALU_DEP_4", 4), ALWAYS("TRANS32_DEP_1", 5), ALWAYS("TRANS32_DEP_2", 6), ALWAYS("TRANS32_DEP_3", 7),
    ALWAYS("FMA_ACCUM_CYCLE_1", 8), ALWAYS("SALU_CYCLE_1", 9), ALWAYS("SALU_CYCLE_2", 10), ALWAYS("SALU_CYCLE_3", 11),
    END_OF_NAMES,
};

static const Name skips[] = {
    ALWAYS("SAME", 0), ALWAYS("NEXT", 1), ALWAYS("SKIP_1", 2), ALWAYS("SKIP_2", 3), ALWAYS("SKIP_3", 4),
    ALWAYS("SKIP_4", 5), END_OF_NAMES,
};
/* clang-format on */

enum { MOST_COUNTERS = 7, SKIP_BITS = 3 };

/* Those that one immediate has on one target. */
typedef struct {
    uint32_t count;
    const Counter *items[MOST_COUNTERS];
    uint32_t mask;
    uint32_t idle; /* the value that waits for nothing */
} CounterSet;

static uint32_t most_of(const Counter *counter) {
    return low_bits(counter->width + counter->high_width);
}

static uint32_t placed(const Counter *counter, uint32_t count) {
    return (count & low_bits(counter->width)) << counter->shift | count >> counter->width << counter->high_shift;
}

static uint32_t count_in(const Counter *counter, uint32_t value) {
    return (value >> counter->shift & low_bits(counter->width)) |
           (value >> counter->high_shift & low_bits(counter->high_width)) << counter->width;
}

static CounterSet counters_of(const Target *target, ImmediateKind kind) {
    CounterSet set = {0};
    uint32_t column = 1U << column_of(target);
    for (const Counter *counter = counters; counter < counters + COUNT_OF(counters); counter++) {
        if (counter->kind != kind || !(counter->columns & column))
            continue;
        if (kind == IMMEDIATE_DEPENDENCY && !target_has(target, FEATURE_GFX10_B_ENCODING) &&
            strcmp(counter->name, "depctr_hold_cnt") == 0)
            continue;
        set.items[set.count++] = counter;
        set.mask |= placed(counter, most_of(counter));
    }
    set.idle = kind == IMMEDIATE_DELAY ? 0 : set.mask;
    return set;
}

static const Name *names_of(const Counter *counter) {
    return counter->width == SKIP_BITS ? skips : delays;
}

static bool has_names_for_all(const Target *target, const CounterSet *set, uint32_t value) {
    FOR_EACH_INDEX (index, set->count) {
        if (!name_of(target, names_of(set->items[index]), count_in(set->items[index], value)))
            return false;
    }
    return true;
}

void print_counters(Buffer *out, const Target *target, ImmediateKind kind, uint32_t value) {
    CounterSet set = counters_of(target, kind);
    bool is_delay = kind == IMMEDIATE_DELAY, is_idle = (value & set.mask) == set.idle;
    if ((kind == IMMEDIATE_DEPENDENCY && value & ~set.mask) || (is_delay && !has_names_for_all(target, &set, value))) {
        buffer_append_hex(out, value);
        return;
    }
    if (is_delay && is_idle) {
        buffer_append_char(out, '0');
        return;
    }
    const char *separator = "";
    FOR_EACH_INDEX (index, set.count) {
        const Counter *counter = set.items[index];
        uint32_t count = count_in(counter, value);
        if (count == count_in(counter, set.idle) && !is_idle)
            continue;
        buffer_append_text(out, separator);
        buffer_append_text(out, counter->name);
        buffer_append_char(out, '(');
        if (is_delay)
            buffer_append_text(out, name_of(target, names_of(counter), count));
        else
            buffer_append_decimal(out, count);
        buffer_append_char(out, ')');
        separator = is_delay ? " | " : " ";
    }
}

/* After "_sat", a count that is too large becomes the largest. */
static const Counter *scan_counter_name(Scanner *scanner, const CounterSet *set, bool *saturates) {
    String word = peek_word(scanner);
    FOR_EACH_INDEX (index, set->count) {
        const Counter *counter = set->items[index];
        if (!string_starts_with(word, counter->name))
            continue;
        String rest = {word.bytes + strlen(counter->name), word.size - strlen(counter->name)};
        *saturates = counter->kind == IMMEDIATE_COUNTERS && string_is(rest, "_sat");
        if (*saturates || !rest.size) {
            scan_word(scanner);
            return counter;
        }
    }
    return NULL;
}

static uint32_t scan_count(Scanner *scanner, const Counter *counter, bool saturates) {
    scan_expect(scanner, '(');
    int64_t count = counter->kind == IMMEDIATE_DELAY
                        ? scan_name(scanner, names_of(counter), "the name of a delay or a skip")
                        : scan_integer(scanner, 0, saturates ? INT64_MAX : most_of(counter));
    scan_expect(scanner, ')');
    return (uint32_t)MIN(count, most_of(counter));
}

bool scan_if_counters(Scanner *scanner, ImmediateKind kind, uint32_t *value) {
    CounterSet set = counters_of(scanner->syntax->target, kind);
    uint32_t given = 0;
    *value = set.idle;
    for (bool wants_more = true; wants_more;) {
        const char *start = scanner->next;
        bool saturates = false;
        const Counter *counter = scan_counter_name(scanner, &set, &saturates);
        if (!counter && given)
            scanner_fail(scanner, start, "expected a field of this instruction, such as %s", set.items[0]->name);
        if (!counter)
            return given != 0;
        uint32_t mask = placed(counter, most_of(counter));
        if (given & mask && kind == IMMEDIATE_DEPENDENCY)
            scanner_fail(scanner, start, "%s is given twice", counter->name);
        given |= mask;
        *value = (*value & ~mask) | placed(counter, scan_count(scanner, counter, saturates));
        wants_more = kind == IMMEDIATE_DELAY
                         ? scan_if(scanner, '|')
                         : scan_if(scanner, '&') || scan_if(scanner, ',') || !scanner_at_end(scanner);
    }
    return true;
}
