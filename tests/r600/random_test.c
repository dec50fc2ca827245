/* Random kernels, against the same computation on the host. */
#include "r600/harness.h"

#include <math.h>
#include <stdlib.h>

enum { LANES = 64, MOST_BLOCKS = 40, FUEL = 60, EXPRESSION_VALUES = 48 };

#define KERNEL                                                                         \
    "define amdgpu_kernel void @test(ptr addrspace(1) %out, ptr addrspace(1) %in) {\n" \
    "  %id = call i32 @llvm.r600.read.tidig.x()\n"

static uint32_t trials(uint32_t usual) {
    const char *asked = getenv("LANEC_TRIES");
    return asked ? (uint32_t)strtoul(asked, NULL, 10) : usual;
}

/* Each block mixes and exchanges two words, and goes one of two ways. One that may go back uses up fuel. */
typedef struct {
    uint32_t count;
    uint32_t targets[MOST_BLOCKS][2]; /* `count` is the exit */
} Graph;

static Graph random_graph(uint64_t *seed) {
    Graph graph = {.count = 2 + next_random(seed) % (MOST_BLOCKS - 1)};
    uint32_t backward_share = next_random(seed) % 4;
    FOR_EACH_INDEX (block, graph.count) {
        uint32_t ahead = graph.count - block;
        uint32_t far = next_random(seed);
        graph.targets[block][0] = block + 1 + next_random(seed) % MIN(ahead, 2);
        graph.targets[block][1] = next_random(seed) % 8 < backward_share ? far % (block + 1) : block + 1 + far % ahead;
    }
    return graph;
}

static uint32_t walk_graph(const Graph *graph, uint32_t a) {
    uint32_t b = 1;
    int32_t fuel = FUEL;
    for (uint32_t block = 0; block < graph->count;) {
        uint32_t mixed = block % 3 ? b * 0x9e3779b1u + (a >> 7) + block : b;
        bool turns = (mixed ^ a) >> block % 13 & 1;
        b = a;
        a = mixed;
        if (graph->targets[block][1] <= block)
            turns &= --fuel > 0;
        block = graph->targets[block][turns];
    }
    return a - b;
}

static void write_block(Buffer *ir, const Graph *graph, uint32_t n) {
    buffer_format(ir, "block%u:\n  %%a%u = load i32, ptr addrspace(5) %%a\n  %%b%u = load i32, ptr addrspace(5) %%b\n",
                  n, n, n);
    if (n % 3) {
        buffer_format(ir, "  %%p%u = mul i32 %%b%u, 2654435761\n  %%s%u = lshr i32 %%a%u, 7\n", n, n, n, n);
        buffer_format(ir, "  %%t%u = add i32 %%p%u, %%s%u\n  %%m%u = add i32 %%t%u, %u\n", n, n, n, n, n, n);
    } else {
        buffer_format(ir, "  %%m%u = freeze i32 %%b%u\n", n, n);
    }
    buffer_format(ir, "  store i32 %%a%u, ptr addrspace(5) %%b\n  store i32 %%m%u, ptr addrspace(5) %%a\n", n, n);
    buffer_format(ir, "  %%x%u = xor i32 %%m%u, %%a%u\n  %%y%u = lshr i32 %%x%u, %u\n", n, n, n, n, n, n % 13);
    buffer_format(ir, "  %%bit%u = trunc i32 %%y%u to i1\n", n, n);
    bool goes_back = graph->targets[n][1] <= n;
    if (goes_back) {
        buffer_format(ir, "  %%f%u = load i32, ptr addrspace(5) %%fuel\n  %%g%u = sub i32 %%f%u, 1\n", n, n, n);
        buffer_format(ir, "  store i32 %%g%u, ptr addrspace(5) %%fuel\n  %%left%u = icmp sgt i32 %%g%u, 0\n", n, n, n);
        buffer_format(ir, "  %%back%u = and i1 %%bit%u, %%left%u\n", n, n, n);
    }
    buffer_format(ir, "  br i1 %%%s%u, label %%block%u, label %%block%u\n", goes_back ? "back" : "bit", n,
                  graph->targets[n][1], graph->targets[n][0]);
}

static const char *write_graph(Arena *arena, const Graph *graph) {
    Buffer ir = {.arena = arena};
    buffer_append_text(&ir, KERNEL "  %a = alloca i32, addrspace(5)\n  %b = alloca i32, addrspace(5)\n"
                                   "  %fuel = alloca i32, addrspace(5)\n"
                                   "  %from = getelementptr i32, ptr addrspace(1) %in, i32 %id\n"
                                   "  %first = load i32, ptr addrspace(1) %from\n"
                                   "  store i32 %first, ptr addrspace(5) %a\n  store i32 1, ptr addrspace(5) %b\n");
    buffer_format(&ir, "  store i32 %d, ptr addrspace(5) %%fuel\n  br label %%block0\n", FUEL);
    FOR_EACH_INDEX (block, graph->count)
        write_block(&ir, graph, block);
    buffer_format(&ir, "block%u:\n", graph->count);
    buffer_append_text(&ir, "  %last = load i32, ptr addrspace(5) %a\n  %other = load i32, ptr addrspace(5) %b\n"
                            "  %result = sub i32 %last, %other\n"
                            "  %to = getelementptr i32, ptr addrspace(1) %out, i32 %id\n"
                            "  store i32 %result, ptr addrspace(1) %to\n  ret void\n}\n");
    buffer_append_char(&ir, '\0');
    return ir.bytes;
}

static void any_control_flow_becomes_ifs_and_loops(void **state) {
    for (uint32_t trial = 0; trial < trials(240); trial++) {
        uint64_t seed = trial;
        Build build = nth_build(state, trial % BUILD_COUNT);
        Graph graph = random_graph(&seed);
        uint32_t in[LANES], out[LANES];
        FOR_EACH_INDEX (lane, LANES)
            in[lane] = next_random(&seed);
        String object = succeeded(compile(build, write_graph(build.arena, &graph), "obj"));
        succeeded(run(build, object, LANES, out, sizeof out, in, sizeof in));
        FOR_EACH_INDEX (lane, LANES) {
            if (out[lane] != walk_graph(&graph, in[lane]))
                fail_msg("trial %u, lane %u", trial, lane);
        }
    }
}

typedef enum { ADD, SUB, MUL, AND, OR, XOR, SHL, LSHR, ASHR, UDIV, UREM, ULT, SGE, OPERATION_COUNT } Operation;

typedef struct {
    Operation operation;
    uint32_t left, right; /* earlier values */
    bool is_constant;
    uint64_t constant;
} Term;

static uint64_t apply(Operation operation, uint64_t a, uint64_t b, uint32_t bits) {
    switch (operation) {
    case ADD: return a + b;
    case SUB: return a - b;
    case MUL: return a * b;
    case AND: return a & b;
    case OR: return a | b;
    case XOR: return a ^ b;
    case SHL: return a << b % bits;
    case LSHR: return a >> b % bits;
    case ASHR: return (uint64_t)(sign_extend(a, bits) >> b % bits);
    case UDIV: return a / (b | 1);
    case UREM: return a % (b | 1);
    case ULT: return a < b ? a + 1 : b;
    default: return sign_extend(a, bits) >= sign_extend(b, bits) ? a + 1 : b;
    }
}

static Term random_term(uint64_t *seed, uint32_t index, uint32_t bits) {
    Term term = {.operation = next_random(seed) % OPERATION_COUNT,
                 .left = index - 1 - next_random(seed) % MIN(index, 3)};
    term.right = next_random(seed) % index;
    term.is_constant = next_random(seed) % 2;
    uint32_t shape = next_random(seed);
    const uint64_t constants[] = {low_bits(shape % 65), ~low_bits(shape % 65), shape % 64, shape * (uint64_t)shape, 0};
    term.constant = constants[next_random(seed) % COUNT_OF(constants)] & low_bits(bits);
    return term;
}

static void write_term(Buffer *ir, const Term *term, uint32_t n, uint32_t bits) {
    static const char *const names[] = {"add",  "sub",  "mul",  "and",  "or",       "xor",     "shl",
                                        "lshr", "ashr", "udiv", "urem", "icmp ult", "icmp sge"};
    Operation operation = term->operation;
    String right = term->is_constant ? string_format(ir->arena, "%lld", (long long)sign_extend(term->constant, bits))
                                     : string_format(ir->arena, "%%v%u", term->right);
    if (operation >= SHL && operation <= UREM) {
        bool shifts = operation <= ASHR;
        buffer_format(ir, "  %%safe%u = %s i%u %s, %u\n", n, shifts ? "and" : "or", bits, right.bytes,
                      shifts ? bits - 1 : 1);
        right = string_format(ir->arena, "%%safe%u", n);
    }
    buffer_format(ir, "  %%%s%u = %s i%u %%v%u, %s\n", operation >= ULT ? "c" : "v", n, names[operation], bits,
                  term->left, right.bytes);
    if (operation >= ULT) {
        buffer_format(ir, "  %%more%u = add i%u %%v%u, 1\n", n, bits, term->left);
        buffer_format(ir, "  %%v%u = select i1 %%c%u, i%u %%more%u, i%u %s\n", n, n, bits, n, bits, right.bytes);
    }
}

/* The first two values are a lane's input, and every value is stored. */
static const char *write_terms(Arena *arena, const Term *terms, uint32_t bits) {
    Buffer ir = {.arena = arena};
    buffer_append_text(&ir, KERNEL);
    FOR_EACH_INDEX (n, EXPRESSION_VALUES) {
        if (n < 2) {
            buffer_format(&ir, "  %%from%u = getelementptr [2 x i64], ptr addrspace(1) %%in, i32 %%id, i32 %u\n", n, n);
            buffer_format(&ir, "  %%v%u = load i%u, ptr addrspace(1) %%from%u\n", n, bits, n);
        } else {
            write_term(&ir, &terms[n], n, bits);
        }
        buffer_format(&ir, "  %%to%u = getelementptr inbounds [%d x i64], ptr addrspace(1) %%out, i32 %%id, i32 %u\n",
                      n, EXPRESSION_VALUES, n);
        buffer_format(&ir, "  store i%u %%v%u, ptr addrspace(1) %%to%u\n", bits, n, n);
    }
    buffer_append(&ir, "  ret void\n}\n", sizeof "  ret void\n}\n");
    return ir.bytes;
}

static void check_terms(const Term *terms, uint32_t bits, const uint64_t in[2], const uint64_t *out, uint32_t trial) {
    FOR_EACH_INDEX (n, EXPRESSION_VALUES) {
        const Term *term = &terms[n];
        uint64_t right = term->is_constant ? term->constant : out[term->right];
        uint64_t expected = n < 2 ? in[n] : apply(term->operation, out[term->left], right, bits);
        if (out[n] != (expected & low_bits(bits)))
            fail_msg("trial %u, value %u", trial, n);
    }
}

static void integer_arithmetic_agrees_with_the_host(void **state) {
    for (uint32_t trial = 0; trial < trials(144); trial++) {
        uint64_t seed = trial;
        Build build = nth_build(state, trial % BUILD_COUNT);
        uint32_t bits = 8u << trial / BUILD_COUNT % 4;
        Term terms[EXPRESSION_VALUES] = {{0}};
        for (uint32_t n = 2; n < EXPRESSION_VALUES; n++)
            terms[n] = random_term(&seed, n, bits);
        uint64_t in[LANES][2], out[LANES][EXPRESSION_VALUES] = {{0}};
        FOR_EACH_INDEX (index, LANES * 2) {
            uint64_t high = next_random(&seed);
            in[index / 2][index % 2] = (uint64_t)((int64_t)(high << 32 | next_random(&seed)) >> index % 5 * 14);
        }
        String object = succeeded(compile(build, write_terms(build.arena, terms, bits), "obj"));
        succeeded(run(build, object, LANES, out, sizeof out, in, sizeof in));
        FOR_EACH_INDEX (lane, LANES)
            check_terms(terms, bits, in[lane], out[lane], trial);
    }
}

typedef enum { FADD, FSUB, FMUL, FNEG, FABS, FLOOR, CHOOSE, FLOAT_OPERATION_COUNT } FloatOperation;

/* The first values are a lane's input, and the next are these. */
static const float float_constants[] = {0.0f, -0.0f, 0.5f, -0.5f, 1, -1, 3.25f};
enum { FLOAT_INPUTS = 2, FIRST_FLOAT_TERM = FLOAT_INPUTS + COUNT_OF(float_constants), STORED_EVERY = 4 };

typedef struct {
    FloatOperation operation;
    uint32_t operands[3];
    uint32_t predicate; /* in LLVM's numbering: a bit each for equal, greater, less and unordered */
} FloatTerm;

static FloatTerm random_float_term(uint64_t *seed, uint32_t index) {
    FloatTerm term = {.operation = next_random(seed) % FLOAT_OPERATION_COUNT};
    term.predicate = next_random(seed) % 16;
    FOR_EACH_INDEX (operand, COUNT_OF(term.operands))
        term.operands[operand] = next_random(seed) % (operand == 1 ? FIRST_FLOAT_TERM : index);
    term.operands[0] = index - 1;
    if (term.operation <= FMUL && next_random(seed) % 2)
        SWAP(uint32_t, term.operands[0], term.operands[1]);
    return term;
}

static float apply_float(const FloatTerm *term, const float *values) {
    float a = values[term->operands[0]], b = values[term->operands[1]];
    switch (term->operation) {
    case FADD: return a + b;
    case FSUB: return a - b;
    case FMUL: return a * b;
    case FNEG: return -a;
    case FABS: return fabsf(a);
    case FLOOR: return floorf(a);
    default: return term->predicate & (a == b ? 1 : a > b ? 2 : a < b ? 4 : 8) ? a : values[term->operands[2]];
    }
}

static const char *float_name(Arena *arena, uint32_t index) {
    if (index < FLOAT_INPUTS || index >= FIRST_FLOAT_TERM)
        return string_format(arena, "%%v%u", index).bytes;
    return string_format(arena, "%e", (double)float_constants[index - FLOAT_INPUTS]).bytes;
}

static void write_float_term(Buffer *ir, const FloatTerm *term, uint32_t n) {
    static const char *const names[] = {"fadd", "fsub", "fmul", "fneg", "fabs", "floor"};
    static const char *const predicates[] = {"false", "oeq", "ogt", "oge", "olt", "ole", "one", "ord",
                                             "uno",   "ueq", "ugt", "uge", "ult", "ule", "une", "true"};
    const char *a = float_name(ir->arena, term->operands[0]), *b = float_name(ir->arena, term->operands[1]);
    if (term->operation <= FMUL) {
        buffer_format(ir, "  %%v%u = %s float %s, %s\n", n, names[term->operation], a, b);
    } else if (term->operation == FNEG) {
        buffer_format(ir, "  %%v%u = fneg float %s\n", n, a);
    } else if (term->operation != CHOOSE) {
        buffer_format(ir, "  %%v%u = call float @llvm.%s.f32(float %s)\n", n, names[term->operation], a);
    } else {
        buffer_format(ir, "  %%c%u = fcmp %s float %s, %s\n", n, predicates[term->predicate], a, b);
        buffer_format(ir, "  %%v%u = select i1 %%c%u, float %s, float %s\n", n, n, a,
                      float_name(ir->arena, term->operands[2]));
    }
}

/* Few values are stored, so that most have one use and can be folded into it. */
static const char *write_float_terms(Arena *arena, const FloatTerm *terms) {
    Buffer ir = {.arena = arena};
    buffer_append_text(&ir, KERNEL);
    FOR_EACH_INDEX (n, FLOAT_INPUTS) {
        buffer_format(&ir, "  %%from%u = getelementptr [2 x float], ptr addrspace(1) %%in, i32 %%id, i32 %u\n", n, n);
        buffer_format(&ir, "  %%v%u = load float, ptr addrspace(1) %%from%u\n", n, n);
    }
    for (uint32_t n = FIRST_FLOAT_TERM; n < EXPRESSION_VALUES; n++) {
        write_float_term(&ir, &terms[n], n);
        if (n % STORED_EVERY)
            continue;
        buffer_format(&ir, "  %%to%u = getelementptr [%d x float], ptr addrspace(1) %%out, i32 %%id, i32 %u\n", n,
                      EXPRESSION_VALUES, n);
        buffer_format(&ir, "  store float %%v%u, ptr addrspace(1) %%to%u\n", n, n);
    }
    buffer_append(&ir, "  ret void\n}\n", sizeof "  ret void\n}\n");
    return ir.bytes;
}

static void check_float_terms(const FloatTerm *terms, const float *in, const float *out, uint32_t trial) {
    float values[EXPRESSION_VALUES] = {in[0], in[1]};
    memcpy(values + FLOAT_INPUTS, float_constants, sizeof float_constants);
    for (uint32_t n = FIRST_FLOAT_TERM; n < EXPRESSION_VALUES; n++) {
        values[n] = apply_float(&terms[n], values);
        bool agrees = isnan(values[n]) ? isnan(out[n]) : float_to_bits(values[n]) == float_to_bits(out[n]);
        if (n % STORED_EVERY == 0 && !agrees)
            fail_msg("trial %u, value %u", trial, n);
    }
}

static void float_arithmetic_agrees_with_the_host(void **state) {
    static const float inputs[] = {0.0f, -0.0f, 1, -0.5f, 2.7f, -9.1f, INFINITY, NAN};
    float in[LANES][FLOAT_INPUTS], out[LANES][EXPRESSION_VALUES] = {{0}};
    FOR_EACH_INDEX (lane, LANES) {
        in[lane][0] = inputs[lane % COUNT_OF(inputs)];
        in[lane][1] = inputs[lane / COUNT_OF(inputs)];
    }
    for (uint32_t trial = 0; trial < trials(144); trial++) {
        uint64_t seed = trial;
        Build build = nth_build(state, trial % BUILD_COUNT);
        FloatTerm terms[EXPRESSION_VALUES] = {{0}};
        for (uint32_t n = FIRST_FLOAT_TERM; n < EXPRESSION_VALUES; n++)
            terms[n] = random_float_term(&seed, n);
        String object = succeeded(compile(build, write_float_terms(build.arena, terms), "obj"));
        succeeded(run(build, object, LANES, out, sizeof out, in, sizeof in));
        FOR_EACH_INDEX (lane, LANES)
            check_float_terms(terms, in[lane], out[lane], trial);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        R600_TEST(any_control_flow_becomes_ifs_and_loops),
        R600_TEST(integer_arithmetic_agrees_with_the_host),
        R600_TEST(float_arithmetic_agrees_with_the_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
