/* object/code_header.h: the header that mesa3d puts before a kernel's code, and its fields' names in assembly. */
#pragma once

#include "target/target.h"

/* amd_kernel_code_t, as it is in memory. */
typedef struct {
    uint32_t version_major, version_minor;
    uint16_t machine_kind, machine_major, machine_minor, machine_stepping;
    int64_t entry_offset, prefetch_offset;
    uint64_t prefetch_size, reserved;
    uint32_t resources1, resources2, properties;
    uint32_t private_segment_size, group_segment_size, gds_segment_size;
    uint64_t kernarg_size;
    uint32_t fbarrier_count;
    uint16_t sgpr_count, vgpr_count;
    uint16_t reserved_vgpr_first, reserved_vgpr_count, reserved_sgpr_first, reserved_sgpr_count;
    uint16_t debug_offset_sgpr, debug_buffer_sgpr;
    uint8_t kernarg_alignment, group_alignment, private_alignment, wave_size; /* logarithms */
    int32_t call_convention;
    uint32_t more_reserved[3];
    uint64_t loader_symbol, control_directives[16];
} KernelCodeHeader;

/* Of its properties, those that a descriptor lacks or has elsewhere. */
enum {
    HEADER_PRIVATE_ELEMENT_4 = 1 << 17,
    HEADER_POINTERS_64 = 1 << 19,
    HEADER_DYNAMIC_STACK = 1 << 20,
    HEADER_XNACK = 1 << 22,
};

KernelCodeHeader kernel_code_header_default(const Target *target);

typedef struct {
    char name[48], other_name[36];
    uint16_t first_bit;
    uint8_t width;
} CodeHeaderField;

extern const CodeHeaderField code_header_fields[];
extern const uint32_t code_header_field_count;

/* NULL where there is none. */
const CodeHeaderField *code_header_field_named(String name);
uint64_t code_header_get(const KernelCodeHeader *header, const CodeHeaderField *field);
void code_header_set(KernelCodeHeader *header, const CodeHeaderField *field, uint64_t value);
