/* target/processors.h: the table of processors. */
#pragma once

#include "target/target.h"

enum { MOST_PROCESSOR_ALIASES = 3, MOST_PROCESSOR_FEATURES = 64 };

struct Processor {
    char name[16];
    uint8_t generation;  /* Generation */
    uint8_t elf_machine; /* EF_AMDGPU_MACH */
    /* Beyond those that its whole generation has. Ends at FEATURE_NONE. */
    uint8_t features[MOST_PROCESSOR_FEATURES];
    char aliases[MOST_PROCESSOR_ALIASES][10];
};

extern const Processor processors[];
extern const uint32_t processor_count;

/* By name or alias. Each gives NULL where there is none. */
const Processor *processor_named(String name);
const Processor *processor_for_elf_machine(uint32_t elf_machine);

/* A generic processor runs its code on a whole family. */
bool processor_is_generic(const Processor *processor);

/* Major, minor and stepping, as in the name: gfx90a is 9, 0, 10. */
typedef struct {
    uint32_t major, minor, stepping;
} IsaVersion;

IsaVersion processor_version(const Processor *processor);
