#include "r600/structure.h"

#include "ir/analysis/loops.h"

/* Beyond this depth blocks follow each other under guards, which takes no more of the hardware's stack. */
enum { DEEPEST_NESTED_IF = 24 };

/* Edges whose lanes have yet to reach their targets. */
typedef struct {
    uint32_t count;
    IndexArray unlabelled; /* items of the layout */
} Waiting;

/* The function, a loop or an if. */
typedef struct {
    const Loop *loop;
    const Block *head;             /* of an if: what this dominates goes inside. NULL where nothing does */
    const Block *from, *otherwise; /* the edge of an else that is yet to come */
    Waiting waiting;               /* of the active lanes */
    Waiting parked;                /* of lanes that took the first arm, or broke out of the loop */
} Region;

typedef struct {
    Arena *arena;
    Layout layout;
    ARRAY(Region) regions;
    uint32_t open_ifs;
    uint32_t *arrivals; /* by block: how many waiting edges lead to it */
} Planner;

static Region *innermost(Planner *planner) {
    return &ARRAY_LAST(planner->regions);
}

static void add_item(Planner *planner, ItemKind kind, const Block *block, const Block *target) {
    ARRAY_PUSH(planner->arena, planner->layout, (LayoutItem){.kind = kind, .block = block, .target = target});
}

static void add_action(Planner *planner, Action action) {
    ARRAY_PUSH(planner->arena, planner->layout, (LayoutItem){.kind = ITEM_ACTION, .action = action});
}

static void add_edge(Planner *planner, Waiting *waiting, const Block *from, const Block *target) {
    waiting->count++;
    ARRAY_PUSH(planner->arena, waiting->unlabelled, planner->layout.count);
    add_item(planner, ITEM_EDGE, from, target);
    if (target)
        planner->arrivals[target->id]++;
}

static void move_waiting(Planner *planner, Waiting *to, Waiting *from) {
    if (to->unlabelled.count < from->unlabelled.count)
        SWAP(IndexArray, to->unlabelled, from->unlabelled);
    while (from->unlabelled.count) {
        uint32_t item = ARRAY_POP(from->unlabelled);
        ARRAY_PUSH(planner->arena, to->unlabelled, item);
    }
    to->count += from->count;
    from->count = 0;
}

/* The lanes that wait for the block stop waiting. Returns whether others are active too, and so have been labelled. */
static bool arrive(Planner *planner, const Block *block) {
    Waiting *waiting = &innermost(planner)->waiting;
    waiting->count -= planner->arrivals[block->id];
    planner->arrivals[block->id] = 0;
    while (waiting->unlabelled.count)
        planner->layout.items[ARRAY_POP(waiting->unlabelled)].is_labelled = waiting->count != 0;
    return waiting->count != 0;
}

static void open_if(Planner *planner, Region region) {
    ARRAY_PUSH(planner->arena, planner->regions, region);
    planner->open_ifs++;
}

/* Moves on to the innermost if's else, or else ends it. */
static void end_arm(Planner *planner) {
    Region *region = innermost(planner);
    move_waiting(planner, &region->parked, &region->waiting);
    if (region->otherwise) {
        add_action(planner, ACTION_ELSE);
        add_edge(planner, &region->waiting, region->from, region->otherwise);
        region->head = region->otherwise->predecessors.count == 1 ? region->otherwise : NULL;
        region->otherwise = NULL;
        return;
    }
    add_action(planner, ACTION_END_IF);
    planner->regions.count--;
    planner->open_ifs--;
    move_waiting(planner, &innermost(planner)->waiting, &region->parked);
}

static bool is_in_if(Planner *planner) {
    return planner->regions.count > 1 && !innermost(planner)->loop;
}

static void break_out(Planner *planner) {
    add_action(planner, ACTION_BREAK);
    add_action(planner, ACTION_END_IF);
}

/* Lanes that left an inner loop for a block beyond this one are still active here, and must break too. */
static void end_loop(Planner *planner) {
    while (is_in_if(planner))
        end_arm(planner);
    Region *region = innermost(planner);
    if (arrive(planner, region->loop->header)) {
        add_item(planner, ITEM_IF_NOT_LABEL, NULL, region->loop->header);
        break_out(planner);
        move_waiting(planner, &region->parked, &region->waiting);
    }
    add_action(planner, ACTION_END_LOOP);
    planner->regions.count--;
    move_waiting(planner, &innermost(planner)->waiting, &region->parked);
}

static void enter_block(Planner *planner, const Block *block) {
    while (is_in_if(planner)) {
        const Block *head = innermost(planner)->head;
        if (head && ir_dominates(head, block) && planner->open_ifs <= DEEPEST_NESTED_IF)
            break;
        end_arm(planner);
    }
    if (arrive(planner, block)) {
        add_item(planner, ITEM_IF_LABEL, NULL, block);
        open_if(planner, (Region){.head = block});
    }
    if (ir_is_loop_header(block)) {
        add_action(planner, ACTION_LOOP);
        ARRAY_PUSH(planner->arena, planner->regions, (Region){.loop = block->loop});
    }
    add_item(planner, ITEM_BLOCK, block, NULL);
}

static Region *innermost_loop(Planner *planner) {
    Region *region = innermost(planner);
    while (!region->loop)
        region--;
    return region;
}

/* A forward edge's copies can be made before the branch, by all lanes: those that go elsewhere do not reach the target
 * without taking another edge to it. Not so a back edge's, whose phis may still be in use. */
static void leave_by_branch(Planner *planner, const Block *block) {
    const Block *first = block->successors.items[0];
    const Block *second = block->successors.items[1];
    if (!ir_loop_contains(block->loop, second) || (ir_loop_contains(block->loop, first) && second == block->next))
        SWAP(const Block *, first, second);

    if (!ir_loop_contains(block->loop, first)) {
        Waiting *broken = &innermost_loop(planner)->parked;
        if (first->order > block->order)
            add_edge(planner, broken, block, first);
        add_item(planner, ITEM_IF_EDGE, block, first);
        if (first->order <= block->order)
            add_edge(planner, broken, block, first);
        break_out(planner);
        add_edge(planner, &innermost(planner)->waiting, block, second);
        return;
    }
    Region region = {.head = first->predecessors.count == 1 ? first : NULL, .from = block, .otherwise = second};
    if (second->order > block->order && second->predecessors.count > 1) {
        add_edge(planner, &region.parked, block, second);
        region.otherwise = NULL;
    }
    add_item(planner, ITEM_IF_EDGE, block, first);
    open_if(planner, region);
    add_edge(planner, &innermost(planner)->waiting, block, first);
}

Layout r600_lay_out(const Function *function, Arena *arena) {
    Planner planner = {.arena = arena, .arrivals = NEW_ARRAY(arena, uint32_t, function->block_count)};
    ARRAY_PUSH(arena, planner.regions, (Region){0});
    FOR_EACH_BLOCK (block, function) {
        enter_block(&planner, block);
        if (block->successors.count == 2)
            leave_by_branch(&planner, block);
        else
            add_edge(&planner, &innermost(&planner)->waiting, block,
                     block->successors.count ? block->successors.items[0] : NULL);
        for (const Loop *loop = block->loop; loop && !(block->next && ir_loop_contains(loop, block->next));
             loop = loop->parent)
            end_loop(&planner);
    }
    while (is_in_if(&planner))
        end_arm(&planner);
    add_action(&planner, ACTION_END);
    return planner.layout;
}
