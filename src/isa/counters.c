#include "isa/counters.h"

typedef struct {
    uint8_t shift, width;
} CounterField;

/* From GFX9, vmcnt has more bits than its first place had room for. */
typedef struct {
    CounterField vm, vm_high, exp, lgkm;
} CounterLayout;

static const CounterLayout *layout_of(const Target *target) {
    static const CounterLayout layouts[] = {
        {.vm = {0, 4}, .exp = {4, 3}, .lgkm = {8, 4}},
        {.vm = {0, 4}, .vm_high = {14, 2}, .exp = {4, 3}, .lgkm = {8, 4}},
        {.vm = {0, 4}, .vm_high = {14, 2}, .exp = {4, 3}, .lgkm = {8, 6}},
        {.vm = {10, 6}, .exp = {0, 3}, .lgkm = {4, 6}},
    };
    return &layouts[MIN(MAX(target->generation, GFX8), GFX11) - GFX8];
}

static uint32_t read_field(CounterField field, uint32_t immediate) {
    return immediate >> field.shift & (uint32_t)low_bits(field.width);
}

static uint32_t place_field(CounterField field, uint32_t count) {
    return (count & (uint32_t)low_bits(field.width)) << field.shift;
}

CounterValues isa_unpack_counters(const Target *target, uint32_t immediate) {
    const CounterLayout *layout = layout_of(target);
    return (CounterValues){
        .vm = read_field(layout->vm, immediate) | read_field(layout->vm_high, immediate) << layout->vm.width,
        .exp = read_field(layout->exp, immediate),
        .lgkm = read_field(layout->lgkm, immediate),
    };
}

uint32_t isa_pack_counters(const Target *target, CounterValues counts) {
    const CounterLayout *layout = layout_of(target);
    return place_field(layout->vm, counts.vm) | place_field(layout->vm_high, counts.vm >> layout->vm.width) |
           place_field(layout->exp, counts.exp) | place_field(layout->lgkm, counts.lgkm);
}
