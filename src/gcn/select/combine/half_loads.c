/* Of two 16-bit loads from LDS that make a pair, the second loads straight into the high half of the first's result.
 * It must then wait for the first, which would cost too much with any slower memory. */
#include "gcn/select/combine/combiner.h"

/* With error correction on, such a load clears the other half. */
static bool keeps_other_half(const Target *target) {
    return target->sramecc == SETTING_UNSUPPORTED || target->sramecc == SETTING_OFF;
}

MachineInstruction *load_into_high_half(Selector *selector, const MachineInstruction *packing, uint32_t *position) {
    const MachineOperand *sources = machine_source(packing, 0);
    if (packing->opcode != V_LSHL_OR_B32 || !is_constant_of(sources[1], HALF_BITS) ||
        !keeps_other_half(selector->target))
        return NULL;
    const MachineInstruction *high = movable_definition(selector, sources[0]),
                             *low = movable_definition(selector, sources[2]);
    if (!high || !low || high->opcode != DS_READ_U16 || low->opcode != DS_READ_U16 || low->position >= high->position ||
        high->flags)
        return NULL;
    MachineInstruction *load = clone_instruction(selector, high, 1);
    load->opcode = DS_READ_U16_D16_HI;
    *machine_result(load, 0) = *machine_result(packing, 0);
    *machine_source(load, high->source_count) = sources[2];
    machine_source(load, high->source_count)->constraints = CONSTRAINT_TIED;
    *position = high->position;
    return load;
}
