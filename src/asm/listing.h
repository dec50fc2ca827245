/* asm/listing.h: an object as assembly that lanec and llvm-mc assemble to the same code. */
#pragma once

#include "object/object.h"

typedef struct {
    /* By symbol index: unless it is empty, the text of that function's code, which is then not decoded. */
    const String *bodies;
    uint32_t body_count;
    bool shows_encoding;
    const Target *target; /* unless NULL, decides how all code reads; otherwise the kernels' descriptors do */
} ListingOptions;

/* Adds and renames labels in the object, so that every relocation has one. */
String list_assembly(ObjectFile *object, const ListingOptions *options);
