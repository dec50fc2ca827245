/* isa/syntax/counters.c: immediates that are a list of named fields: those of s_waitcnt, s_waitcnt_depctr and
 * s_delay_alu. */
#include "isa/counters.h"
#include "isa/syntax/symbols.h"

/* A field is the bits of its mask, which need not be next to each other. */
typedef struct {
    char name[16];
    uint32_t mask;
} Counter;

/* clang-format off */
/* GFX10.1 lacks the first. */
static const Counter dependency_fields[] = {
    {"depctr_hold_cnt", 0x0080},
    {"depctr_sa_sdst",  0x0001},
    {"depctr_va_vdst",  0xf000},
    {"depctr_va_sdst",  0x0e00},
    {"depctr_va_ssrc",  0x0100},
    {"depctr_va_vcc",   0x0002},
    {"depctr_vm_vsrc",  0x001c},
};

static const Counter delay_fields[] = {{"instid0", 0x000f}, {"instskip", 0x0070}, {"instid1", 0x0780}};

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

/* Those that one immediate has on one target. */
typedef struct {
    ImmediateKind kind;
    uint32_t count;
    Counter items[COUNT_OF(dependency_fields)];
    uint32_t mask;
    uint32_t idle; /* the value that waits for nothing */
} CounterSet;

static uint32_t most_of(const Counter *counter) {
    return low_bits(count_ones(counter->mask));
}

static uint32_t placed(const Counter *counter, uint32_t count) {
    uint32_t value = 0;
    for (uint32_t mask = counter->mask; mask; mask &= mask - 1, count >>= 1)
        value |= (count & 1) << trailing_zeros(mask);
    return value;
}

static uint32_t count_in(const Counter *counter, uint32_t value) {
    uint32_t count = 0;
    for (uint32_t mask = counter->mask, bit = 0; mask; mask &= mask - 1, bit++)
        count |= (value >> trailing_zeros(mask) & 1) << bit;
    return count;
}

static void add_counters(CounterSet *set, const Counter *counters, uint32_t count) {
    FOR_EACH_INDEX (index, count) {
        set->items[set->count++] = counters[index];
        set->mask |= counters[index].mask;
    }
}

static CounterSet counters_of(const Target *target, ImmediateKind kind) {
    CounterSet set = {.kind = kind};
    if (kind == IMMEDIATE_DELAY) {
        add_counters(&set, delay_fields, COUNT_OF(delay_fields));
    } else if (kind == IMMEDIATE_DEPENDENCY) {
        uint32_t first = !target_has(target, FEATURE_GFX10_B_ENCODING);
        add_counters(&set, dependency_fields + first, COUNT_OF(dependency_fields) - first);
    } else {
        CounterValues most = isa_largest_counters(target);
        const Counter waits[] = {{"vmcnt", isa_pack_counters(target, (CounterValues){.vm = most.vm})},
                                 {"expcnt", isa_pack_counters(target, (CounterValues){.exp = most.exp})},
                                 {"lgkmcnt", isa_pack_counters(target, (CounterValues){.lgkm = most.lgkm})}};
        add_counters(&set, waits, COUNT_OF(waits));
    }
    set.idle = kind == IMMEDIATE_DELAY ? 0 : set.mask;
    return set;
}

static const Name *names_of(const Counter *counter) {
    return counter->mask == delay_fields[1].mask ? skips : delays;
}

static bool has_names_for_all(const Target *target, const CounterSet *set, uint32_t value) {
    FOR_EACH_INDEX (index, set->count) {
        if (!name_of(target, names_of(&set->items[index]), count_in(&set->items[index], value)))
            return false;
    }
    return true;
}

void print_counters(Buffer *out, const Target *target, ImmediateKind kind, uint32_t value) {
    CounterSet set = counters_of(target, kind);
    bool is_delay = kind == IMMEDIATE_DELAY, is_idle = (value & set.mask) == set.idle;
    if (value & ~set.mask || (is_delay && !has_names_for_all(target, &set, value))) {
        buffer_append_hex(out, value);
        return;
    }
    if (is_delay && is_idle) {
        buffer_append_char(out, '0');
        return;
    }
    const char *separator = "";
    FOR_EACH_INDEX (index, set.count) {
        const Counter *counter = &set.items[index];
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
        const Counter *counter = &set->items[index];
        if (!string_starts_with(word, counter->name))
            continue;
        String rest = {word.bytes + strlen(counter->name), word.size - strlen(counter->name)};
        *saturates = set->kind == IMMEDIATE_COUNTERS && string_is(rest, "_sat");
        if (*saturates || !rest.size) {
            scan_word(scanner);
            return counter;
        }
    }
    return NULL;
}

static uint32_t scan_count(Scanner *scanner, ImmediateKind kind, const Counter *counter, bool saturates) {
    scan_expect(scanner, '(');
    int64_t count = kind == IMMEDIATE_DELAY ? scan_name(scanner, names_of(counter), "the name of a delay or a skip")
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
            scanner_fail(scanner, start, "expected a field of this instruction, such as %s", set.items[0].name);
        if (!counter)
            return given != 0;
        uint32_t mask = counter->mask;
        if (given & mask && kind == IMMEDIATE_DEPENDENCY)
            scanner_fail(scanner, start, "%s is given twice", counter->name);
        given |= mask;
        *value = (*value & ~mask) | placed(counter, scan_count(scanner, kind, counter, saturates));
        wants_more = kind == IMMEDIATE_DELAY
                         ? scan_if(scanner, '|')
                         : scan_if(scanner, '&') || scan_if(scanner, ',') || !scanner_at_end(scanner);
    }
    return true;
}
