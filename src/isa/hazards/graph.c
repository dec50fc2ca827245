#include "isa/hazards/graph.h"

/* The first block from `index` on that is in the set; `count` or more where none is. */
static uint32_t next_in(const uint64_t *set, uint32_t index, uint32_t count) {
    while (index < count && !(set[index / 64] >> index % 64))
        index = (index / 64 + 1) * 64;
    return index < count ? index + trailing_zeros(set[index / 64] >> index % 64) : index;
}

void code_graph_settle(Arena *arena, const CodeGraph *graph, Dataflow dataflow) {
    uint32_t count = graph->block_count;
    uint64_t *is_stale = bits_create(arena, count);
    FOR_EACH_INDEX (index, count)
        bits_set(is_stale, index);
    /* Whole sweeps, since going back at once would visit an inner loop again for each loop around it. */
    for (uint32_t start = 0, restart; start < count; start = restart) {
        restart = count;
        for (uint32_t index = start; index < count; index = next_in(is_stale, index + 1, count)) {
            bits_clear(is_stale, index);
            dataflow.visit(dataflow.data, index);
            FOR_EACH_INDEX (side, 2) {
                uint32_t successor = graph->blocks[index].successors[side];
                if (successor == NO_SUCCESSOR || !dataflow.flow(dataflow.data, successor))
                    continue;
                bits_set(is_stale, successor);
                restart = successor <= index ? MIN(restart, successor) : restart;
            }
        }
    }
}
