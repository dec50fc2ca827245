/* isa/shape.h: the sizes of those operands that depend on an instruction's fields. Private to this folder. */
#pragma once

#include "isa/tables.h"

enum {
    HINT_ATOMIC_RETURN = 1, /* in temporal_hint */
    MOST_ADDRESS_GROUPS = MOST_SCATTERED_ADDRESSES,
    IMAGE_DIMENSIONS = 8,
};

/* Whether a format's atomics return the old value in the registers of their data. */
static inline bool shares_data_field(Format format) {
    return format == FORMAT_SMEM || (format >= FORMAT_MUBUF && format <= FORMAT_MIMG);
}

/* Whether the form is an atomic that returns a value or not as its cache policy says. */
static inline bool may_return(const Form *form) {
    return form_has(form, TRAIT_ATOMIC) && form->format != FORMAT_DS;
}

bool asks_for_return(const Target *target, const Fields *fields);
/* The instruction's fields, with the bit set that makes an atomic return where it has a result. */
Fields fields_with_return(const Target *target, const Instruction *instruction);

/* The registers that the instruction's data take, or 0 where it has none. For all memory formats but DS and flat. */
uint32_t data_width(const Target *target, const Instruction *instruction);
/* The part of that which an atomic returns. */
uint32_t returned_width(const Target *target, const Instruction *instruction);

/* The registers that an image's address takes. Before GFX10 the instruction does not say, and these are bounds. */
typedef struct {
    uint32_t least, most;
} WidthRange;

WidthRange image_address_width(const Target *target, const Instruction *instruction);

/* A scattered address is so many tuples, each named by its first register. */
typedef struct {
    uint32_t count;
    uint8_t widths[MOST_ADDRESS_GROUPS];
} AddressGroups;

/* No groups, where the target cannot scatter the address. */
AddressGroups image_address_groups(const Target *target, const Instruction *instruction);

/* Turns an address tuple into the same registers, scattered. */
void scatter_address(const Target *target, Instruction *instruction);
