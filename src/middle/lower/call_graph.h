/* middle/lower/call_graph.h: what each function of a module calls, and which LDS variables it names. */
#pragma once

#include "ir/module.h"

typedef struct CallNode CallNode;
typedef ARRAY(CallNode *) CallNodes;

/* No list has an entry twice. */
struct CallNode {
    Function *function;
    CallNodes callees, callers;
    ValueArray variables; /* its OP_GLOBAL values in LDS and GDS */
    ValueArray specials;  /* its intrinsics, calls, address-space casts and atomics */
    bool calls_indirectly, is_address_taken;
    const CallNode *visitor; /* for searches */
};

typedef struct {
    CallNodes nodes; /* declarations too */
} CallGraph;

CallGraph call_graph_build(const Module *module, Arena *arena);
/* The root and all that it may call. A call to what is not known may reach any function whose address is taken. */
CallNodes call_graph_reach(const CallGraph *graph, CallNode *root, Arena *arena);
