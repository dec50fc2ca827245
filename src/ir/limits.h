/* ir/limits.h: the most that input may ask for. Readers refuse more, so passes may recurse and allocate by these. */
#pragma once

enum {
    MOST_NESTING = 256, /* of types, constants and metadata */
    MOST_LANES = 4096,
    MOST_INTEGER_BITS = 4096,
    MOST_SCALARS_IN_VALUE = 65536,
    MOST_INITIALISED_BYTES = 256 << 20, /* in all the variables that are not wholly zero */
    MOST_ALIGNMENT_LOG2 = 31,
};
