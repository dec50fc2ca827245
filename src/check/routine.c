#include "check/routine.h"

#include <stdlib.h>

static bool holds_code(const ObjectSection *section) {
    return section && (section->flags & SHF_EXECINSTR) && section->bytes.size >= 4;
}

/* The first to name a place has it. */
static void add_routine(Checker *checker, NumberMap *taken, Routine routine, uint64_t offset) {
    Arena *arena = checker->context->arena;
    routine.start = (uint32_t)(offset / 4);
    routine.end = (uint32_t)(routine.section->bytes.size / 4);
    void **slot = number_map_slot(arena, taken, place_key(routine.section, routine.start));
    if (*slot || routine.start >= routine.end)
        return;
    *slot = checker;
    ARRAY_PUSH(arena, checker->routines, routine);
}

static int compare_routines(const void *left, const void *right) {
    const Routine *a = left, *b = right;
    uint64_t a_key = place_key(a->section, a->start), b_key = place_key(b->section, b->start);
    return (a_key > b_key) - (a_key < b_key);
}

static void add_functions(Checker *checker, NumberMap *taken, const Target *target) {
    Arena *arena = checker->context->arena;
    const ObjectFile *object = checker->object;
    FOR_EACH_INDEX (index, object->symbols.count) {
        ObjectSymbol *symbol = object->symbols.items[index];
        if (!holds_code(symbol->section) || symbol->type == STT_SECTION)
            continue;
        uint64_t key = place_key(symbol->section, symbol->value / 4);
        if (symbol->type == STT_FUNC)
            add_routine(checker, taken, (Routine){symbol->name, symbol->section, .target = target, .is_declared = true},
                        symbol->value);
        else if (symbol->type != STT_NOTYPE) /* data, or a kernel's header */
            *number_map_slot(arena, taken, key) = symbol;
        else if (!symbol_is_temporary(symbol))
            *number_map_slot(arena, &checker->labels_by_place, key) = symbol;
    }
}

/* Hand-written code may have no more than labels. */
static void add_sections(Checker *checker, NumberMap *taken, const Target *target) {
    FOR_EACH_INDEX (index, checker->object->sections.count) {
        const ObjectSection *section = checker->object->sections.items[index];
        if (!holds_code(section))
            continue;
        const ObjectSymbol *label = number_map_get(&checker->labels_by_place, place_key(section, 0));
        add_routine(checker, taken, (Routine){label ? label->name : section->name, section, .target = target}, 0);
        FOR_EACH_INDEX (number, section->relocations.count) {
            ObjectRelocation *relocation = &section->relocations.items[number];
            *number_map_slot(checker->context->arena, &checker->relocations_by_place,
                             place_key(section, relocation->offset / 4)) = relocation;
        }
    }
}

void find_routines(Checker *checker) {
    ObjectKernels kernels = object_kernels(checker->object);
    NumberMap taken = {0};
    FOR_EACH_INDEX (index, kernels.count) {
        const ObjectKernel *kernel = &kernels.items[index];
        Routine routine = {kernel->name, kernel->section, .target = &kernel->target, kernel, .is_declared = true};
        add_routine(checker, &taken, routine, kernel->entry);
    }
    /* Only a kernel tells its wave size, and a function has that of its callers. */
    const Target *target = kernels.count ? &kernels.items[0].target : &checker->object->target;
    add_functions(checker, &taken, target);
    add_sections(checker, &taken, target);
    Routine *routines = checker->routines.items;
    if (checker->routines.count)
        qsort(routines, checker->routines.count, sizeof *routines, compare_routines);
    FOR_EACH_INDEX (index, checker->routines.count) {
        Routine *routine = &routines[index];
        if (index + 1 < checker->routines.count && routine[1].section == routine->section)
            routine->end = routine[1].start;
        *number_map_slot(checker->context->arena, &checker->routines_by_place,
                         place_key(routine->section, routine->start)) = routine;
    }
}

FindingPlace describe_place(const Checker *checker, const Routine *routine, uint32_t word) {
    const uint32_t *words = (const uint32_t *)routine->section->bytes.bytes;
    Buffer text = {.arena = checker->context->arena};
    Instruction decoded[2];
    if (isa_decode(routine->target, words + word, routine->end - word, decoded))
        isa_print(&text, routine->target, decoded, (String){0});
    else
        buffer_format(&text, ".long 0x%08x", words[word]);
    return (FindingPlace){routine->section, 4 * (uint64_t)word, routine->name, 4 * (uint64_t)(word - routine->start),
                          buffer_string(&text)};
}

Finding *add_finding(Checker *checker, FindingKind kind, FindingPlace at, const char *format, ...) {
    Buffer message = {.arena = checker->context->arena};
    va_list arguments;
    va_start(arguments, format);
    buffer_format_list(&message, format, arguments);
    va_end(arguments);
    ARRAY_PUSH(message.arena, checker->findings, (Finding){kind, SEVERITY_ERROR, buffer_string(&message), .at = at});
    return &ARRAY_LAST(checker->findings);
}

const char *register_text(const Checker *checker, uint32_t reg) {
    Buffer text = {.arena = checker->context->arena};
    isa_print_register(&text, reg, 1);
    buffer_append_char(&text, 0);
    return text.bytes;
}
