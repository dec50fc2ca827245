#include "object/code_header.h"

#include "object/descriptor.h"
#include "target/processors.h"

_Static_assert(sizeof(KernelCodeHeader) == 256, "the loader's layout");

enum { ALIGNMENT_16 = 4 };

#define BITS(member, shift, count) offsetof(KernelCodeHeader, member) * 8 + (shift), (count)
#define WHOLE(member) BITS(member, 0, sizeof((KernelCodeHeader){0}.member) * 8)

const CodeHeaderField code_header_fields[] = {
    {"amd_code_version_major", "kernel_code_version_major", WHOLE(version_major)},
    {"amd_code_version_minor", "kernel_code_version_minor", WHOLE(version_minor)},
    {"amd_machine_kind", "machine_kind", WHOLE(machine_kind)},
    {"amd_machine_version_major", "machine_version_major", WHOLE(machine_major)},
    {"amd_machine_version_minor", "machine_version_minor", WHOLE(machine_minor)},
    {"amd_machine_version_stepping", "machine_version_stepping", WHOLE(machine_stepping)},
    {"kernel_code_entry_byte_offset", "", WHOLE(entry_offset)},
    {"kernel_code_prefetch_byte_size", "", WHOLE(prefetch_size)},
    {"granulated_workitem_vgpr_count", "compute_pgm_rsrc1_vgprs", BITS(resources1, 0, 6)},
    {"granulated_wavefront_sgpr_count", "compute_pgm_rsrc1_sgprs", BITS(resources1, 6, 4)},
    {"priority", "compute_pgm_rsrc1_priority", BITS(resources1, 10, 2)},
    {"float_mode", "compute_pgm_rsrc1_float_mode", BITS(resources1, 12, 8)},
    {"priv", "compute_pgm_rsrc1_priv", BITS(resources1, 20, 1)},
    {"enable_dx10_clamp", "compute_pgm_rsrc1_dx10_clamp", BITS(resources1, 21, 1)},
    {"debug_mode", "compute_pgm_rsrc1_debug_mode", BITS(resources1, 22, 1)},
    {"enable_ieee_mode", "compute_pgm_rsrc1_ieee_mode", BITS(resources1, 23, 1)},
    {"enable_wgp_mode", "compute_pgm_rsrc1_wgp_mode", BITS(resources1, 29, 1)},
    {"enable_mem_ordered", "compute_pgm_rsrc1_mem_ordered", BITS(resources1, 30, 1)},
    {"enable_fwd_progress", "compute_pgm_rsrc1_fwd_progress", BITS(resources1, 31, 1)},
    {"enable_sgpr_private_segment_wave_byte_offset", "compute_pgm_rsrc2_scratch_en", BITS(resources2, 0, 1)},
    {"user_sgpr_count", "compute_pgm_rsrc2_user_sgpr", BITS(resources2, 1, 5)},
    {"enable_trap_handler", "compute_pgm_rsrc2_trap_handler", BITS(resources2, 6, 1)},
    {"enable_sgpr_workgroup_id_x", "compute_pgm_rsrc2_tgid_x_en", BITS(resources2, 7, 1)},
    {"enable_sgpr_workgroup_id_y", "compute_pgm_rsrc2_tgid_y_en", BITS(resources2, 8, 1)},
    {"enable_sgpr_workgroup_id_z", "compute_pgm_rsrc2_tgid_z_en", BITS(resources2, 9, 1)},
    {"enable_sgpr_workgroup_info", "compute_pgm_rsrc2_tg_size_en", BITS(resources2, 10, 1)},
    {"enable_vgpr_workitem_id", "compute_pgm_rsrc2_tidig_comp_cnt", BITS(resources2, 11, 2)},
    {"enable_exception_msb", "compute_pgm_rsrc2_excp_en_msb", BITS(resources2, 13, 2)},
    {"granulated_lds_size", "compute_pgm_rsrc2_lds_size", BITS(resources2, 15, 9)},
    {"enable_exception", "compute_pgm_rsrc2_excp_en", BITS(resources2, 24, 7)},
    {"enable_sgpr_private_segment_buffer", "", BITS(properties, 0, 1)},
    {"enable_sgpr_dispatch_ptr", "", BITS(properties, 1, 1)},
    {"enable_sgpr_queue_ptr", "", BITS(properties, 2, 1)},
    {"enable_sgpr_kernarg_segment_ptr", "", BITS(properties, 3, 1)},
    {"enable_sgpr_dispatch_id", "", BITS(properties, 4, 1)},
    {"enable_sgpr_flat_scratch_init", "", BITS(properties, 5, 1)},
    {"enable_sgpr_private_segment_size", "", BITS(properties, 6, 1)},
    {"enable_sgpr_grid_workgroup_count_x", "", BITS(properties, 7, 1)},
    {"enable_sgpr_grid_workgroup_count_y", "", BITS(properties, 8, 1)},
    {"enable_sgpr_grid_workgroup_count_z", "", BITS(properties, 9, 1)},
    {"enable_wavefront_size32", "", BITS(properties, 10, 1)},
    {"enable_ordered_append_gds", "", BITS(properties, 16, 1)},
    {"private_element_size", "", BITS(properties, 17, 2)},
    {"is_ptr64", "", BITS(properties, 19, 1)},
    {"is_dynamic_callstack", "", BITS(properties, 20, 1)},
    {"is_debug_enabled", "", BITS(properties, 21, 1)},
    {"is_xnack_enabled", "", BITS(properties, 22, 1)},
    {"workitem_private_segment_byte_size", "", WHOLE(private_segment_size)},
    {"workgroup_group_segment_byte_size", "", WHOLE(group_segment_size)},
    {"gds_segment_byte_size", "", WHOLE(gds_segment_size)},
    {"kernarg_segment_byte_size", "", WHOLE(kernarg_size)},
    {"workgroup_fbarrier_count", "", WHOLE(fbarrier_count)},
    {"wavefront_sgpr_count", "", WHOLE(sgpr_count)},
    {"workitem_vgpr_count", "", WHOLE(vgpr_count)},
    {"reserved_vgpr_first", "", WHOLE(reserved_vgpr_first)},
    {"reserved_vgpr_count", "", WHOLE(reserved_vgpr_count)},
    {"reserved_sgpr_first", "", WHOLE(reserved_sgpr_first)},
    {"reserved_sgpr_count", "", WHOLE(reserved_sgpr_count)},
    {"debug_wavefront_private_segment_offset_sgpr", "", WHOLE(debug_offset_sgpr)},
    {"debug_private_segment_buffer_sgpr", "", WHOLE(debug_buffer_sgpr)},
    {"kernarg_segment_alignment", "", WHOLE(kernarg_alignment)},
    {"group_segment_alignment", "", WHOLE(group_alignment)},
    {"private_segment_alignment", "", WHOLE(private_alignment)},
    {"wavefront_size", "", WHOLE(wave_size)},
    {"call_convention", "", WHOLE(call_convention)},
    {"runtime_loader_kernel_symbol", "", WHOLE(loader_symbol)},
};

const uint32_t code_header_field_count = COUNT_OF(code_header_fields);

const CodeHeaderField *code_header_field_named(String name) {
    FOR_EACH_INDEX (index, code_header_field_count)
        if (string_is(name, code_header_fields[index].name) || string_is(name, code_header_fields[index].other_name))
            return &code_header_fields[index];
    return NULL;
}

/* No field straddles two 64-bit words. */
uint64_t code_header_get(const KernelCodeHeader *header, const CodeHeaderField *field) {
    uint64_t words[sizeof *header / sizeof(uint64_t)];
    memcpy(words, header, sizeof words);
    return words[field->first_bit / 64] >> field->first_bit % 64 & low_bits(field->width);
}

void code_header_set(KernelCodeHeader *header, const CodeHeaderField *field, uint64_t value) {
    uint64_t words[sizeof *header / sizeof(uint64_t)];
    memcpy(words, header, sizeof words);
    words[field->first_bit / 64] ^= ((code_header_get(header, field) ^ value) & low_bits(field->width))
                                    << field->first_bit % 64;
    memcpy(header, words, sizeof words);
}

KernelCodeHeader kernel_code_header_default(const Target *target) {
    IsaVersion version = processor_version(target->processor);
    KernelDescriptor defaults = descriptor_default(target), modes = {0};
    for (DescriptorField field = DESCRIPTOR_WORKGROUP_PROCESSOR_MODE; field <= DESCRIPTOR_FORWARD_PROGRESS; field++)
        descriptor_set(target, &modes, field, descriptor_get(target, &defaults, field));
    return (KernelCodeHeader){
        .version_major = 1,
        .version_minor = 2,
        .machine_kind = 1,
        .machine_major = (uint16_t)version.major,
        .machine_minor = (uint16_t)version.minor,
        .machine_stepping = (uint16_t)version.stepping,
        .entry_offset = sizeof(KernelCodeHeader),
        .resources1 = modes.resources1,
        .properties = defaults.properties,
        .kernarg_alignment = ALIGNMENT_16,
        .group_alignment = ALIGNMENT_16,
        .private_alignment = ALIGNMENT_16,
        .wave_size = (uint8_t)trailing_zeros(target->wave_size),
        .call_convention = -1,
    };
}
