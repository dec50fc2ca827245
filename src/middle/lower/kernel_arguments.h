/* middle/lower/kernel_arguments.h: where a kernel's arguments are, and reading them. */
#pragma once

#include "middle/lower/emit.h"

/* Sets each argument's place, and the size and alignment of the segment. */
void lay_out_kernel_arguments(Function *kernel, const Target *target);
/* Replaces the arguments with loads. */
void lower_kernel_arguments(Emitter *out);

/* Whether it is one of llvm.r600.read.{ngroups,global.size,local.size}.*. */
static inline bool is_legacy_grid_intrinsic(Intrinsic intrinsic) {
    return intrinsic >= INTRINSIC_R600_READ_NGROUPS_X && intrinsic <= INTRINSIC_R600_READ_LOCAL_SIZE_Z;
}

Lowerer lower_legacy_grid_intrinsic;
/* llvm.amdgcn.kernarg.segment.ptr and llvm.amdgcn.implicitarg.ptr. */
Lowerer lower_segment_pointer;
