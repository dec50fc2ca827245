#include "r600/dependences.h"

typedef struct Reader {
    uint32_t position;
    struct Reader *next;
} Reader;

typedef struct {
    Arena *arena;
    Vertex *vertices;
    uint32_t step, position;
} Builder;

static void add_dependence(Builder *builder, uint32_t predecessor, bool allows_same_group) {
    if (predecessor == builder->position)
        return;
    Dependence *dependence = NEW_UNSET(builder->arena, Dependence, 1);
    *dependence = (Dependence){builder->position, allows_same_group, builder->vertices[predecessor].successors};
    builder->vertices[predecessor].successors = dependence;
    builder->vertices[builder->position].waiting++;
}

static Accesses *in_this_step(const Builder *builder, Accesses *accesses) {
    if (accesses->step != builder->step + 1)
        *accesses = (Accesses){.step = builder->step + 1};
    return accesses;
}

static void follow_writer(Builder *builder, const Accesses *accesses) {
    if (accesses->writer)
        add_dependence(builder, accesses->writer - 1, false);
}

static void add_reader(Builder *builder, Accesses *accesses) {
    Reader *reader = NEW_UNSET(builder->arena, Reader, 1);
    *reader = (Reader){builder->position, accesses->readers};
    accesses->readers = reader;
}

static void add_writer(Builder *builder, Accesses *accesses, bool allows_same_group) {
    follow_writer(builder, accesses);
    for (const Reader *reader = accesses->readers; reader; reader = reader->next)
        add_dependence(builder, reader->position, allows_same_group);
    accesses->readers = NULL;
    accesses->writer = builder->position + 1;
}

static void add_temps(Builder *builder, const Machine *machine, Node *node, Accesses *temps) {
    FOR_EACH_PART (part, node) {
        FOR_EACH_READ (operand, part) {
            Accesses *accesses = in_this_step(builder, &temps[operand->value]);
            follow_writer(builder, accesses);
            if (operand_temp(machine, *operand)->is_variable)
                add_reader(builder, accesses);
        }
        FOR_EACH_WRITE (result, part)
            add_writer(builder, in_this_step(builder, &temps[result->value]), true);
    }
}

static void add_effects(Builder *builder, const Node *node, Accesses memories[EFFECT_COUNT]) {
    FOR_EACH_INDEX (effect, EFFECT_COUNT) {
        if (node->writes >> effect & 1) {
            add_writer(builder, &memories[effect], false);
        } else if (node->reads >> effect & 1) {
            if (!node->is_unclobbered)
                follow_writer(builder, &memories[effect]);
            add_reader(builder, &memories[effect]);
        }
    }
}

static void measure(Vertex *vertices, const NodeArray *nodes) {
    for (uint32_t position = nodes->count; position-- > 0;) {
        Vertex *vertex = &vertices[position];
        const Node *node = nodes->items[position];
        vertex->feeds_fetch = r600_section(node->opcode) == R600_IN_FETCH;
        for (const Dependence *dependence = vertex->successors; dependence; dependence = dependence->next) {
            const Vertex *successor = &vertices[dependence->successor];
            /* Writes follow each other without any group between them. */
            bool takes_group = !dependence->allows_same_group && r600_section(node->opcode) != R600_IN_FLOW;
            vertex->height = MAX(vertex->height, successor->height + takes_group + (node->follower != NULL));
            vertex->feeds_fetch |= successor->feeds_fetch;
        }
    }
}

Vertex *r600_find_dependences(const Machine *machine, uint32_t step, Accesses *temps, Arena *arena) {
    const NodeArray *nodes = &machine->steps.items[step].nodes;
    Builder builder = {.arena = arena, .vertices = NEW_ARRAY(arena, Vertex, nodes->count), .step = step};
    Accesses memories[EFFECT_COUNT] = {{0}};
    for (; builder.position < nodes->count; builder.position++) {
        add_temps(&builder, machine, nodes->items[builder.position], temps);
        add_effects(&builder, nodes->items[builder.position], memories);
    }
    measure(builder.vertices, nodes);
    return builder.vertices;
}
