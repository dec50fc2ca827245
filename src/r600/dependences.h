/* r600/dependences.h: the order that the nodes of one step must keep. Nodes go by their place in the step. */
#pragma once

#include "r600/machine.h"

typedef struct Dependence {
    uint32_t successor;
    bool allows_same_group; /* the successor only overwrites what the node reads */
    struct Dependence *next;
} Dependence;

typedef struct {
    Dependence *successors;
    uint32_t waiting; /* for so many predecessors */
    uint32_t height;  /* the longest chain of groups that follows */
    bool feeds_fetch; /* is a fetch, or comes before one */
} Vertex;

/* The accesses to one temp or one memory since its latest write. */
typedef struct {
    uint32_t step;   /* one more than the step that the rest is about */
    uint32_t writer; /* one more than its place */
    struct Reader *readers;
} Accesses;

/* `temps` has an entry for each temp, is zeroed at first, and serves all the steps in turn. */
Vertex *r600_find_dependences(const Machine *machine, uint32_t step, Accesses *temps, Arena *arena);
