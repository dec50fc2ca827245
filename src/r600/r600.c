#include "r600/passes.h"

/* Live temps in a channel. The first leaves room for several waves; the others trade packing for registers. */
static const uint32_t pressure_limits[] = {40, 12, 0};

static void schedule_and_assign(Machine *machine) {
    const Node *homeless = NULL;
    FOR_EACH_INDEX (attempt, COUNT_OF(pressure_limits)) {
        r600_schedule(machine, pressure_limits[attempt]);
        homeless = r600_assign_registers(machine);
        if (!homeless)
            return;
    }
    context_fail(machine->context, homeless->location, "'%.*s' needs more than the %d registers that %s has",
                 STRING_ARGUMENTS(machine->function->global->name), USABLE_GPRS, machine->target->name);
}

static const struct {
    const char *name;
    void (*run)(Machine *machine);
} passes[] = {
    {"r600-select", r600_select},
    {"r600-dead-code", r600_remove_dead_code},
    {"r600-copies", r600_simplify_copies}, /* needs the counts of uses */
    {"r600-write-order", r600_order_writes},
    {"r600-constrain", r600_constrain},
    {"r600-schedule", schedule_and_assign},
};

R600Code *r600_compile(Function *function, const Target *target, PassLog *log, Arena *results) {
    Machine machine = {.function = function,
                       .context = function->context,
                       .arena = function->arena,
                       .target = target,
                       .family = r600_family(target)};
    FOR_EACH_INDEX (index, COUNT_OF(passes)) {
        pass_log_start(log);
        passes[index].run(&machine);
        if (pass_log_finish(log, passes[index].name))
            r600_print_machine(&log->dump, &machine);
    }
    R600Code *code = NEW(results, R600Code);
    pass_log_start(log);
    *code = r600_emit(&machine, results);
    pass_log_finish(log, "r600-emit");
    return code;
}
