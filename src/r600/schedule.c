/* List scheduling, one step at a time. Fetches go as early as they can, in as few clauses; groups take the nodes with
 * the longest chains first; writes wait until no group can be formed. */
#include "r600/dependences.h"
#include "r600/pack.h"
#include "r600/passes.h"

enum {
    WINDOW = 1024,      /* how far past the oldest waiting node the scheduler looks */
    NARROW_WINDOW = 12, /* the same under pressure, for a node that adds to it */
    MOST_CANDIDATES = 24,
    SECTIONS = R600_IN_FLOW + 1,
};

typedef struct {
    uint32_t positions[2 * MOST_CANDIDATES]; /* with room for those that a group's own members release */
    uint32_t count;
    bool feeds_fetch;
} Candidates;

typedef struct {
    Machine *machine;
    uint32_t pressure_limit;
    uint32_t pressure[R600_CHANNELS]; /* live temps, in the order of the layout */
    uint32_t *uses_left;              /* by temp */
    uint64_t *defined;                /* bits by temp */
    Packer packer;

    Step *step;
    Vertex *vertices;
    uint64_t *ready, *done; /* bits by position */
    uint32_t oldest, left;
    Candidates candidates[SECTIONS];
    uint32_t leader; /* one more than the position of the node whose follower comes next */
    bool clause_is_closed;
} Scheduler;

static Node *node_at(const Scheduler *scheduler, uint32_t position) {
    return scheduler->step->nodes.items[position];
}

static uint32_t least_pressed_channel(const Scheduler *scheduler) {
    uint32_t best = 0;
    FOR_EACH_INDEX (channel, R600_CHANNELS)
        best = scheduler->pressure[channel] <= scheduler->pressure[best] ? channel : best;
    return best;
}

static void track_pressure(Scheduler *scheduler, Node *node) {
    Machine *machine = scheduler->machine;
    FOR_EACH_READ (operand, node) {
        if (--scheduler->uses_left[operand->value] == 0)
            scheduler->pressure[operand_temp(machine, *operand)->channel]--;
    }
    FOR_EACH_WRITE (result, node) {
        Temp *temp = operand_temp(machine, *result);
        if (temp->channel == NO_CHANNEL)
            temp->channel = (uint8_t)least_pressed_channel(scheduler);
        scheduler->pressure[temp->channel] += !bits_test(scheduler->defined, result->value);
        bits_set(scheduler->defined, result->value);
    }
}

static bool is_under_pressure(const Scheduler *scheduler) {
    bool is_over = false;
    FOR_EACH_INDEX (channel, R600_CHANNELS)
        is_over |= scheduler->pressure[channel] > scheduler->pressure_limit;
    return is_over;
}

static bool adds_pressure(const Scheduler *scheduler, Node *node) {
    int32_t change = 0;
    FOR_EACH_PART (part, node) {
        FOR_EACH_READ (operand, part)
            change -= scheduler->uses_left[operand->value] == 1;
        FOR_EACH_WRITE (result, part)
            change++;
    }
    return change > 0;
}

static void add_candidate(Scheduler *scheduler, uint32_t position, uint32_t limit) {
    const Node *node = node_at(scheduler, position);
    Candidates *candidates = &scheduler->candidates[r600_section(node->opcode)];
    if (candidates->count >= limit || r600_sets_predicate(node->opcode))
        return;
    candidates->positions[candidates->count++] = position;
    candidates->feeds_fetch |= scheduler->vertices[position].feeds_fetch;
}

static void find_candidates(Scheduler *scheduler) {
    while (bits_test(scheduler->done, scheduler->oldest))
        scheduler->oldest++;
    FOR_EACH_INDEX (section, SECTIONS) {
        scheduler->candidates[section].count = 0;
        scheduler->candidates[section].feeds_fetch = false;
    }
    bool is_pressed = is_under_pressure(scheduler);
    size_t end = BIT_WORDS(MIN(scheduler->step->nodes.count, scheduler->oldest + WINDOW));
    for (size_t word = scheduler->oldest / 64; word < end; word++) {
        for (uint64_t bits = scheduler->ready[word]; bits; bits &= bits - 1) {
            uint32_t position = (uint32_t)word * 64 + trailing_zeros(bits);
            if (!is_pressed || position < scheduler->oldest + NARROW_WINDOW ||
                !adds_pressure(scheduler, node_at(scheduler, position)))
                add_candidate(scheduler, position, MOST_CANDIDATES);
        }
    }
}

/* Releases the successors that may share the node's group, or else the others. */
static void release(Scheduler *scheduler, uint32_t position, bool in_same_group) {
    for (const Dependence *edge = scheduler->vertices[position].successors; edge; edge = edge->next) {
        if (edge->allows_same_group != in_same_group || --scheduler->vertices[edge->successor].waiting)
            continue;
        bits_set(scheduler->ready, edge->successor);
        if (in_same_group && r600_section(node_at(scheduler, position)->opcode) == R600_IN_ALU)
            add_candidate(scheduler, edge->successor, 2 * MOST_CANDIDATES);
    }
}

/* `last` is the node at that position, or its follower. */
static void issue(Scheduler *scheduler, uint32_t position, Node *last) {
    track_pressure(scheduler, last);
    bits_clear(scheduler->ready, position);
    bits_set(scheduler->done, position);
    scheduler->left--;
    release(scheduler, position, true);
}

static Clause *begin_clause(Scheduler *scheduler, R600Section section) {
    scheduler->clause_is_closed = false;
    ARRAY_PUSH(scheduler->machine->arena, scheduler->step->clauses, (Clause){.section = section});
    return &ARRAY_LAST(scheduler->step->clauses);
}

/* Those of one fetch clause cannot depend on each other, since all were ready before it. */
static void issue_outside_alu(Scheduler *scheduler, R600Section section) {
    const Candidates *candidates = &scheduler->candidates[section];
    Clause *clause = begin_clause(scheduler, section);
    FOR_EACH_INDEX (index, candidates->count) {
        uint32_t position = candidates->positions[index];
        Node *node = node_at(scheduler, position);
        ARRAY_PUSH(scheduler->machine->arena, clause->groups, (Group){.slots = {node}});
        issue(scheduler, position, node);
        release(scheduler, position, false);
    }
}

/* Among equals, a node with fewer slots to choose from goes first. */
static uint32_t priority(const Scheduler *scheduler, uint32_t position) {
    const Vertex *vertex = &scheduler->vertices[position];
    const Node *node = node_at(scheduler, position);
    const Temp *result = operand_temp(scheduler->machine, node->results[0]);
    bool is_choosy = (result && result->channel != NO_CHANNEL) || r600_rows[node->opcode].unit != R600_UNIT_ANY;
    return (uint32_t)vertex->feeds_fetch << 31 | vertex->height << 1 | is_choosy;
}

static void sort_by_priority(const Scheduler *scheduler, Candidates *candidates) {
    uint32_t priorities[MOST_CANDIDATES];
    FOR_EACH_INDEX (index, candidates->count) {
        priorities[index] = priority(scheduler, candidates->positions[index]);
        for (uint32_t at = index; at > 0 && priorities[at] > priorities[at - 1]; at--) {
            SWAP(uint32_t, priorities[at], priorities[at - 1]);
            SWAP(uint32_t, candidates->positions[at], candidates->positions[at - 1]);
        }
    }
}

/* The nodes that end in the group being formed. */
typedef struct {
    uint32_t positions[R600_SLOTS];
    uint32_t count;
    bool uses_index;
} Issued;

static void offer(Scheduler *scheduler, Issued *issued, uint32_t position) {
    Packer *packer = &scheduler->packer;
    Node *node = node_at(scheduler, position);
    bool is_barrier = node->opcode == R600_GROUP_BARRIER;
    bool has_room_for_follower = packer->clause->size + 2 * R600_GROUP_MOST_SLOTS <= R600_ALU_CLAUSE_SLOTS;
    if (node->follower && (scheduler->leader || !has_room_for_follower))
        return;
    if ((node->opcode == R600_MOVA_INT && issued->uses_index) || (is_barrier && packer->count) ||
        !r600_pack(packer, node))
        return;
    if (node->follower) {
        track_pressure(scheduler, node);
        bits_clear(scheduler->ready, position);
        scheduler->leader = position + 1;
        return;
    }
    scheduler->clause_is_closed = is_barrier;
    issued->positions[issued->count++] = position;
    issue(scheduler, position, node);
}

static void issue_follower(Scheduler *scheduler, Issued *issued) {
    uint32_t position = scheduler->leader - 1;
    Node *leader = node_at(scheduler, position);
    INVARIANT(scheduler->machine->context, r600_pack(&scheduler->packer, leader->follower));
    scheduler->leader = 0;
    issued->uses_index = leader->opcode == R600_MOVA_INT;
    issued->positions[issued->count++] = position;
    issue(scheduler, position, leader->follower);
}

static Clause *open_alu_clause(Scheduler *scheduler) {
    Clause *clause = scheduler->step->clauses.count ? &ARRAY_LAST(scheduler->step->clauses) : NULL;
    if (clause && clause->section == R600_IN_ALU && !scheduler->clause_is_closed &&
        clause->size + R600_GROUP_MOST_SLOTS <= R600_ALU_CLAUSE_SLOTS)
        return clause;
    return begin_clause(scheduler, R600_IN_ALU);
}

/* Where nothing fits, as when the clause's locks are taken, closes the clause instead. */
static void issue_group(Scheduler *scheduler) {
    Packer *packer = &scheduler->packer;
    Candidates *candidates = &scheduler->candidates[R600_IN_ALU];
    Issued issued = {.count = 0};
    r600_begin_group(packer, open_alu_clause(scheduler));
    sort_by_priority(scheduler, candidates);
    if (scheduler->leader)
        issue_follower(scheduler, &issued);
    for (uint32_t index = 0; index < candidates->count && !r600_group_is_full(packer) && !scheduler->clause_is_closed;
         index++)
        offer(scheduler, &issued, candidates->positions[index]);

    uint32_t last = scheduler->step->nodes.count - 1;
    if (scheduler->step->action == ACTION_IF && scheduler->left == 1 && bits_test(scheduler->ready, last) &&
        !scheduler->clause_is_closed)
        offer(scheduler, &issued, last);
    if (!packer->count) {
        INVARIANT(scheduler->machine->context, packer->previous);
        scheduler->clause_is_closed = true;
        return;
    }
    r600_end_group(packer);
    FOR_EACH_INDEX (index, issued.count)
        release(scheduler, issued.positions[index], false);
}

static R600Section choose_section(const Scheduler *scheduler) {
    const Candidates *alu = &scheduler->candidates[R600_IN_ALU];
    const Candidates *writes = &scheduler->candidates[R600_IN_FLOW];
    if (scheduler->leader)
        return R600_IN_ALU;
    if (writes->count && is_under_pressure(scheduler))
        return R600_IN_FLOW;
    if (alu->feeds_fetch)
        return R600_IN_ALU;
    if (writes->feeds_fetch)
        return R600_IN_FLOW;
    if (scheduler->candidates[R600_IN_FETCH].count)
        return R600_IN_FETCH;
    return writes->count && !alu->count ? R600_IN_FLOW : R600_IN_ALU;
}

static void schedule_step(Scheduler *scheduler, uint32_t index, Accesses *accesses) {
    Arena *scratch = scheduler->machine->context->scratch;
    ArenaMark mark = arena_mark(scratch);
    Step *step = scheduler->step = &scheduler->machine->steps.items[index];
    step->clauses.count = 0;
    scheduler->vertices = r600_find_dependences(scheduler->machine, index, accesses, scratch);
    scheduler->ready = bits_create(scratch, step->nodes.count);
    scheduler->done = bits_create(scratch, step->nodes.count);
    scheduler->oldest = 0;
    scheduler->left = step->nodes.count;
    FOR_EACH_INDEX (position, step->nodes.count) {
        if (!scheduler->vertices[position].waiting)
            bits_set(scheduler->ready, position);
    }
    while (scheduler->left) {
        find_candidates(scheduler);
        R600Section section = choose_section(scheduler);
        if (section == R600_IN_ALU)
            issue_group(scheduler);
        else
            issue_outside_alu(scheduler, section);
    }
    arena_release(scratch, mark);
}

void r600_schedule(Machine *machine, uint32_t pressure_limit) {
    Scheduler scheduler = {.machine = machine,
                           .pressure_limit = pressure_limit,
                           .uses_left = NEW_UNSET(machine->arena, uint32_t, machine->temps.count),
                           .defined = bits_create(machine->arena, machine->temps.count)};
    scheduler.packer = (Packer){.machine = machine, .pressure = scheduler.pressure};
    FOR_EACH_INDEX (index, machine->frame_channels)
        scheduler.pressure[R600_W - index] = machine->frame_gprs;
    scheduler.pressure_limit += machine->frame_gprs;
    FOR_EACH_INDEX (index, machine->temps.count) {
        Temp *temp = &machine->temps.items[index];
        temp->channel = temp->pinned_channel;
        scheduler.uses_left[index] = temp->uses;
        if (temp->is_input && temp->uses)
            scheduler.pressure[temp->channel]++;
    }
    Accesses *accesses = NEW_ARRAY(machine->arena, Accesses, machine->temps.count);
    FOR_EACH_INDEX (index, machine->steps.count)
        schedule_step(&scheduler, index, accesses);
}
