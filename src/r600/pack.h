/* r600/pack.h: fits ALU nodes into one group: slots, channels, literals, constant locks and bank swizzles. */
#pragma once

#include "r600/machine.h"

typedef struct {
    Machine *machine;
    Clause *clause;
    const Group *previous;    /* in the same clause, or NULL */
    const uint32_t *pressure; /* by channel: a result that is free to choose takes the least */

    Group group;
    uint32_t count;
    struct {
        Node *node;
        uint32_t slot;
        R600Read reads[R600_MOST_SOURCES];
    } members[R600_SLOTS];
    R600Ports ports;
} Packer;

/* Starts a group that will follow the clause's others. */
void r600_begin_group(Packer *packer, Clause *clause);
/* False, with nothing changed, where the node does not fit. Any node fits the first group of a clause alone. */
bool r600_pack(Packer *packer, Node *node);
bool r600_group_is_full(const Packer *packer);
/* Adds the group to its clause. */
void r600_end_group(Packer *packer);
