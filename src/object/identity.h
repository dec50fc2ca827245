/* object/identity.h: how an ELF header names its target, and AMD's other additions to ELF. */
#pragma once

#include "object/object.h"

enum { SHN_AMDGPU_LDS = 0xff00 };

typedef struct {
    uint8_t os_abi, abi_version;
    uint32_t flags;
    bool is_r600;
} ElfIdentity;

ElfIdentity identity_of_target(const Target *target);
/* An object that names no processor is for the default one. Fails on a processor or code object version that is not
 * supported. */
Target identity_to_target(Context *context, SourceLocation at, ElfIdentity identity);
