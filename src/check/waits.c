#include "check/waits.h"

#include "check/counters.h"

typedef struct {
    uint16_t first, end; /* registers */
    uint8_t stream;      /* Stream */
    uint8_t path;        /* LoadPath */
    uint8_t followers;   /* in its stream, on the path that has fewest */
    uint32_t item;       /* NO_ITEM for a caller's */
} Pending;

typedef ARRAY(Pending) PendingList;

typedef enum { MISUSE_READ, MISUSE_WRITE, MISUSE_RETURN } Misuse;

typedef struct {
    Pending pending;
    uint32_t item, reg;
    Misuse misuse;
} Lapse;

typedef struct {
    PendingList entering;
    ARRAY(Lapse) lapses;
} BlockState;

typedef struct {
    Arena *arena;
    const CodeGraph *graph;
    BlockState *blocks, *block;
    uint8_t tallies[STREAM_COUNT], capacities[STREAM_COUNT];
    PendingList pending;
} Watcher;

static bool add_pending(Arena *arena, PendingList *list, Pending added) {
    FOR_EACH_INDEX (index, list->count) {
        Pending *known = &list->items[index];
        if (known->first != added.first || known->end != added.end || known->stream != added.stream ||
            known->path != added.path)
            continue;
        if (known->followers <= added.followers)
            return false;
        *known = added;
        return true;
    }
    ARRAY_PUSH(arena, *list, added);
    return true;
}

static bool is_proven_done(const Watcher *watcher, const Pending *pending, const TallyLimits *limits) {
    /* A store that is done has read its data. */
    if (pending->stream == STREAM_LATE_READ && !limits->most_left[TALLY_LOAD] &&
        (watcher->graph->items[pending->item].kinds & ANY_VMEM))
        return true;
    return pending->followers >= limits->most_left[watcher->tallies[pending->stream]];
}

static void apply_limits(Watcher *watcher, const TallyLimits *limits) {
    PendingList *list = &watcher->pending;
    uint32_t kept = 0;
    FOR_EACH_INDEX (index, list->count)
        if (!is_proven_done(watcher, &list->items[index], limits))
            list->items[kept++] = list->items[index];
    list->count = kept;
}

/* Whether the instruction's own result is sure to arrive after the pending one. */
static bool arrives_later(const Target *target, const Pending *pending, const CodeItem *item) {
    uint32_t streams = streams_of(target, item) & ~(1U << STREAM_LATE_READ);
    if (streams != 1U << pending->stream || pending->stream >= FIRST_UNORDERED_STREAM)
        return false;
    return !(item->kinds & ANY_VMEM) || (target_has(target, FEATURE_VMEM_WRITE_VGPR_IN_ORDER) &&
                                         pending->path == load_path(target, item->instruction));
}

static bool find_lapse(const Watcher *watcher, const Pending *pending, const Touches *touches, Lapse *lapse) {
    const CodeItem *item = &watcher->graph->items[lapse->item];
    bool is_memory = item->kinds & (VMEM_OR_DS | IS(SMEM) | IS(LDS_DIRECT));
    FOR_EACH_INDEX (index, touches->count) {
        const Touch *touch = &touches->items[index];
        if (touch->reg >= pending->end || touch->reg + touch->width <= pending->first || touch->file == FILE_HWREG)
            continue;
        bool writes = touch->uses & ANY_WRITE;
        if (writes ? is_memory && arrives_later(watcher->graph->target, pending, item)
                   : pending->stream == STREAM_LATE_READ)
            continue;
        lapse->reg = MAX(touch->reg, pending->first);
        lapse->misuse = writes ? MISUSE_WRITE : MISUSE_READ;
        return true;
    }
    lapse->reg = pending->first;
    lapse->misuse = MISUSE_RETURN;
    return item->transfer == TRANSFER_RETURN && item->instruction->sources[0].reg == RETURN_ADDRESS &&
           watcher->graph->is_called && pending->stream != STREAM_LATE_READ;
}

/* Records, for each counter, the lapse that needs the tightest wait, and goes on as if that were there. */
static void check_uses(Watcher *watcher, uint32_t item_index, const Touches *touches) {
    Lapse worst[TALLY_COUNT];
    TallyLimits needed;
    bool has_lapse = false;
    memset(&needed, NOT_WAITING, sizeof needed);
    FOR_EACH_INDEX (index, watcher->pending.count) {
        Lapse lapse = {watcher->pending.items[index], .item = item_index};
        uint32_t tally = watcher->tallies[lapse.pending.stream];
        if (lapse.pending.followers < needed.most_left[tally] && find_lapse(watcher, &lapse.pending, touches, &lapse)) {
            needed.most_left[tally] = lapse.pending.followers;
            worst[tally] = lapse;
            has_lapse = true;
        }
    }
    if (!has_lapse)
        return;
    FOR_EACH_INDEX (tally, TALLY_COUNT)
        if (needed.most_left[tally] != NOT_WAITING)
            ARRAY_PUSH(watcher->arena, watcher->block->lapses, worst[tally]);
    apply_limits(watcher, &needed);
}

static void join_stream(Watcher *watcher, Stream stream, uint32_t item_index, const Touches *touches) {
    const CodeItem *item = &watcher->graph->items[item_index];
    PendingList *list = &watcher->pending;
    uint32_t kept = 0;
    FOR_EACH_INDEX (index, list->count) {
        Pending pending = list->items[index];
        pending.followers += pending.stream == stream && stream < FIRST_UNORDERED_STREAM;
        if (pending.followers < watcher->capacities[pending.stream])
            list->items[kept++] = pending;
    }
    list->count = kept;
    uint32_t held = stream != STREAM_LATE_READ ? USE_WRITE : item->kinds & ANY_VMEM ? USE_STORED_DATA : USE_READ;
    FOR_EACH_INDEX (index, touches->count) {
        const Touch *touch = &touches->items[index];
        if ((touch->uses & held) && (stream == STREAM_SCALAR || (touch->file & VECTOR_FILES)))
            add_pending(watcher->arena, list,
                        (Pending){touch->reg, (uint16_t)(touch->reg + touch->width), (uint8_t)stream,
                                  (uint8_t)load_path(watcher->graph->target, item->instruction), 0, item_index});
    }
}

static void visit(void *data, uint32_t block) {
    Watcher *watcher = data;
    const CodeGraph *graph = watcher->graph;
    watcher->block = &watcher->blocks[block];
    watcher->block->lapses.count = watcher->pending.count = 0;
    FOR_EACH_INDEX (index, watcher->block->entering.count)
        ARRAY_PUSH(watcher->arena, watcher->pending, watcher->block->entering.items[index]);
    for (uint32_t index = graph->blocks[block].first; index < graph->blocks[block].end; index++) {
        const CodeItem *item = &graph->items[index];
        uint32_t streams = streams_of(graph->target, item);
        if (!streams && !watcher->pending.count)
            continue;
        TallyLimits limits;
        if (limits_of(graph->target, item->instruction, &limits))
            apply_limits(watcher, &limits);
        Touches touches;
        touches.count = 0;
        instruction_touches(graph->target, item->instruction, item->kinds, &touches);
        check_uses(watcher, index, &touches);
        for (; streams; streams &= streams - 1)
            join_stream(watcher, (Stream)trailing_zeros(streams), index, &touches);
        if (item->transfer == TRANSFER_CALL)
            watcher->pending.count = 0;
    }
}

static bool flow_into(void *data, uint32_t block) {
    Watcher *watcher = data;
    bool has_grown = false;
    FOR_EACH_INDEX (index, watcher->pending.count)
        has_grown |= add_pending(watcher->arena, &watcher->blocks[block].entering, watcher->pending.items[index]);
    return has_grown;
}

static void assume_callers_loads(Watcher *watcher) {
    static const Pending loads[] = {
        {REGISTER_V0, REGISTER_COUNT, STREAM_ANY_LOAD, .item = NO_ITEM},
        {REGISTER_V0, REGISTER_COUNT, STREAM_ANY_SAMPLE, .item = NO_ITEM},
        {REGISTER_V0, REGISTER_COUNT, STREAM_ANY_LDS, .item = NO_ITEM},
        {REGISTER_S0, REGISTER_VCC, STREAM_SCALAR, .item = NO_ITEM},
    };
    FOR_EACH_INDEX (index, COUNT_OF(loads))
        add_pending(watcher->arena, &watcher->blocks[0].entering, loads[index]);
}

static void report(Checker *checker, const RoutineCode *code, const Lapse *lapse) {
    static const char misuses[][24] = {
        [MISUSE_READ] = "is read", [MISUSE_WRITE] = "is overwritten", [MISUSE_RETURN] = "is left to the caller"};
    const Target *target = code->graph.target;
    const Pending *pending = &lapse->pending;
    bool is_callers = pending->item == NO_ITEM;
    const char *holder = is_callers                            ? "a load that the caller may have begun"
                         : pending->stream == STREAM_LATE_READ ? "the instruction that is still reading it"
                                                               : "the load that writes it";
    Buffer remedy = {.arena = checker->context->arena};
    Instruction wait = wait_for(target, tally_of(target, (Stream)pending->stream), pending->followers);
    isa_print(&remedy, target, &wait, (String){0});
    Finding *finding =
        add_finding(checker, FINDING_WAIT, describe_place(checker, code->routine, code->item_words[lapse->item]),
                    "%s %s without a wait for %s; '%.*s' is missing", register_text(checker, lapse->reg),
                    misuses[lapse->misuse], holder, STRING_ARGUMENTS(buffer_string(&remedy)));
    finding->remedy = buffer_string(&remedy);
    if (!is_callers)
        finding->earlier = describe_place(checker, code->routine, code->item_words[pending->item]);
}

void check_waits(Checker *checker, const RoutineCode *code) {
    const CodeGraph *graph = &code->graph;
    Arena *arena = checker->context->scratch;
    Watcher watcher = {arena, graph, .blocks = NEW_ARRAY(arena, BlockState, graph->block_count)};
    FOR_EACH_INDEX (stream, STREAM_COUNT) {
        watcher.tallies[stream] = (uint8_t)tally_of(graph->target, (Stream)stream);
        watcher.capacities[stream] = (uint8_t)tally_capacity(graph->target, (Tally)watcher.tallies[stream]);
    }
    if (graph->is_called && graph->block_count)
        assume_callers_loads(&watcher);
    code_graph_settle(arena, graph, (Dataflow){visit, flow_into, &watcher});
    FOR_EACH_INDEX (block, graph->block_count)
        FOR_EACH_INDEX (index, watcher.blocks[block].lapses.count)
            report(checker, code, &watcher.blocks[block].lapses.items[index]);
}
