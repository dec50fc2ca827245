/* target/features.h: the Feature enumeration. Each is FEATURE_ and an identifier of target/features.def. */
#pragma once

typedef enum {
    FEATURE_NONE, /* no target has it */
#define CHOICE(identifier, name, generations) FEATURE_##identifier,
#define HARDWARE CHOICE
#include "target/features.def"
#undef CHOICE
#undef HARDWARE
    FEATURE_COUNT
} Feature;
