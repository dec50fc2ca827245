/* middle/flow/hub.h: sends many edges through one block, which then switches on the number of each one's true target.
 */
#pragma once

#include "ir/module.h"

typedef struct {
    Block *target;
    IndexArray edges; /* ascending, among its predecessors */
} HubTarget;

/* For two targets or more. Their phis get their values through the hub; any other use of a value must stay dominated
 * by its definition. Leaves an OP_SWITCH, and stale dominators. */
void route_through_hub(Function *function, const HubTarget *targets, uint32_t count);
