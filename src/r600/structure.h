/* r600/structure.h: lays any reducible control flow out as the hardware's nested ifs and loops.
 *
 * Blocks keep their order and none is copied. A lane that takes an edge waits, doing nothing, until the layout reaches
 * the edge's target. A block that is a branch's only way on goes inside that branch's if. Where lanes that wait for
 * different blocks are active together, each edge writes its target's number to a label, and a guard tests that.
 * Needs: the control flow of ir/legal.h. */
#pragma once

#include "r600/machine.h"

typedef enum {
    ITEM_BLOCK,    /* the instructions of `block`, without phis or terminator */
    ITEM_EDGE,     /* the copies into the phis of `target` from `block`, and its label */
    ITEM_IF_EDGE,  /* opens an if for the lanes that the branch of `block` sends to `target` */
    ITEM_IF_LABEL, /* opens an if for the lanes that wait for `target` */
    ITEM_IF_NOT_LABEL,
    ITEM_ACTION,
} ItemKind;

typedef struct {
    ItemKind kind;
    Action action;
    bool is_labelled;
    const Block *block, *target; /* an edge with no target leaves the function */
} LayoutItem;

typedef ARRAY(LayoutItem) Layout;

Layout r600_lay_out(const Function *function, Arena *arena);
