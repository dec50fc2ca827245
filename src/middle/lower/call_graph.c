#include "middle/lower/call_graph.h"

typedef struct {
    Arena *arena;
    CallNode *nodes;       /* by global */
    CallNode **last_users; /* by global */
    CallNode *current;
} Scan;

static bool is_first_use(Scan *scan, const Global *global) {
    bool is_first = scan->last_users[global->id] != scan->current;
    scan->last_users[global->id] = scan->current;
    return is_first;
}

static void note_operand(Scan *scan, Value *operand) {
    if (operand->operation == OP_COMPOSITE) {
        FOR_EACH_INDEX (index, operand->operand_count)
            note_operand(scan, ir_operand(operand, index));
    }
    if (operand->operation != OP_GLOBAL)
        return;
    const Global *global = operand->global;
    if (global->kind == GLOBAL_FUNCTION)
        scan->nodes[global->id].is_address_taken = true;
    else if ((global->space == SPACE_LOCAL || global->space == SPACE_REGION) && is_first_use(scan, global))
        ARRAY_PUSH(scan->arena, scan->current->variables, operand);
}

/* Gives whether the callee is known. */
static bool note_call(Scan *scan, const Value *call) {
    const Value *callee = ir_operand(call, 0);
    if (callee->operation != OP_GLOBAL || callee->global->kind != GLOBAL_FUNCTION) {
        scan->current->calls_indirectly = true;
        return false;
    }
    if (is_first_use(scan, callee->global)) {
        CallNode *node = &scan->nodes[callee->global->id];
        ARRAY_PUSH(scan->arena, scan->current->callees, node);
        ARRAY_PUSH(scan->arena, node->callers, scan->current);
    }
    return true;
}

static bool is_special(const Value *instruction) {
    Operation operation = instruction->operation;
    return operation == OP_INTRINSIC || operation == OP_CALL || operation == OP_SPACE_CAST || operation == OP_ATOMIC ||
           operation == OP_CMPXCHG;
}

static void scan_function(Scan *scan, const Function *function) {
    FOR_EACH_BLOCK (block, function) {
        FOR_EACH_INSTRUCTION (instruction, block) {
            if (is_special(instruction))
                ARRAY_PUSH(scan->arena, scan->current->specials, instruction);
            uint32_t first = instruction->operation == OP_CALL && note_call(scan, instruction);
            for (uint32_t index = first; index < instruction->operand_count; index++) {
                if (ir_operand(instruction, index)->operation <= OP_GLOBAL)
                    note_operand(scan, ir_operand(instruction, index));
            }
        }
    }
}

CallGraph call_graph_build(const Module *module, Arena *arena) {
    uint32_t count = module->globals.count;
    Scan scan = {arena, NEW_ARRAY(arena, CallNode, count), NEW_ARRAY(arena, CallNode *, count), NULL};
    CallGraph graph = {0};
    FOR_EACH_INDEX (id, count) {
        const Global *global = module->globals.items[id];
        FOR_EACH_INDEX (index, global->references.count)
            scan.nodes[global->references.items[index].target->id].is_address_taken = true;
        if (global->kind != GLOBAL_FUNCTION)
            continue;
        scan.current = &scan.nodes[id];
        scan.current->function = global->function;
        ARRAY_PUSH(arena, graph.nodes, scan.current);
        if (global->is_defined)
            scan_function(&scan, global->function);
    }
    return graph;
}

static void visit(CallNodes *reached, CallNode *node, Arena *arena) {
    if (node->visitor == reached->items[0])
        return;
    node->visitor = reached->items[0];
    ARRAY_PUSH(arena, *reached, node);
}

CallNodes call_graph_reach(const CallGraph *graph, CallNode *root, Arena *arena) {
    CallNodes reached = {0};
    root->visitor = root;
    ARRAY_PUSH(arena, reached, root);
    bool has_escaped = false;
    for (uint32_t next = 0; next < reached.count; next++) {
        const CallNode *node = reached.items[next];
        FOR_EACH_INDEX (index, node->callees.count)
            visit(&reached, node->callees.items[index], arena);
        if (has_escaped || (node->function->global->is_defined && !node->calls_indirectly))
            continue;
        has_escaped = true;
        FOR_EACH_INDEX (index, graph->nodes.count) {
            CallNode *candidate = graph->nodes.items[index];
            if (candidate->is_address_taken && !function_is_entry_point(candidate->function))
                visit(&reached, candidate, arena);
        }
    }
    return reached;
}
