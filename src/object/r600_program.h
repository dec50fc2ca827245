/* object/r600_program.h: the programs of an R600 object, and their records in .AMDGPU.config.
 * That section is pairs of words, a register and its value, with one record for each function in address order. */
#pragma once

#include "object/object.h"

typedef enum { R600_STAGE_COMPUTE, R600_STAGE_VERTEX, R600_STAGE_GEOMETRY, R600_STAGE_PIXEL } R600Stage;

typedef struct {
    R600Stage stage;
    uint32_t gprs, stack_entries, lds_bytes;
    bool kills_pixels;
} R600Resources;

typedef struct {
    const ObjectSymbol *symbol;
    String code;
    R600Resources resources;
} R600Program;

typedef ARRAY(R600Program) R600Programs;

/* Appends the record of the next function. */
void r600_add_config(ObjectFile *object, const R600Resources *resources);
/* Fails where a function has no record. */
R600Programs r600_programs(const ObjectFile *object);
/* Fails, suggesting a name, where there is no such program. */
R600Program r600_find_program(const ObjectFile *object, String name);
