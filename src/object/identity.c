#include "object/identity.h"

#include "target/processors.h"

enum {
    MACHINE_MASK = 0xff,
    XNACK_SHIFT = 8, /* on HSA a TargetSetting, as is sramecc; elsewhere one bit each */
    SRAMECC_SHIFT = 10,
    PLAIN_SRAMECC_SHIFT = 9,
    GENERIC_VERSION_SHIFT = 24,
    VERSION_OF_FIRST_ABI = 2,
};

static const struct {
    uint8_t os_abi;
    char triple[20];
} systems[] = {
    [OS_NONE] = {ELFOSABI_NONE, "amdgcn--"},
    [OS_AMDHSA] = {64, "amdgcn-amd-amdhsa"},
    [OS_AMDPAL] = {65, "amdgcn-amd-amdpal"},
    [OS_MESA3D] = {66, "amdgcn-mesa-mesa3d"},
};

static uint32_t may_be_on(TargetSetting setting) {
    return setting == SETTING_ANY || setting == SETTING_ON;
}

ElfIdentity identity_of_target(const Target *target) {
    ElfIdentity identity = {.os_abi = systems[target->os].os_abi, .flags = target->processor->elf_machine};
    if (target->os != OS_AMDHSA) {
        identity.flags |= may_be_on(target->xnack) << XNACK_SHIFT | may_be_on(target->sramecc) << PLAIN_SRAMECC_SHIFT;
        return identity;
    }
    identity.abi_version = (uint8_t)(target->code_object_version - VERSION_OF_FIRST_ABI);
    identity.flags |= (uint32_t)target->xnack << XNACK_SHIFT | (uint32_t)target->sramecc << SRAMECC_SHIFT;
    if (processor_is_generic(target->processor))
        identity.flags |= 1U << GENERIC_VERSION_SHIFT;
    return identity;
}

static void request_setting(Buffer *features, const char *name, TargetSetting setting) {
    if (setting == SETTING_ON || setting == SETTING_OFF)
        buffer_format(features, "%c%s,", setting == SETTING_ON ? '+' : '-', name);
}

Target identity_to_target(Context *context, SourceLocation at, ElfIdentity identity) {
    const Processor *processor = processor_for_elf_machine(identity.flags & MACHINE_MASK);
    if (!processor && identity.flags & MACHINE_MASK)
        context_fail(context, at, "the object is for a processor that is not supported (ELF machine 0x%x)",
                     identity.flags & MACHINE_MASK);
    OperatingSystem os = OS_NONE;
    FOR_EACH_INDEX (index, COUNT_OF(systems))
        if (systems[index].os_abi == identity.os_abi)
            os = index;
    Buffer features = {.arena = context->arena};
    if (os == OS_AMDHSA) {
        request_setting(&features, "xnack", identity.flags >> XNACK_SHIFT & 3);
        request_setting(&features, "sramecc", identity.flags >> SRAMECC_SHIFT & 3);
    } else {
        request_setting(&features, "xnack", identity.flags >> XNACK_SHIFT & 1 ? SETTING_ANY : SETTING_OFF);
        request_setting(&features, "sramecc", identity.flags >> PLAIN_SRAMECC_SHIFT & 1 ? SETTING_ANY : SETTING_OFF);
    }
    bool is_r600 = processor ? processor->generation < GFX6 : identity.is_r600;
    Target target = target_create(context, at, string_from(is_r600 ? "r600--" : systems[os].triple),
                                  string_from(processor ? processor->name : ""), buffer_string(&features));
    if (os == OS_AMDHSA)
        target_set_code_object_version(context, at, &target, identity.abi_version + VERSION_OF_FIRST_ABI);
    return target;
}
