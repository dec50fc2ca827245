/* middle/lower/buffers.h: buffer resources, and the pointers into them of address spaces 7 and 9.
 * As an integer, such a pointer is the offset, then in space 9 the index, then the resource's four words. */
#pragma once

#include "middle/lower/emit.h"

/* R600 gives these address spaces other meanings, and its pointers are words. */
static inline bool is_buffer_pointer(Type type) {
    return type.bits > 64;
}

/* The address in global memory, as an i64, of a buffer pointer or any other. */
Value *global_address_of(Emitter *out, Value *pointer);

/* A load, store or atomic of a native size becomes a buffer intrinsic. */
Lowerer lower_buffer_access;
Lowerer lower_buffer_pointer_add, lower_buffer_space_cast;
/* llvm.amdgcn.make.buffer.rsrc. */
Lowerer lower_make_resource;
/* llvm.amdgcn.load.to.lds, from a buffer pointer. */
Lowerer lower_buffer_load_to_lds;
