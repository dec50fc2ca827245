/* Global constructors and destructors. The runtime launches the kernels amdgcn.device.init and amdgcn.device.fini, with
 * one work-item, when it loads and unloads a code object. */
#include "reader/unit.h"

#include <stdlib.h>

/* An entry of a list is {i32 priority, ptr function, ptr data}. */
enum { ENTRY_BYTES = 24, FUNCTION_OFFSET = 8 };

typedef struct {
    uint32_t priority, position;
    Global *function;
} Entry;

typedef ARRAY(Entry) Entries;

typedef struct {
    const char *list, *kernel, *attribute;
    bool is_reversed;
} Kind;

static const Kind kinds[] = {
    {"llvm.global_ctors", "amdgcn.device.init", "device-init", false},
    {"llvm.global_dtors", "amdgcn.device.fini", "device-fini", true},
};

static bool is_procedure(const Global *global) {
    const Signature *signature = global->function ? &global->function->signature : NULL;
    return signature && signature->convention == CONVENTION_C && !signature->parameter_count &&
           !signature->is_variadic && signature->result.type.kind == TYPE_VOID;
}

static void add_entries(Reader *reader, const Global *list, Entries *entries) {
    reader->builder.location = list->location;
    FOR_EACH_INDEX (index, list->references.count) {
        const DataReference *reference = &list->references.items[index];
        if (reference->offset % ENTRY_BYTES > FUNCTION_OFFSET)
            continue;
        Global *function = reference->target;
        if (function->kind == GLOBAL_ALIAS)
            function = function->references.items[0].target;
        if (reference->offset % ENTRY_BYTES != FUNCTION_OFFSET || !is_procedure(function))
            READER_FAIL(reader, "a global constructor or destructor must be a function of the type 'void ()'");
        Entry entry = {.position = entries->count, .function = function};
        if (list->bytes)
            memcpy(&entry.priority, list->bytes + reference->offset - FUNCTION_OFFSET, sizeof entry.priority);
        ARRAY_PUSH(reader->arena, *entries, entry);
    }
}

static int compare_entries(const void *left_item, const void *right_item) {
    const Entry *left = left_item, *right = right_item;
    if (left->priority != right->priority)
        return left->priority < right->priority ? -1 : 1;
    return left->position < right->position ? -1 : left->position > right->position;
}

/* The kernel is a strong symbol, so that linking two objects that have one is an error and loses no calls. */
static Function *add_kernel(Reader *reader, const Kind *kind) {
    Module *module = reader->module;
    if (string_map_get(&module->globals_by_name, string_from(kind->kernel)))
        READER_FAIL(reader, "'%s' needs the name '%s', which is taken", kind->list, kind->kernel);
    Global *global = module_add_global(module, string_from(kind->kernel));
    global->location = reader->builder.location;
    global->visibility = VISIBILITY_PROTECTED;
    global->is_defined = global->is_dso_local = true;
    Function *kernel =
        module_add_function(module, global, (Signature){.convention = CONVENTION_KERNEL, .result.type = VOID_TYPE});
    StringAttribute attribute = {string_from(kind->attribute), STRING("")};
    kernel->string_attributes = arena_copy(module->arena, &attribute, sizeof attribute);
    kernel->string_attribute_count = 1;
    kernel->most_group_size = 1;
    return kernel;
}

static void define_kernel(Reader *reader, const Kind *kind, Entries entries) {
    Function *kernel = add_kernel(reader, kind);
    Builder builder = {kernel, ir_add_block(kernel, NULL), .location = kernel->global->location};
    CallInfo *info = NEW(kernel->arena, CallInfo);
    info->signature.result.type = VOID_TYPE;
    qsort(entries.items, entries.count, sizeof *entries.items, compare_entries);
    FOR_EACH_INDEX (index, entries.count) {
        Global *callee = entries.items[kind->is_reversed ? entries.count - 1 - index : index].function;
        ir_build_unary(&builder, OP_CALL, VOID_TYPE, ir_global(kernel, callee))->call = info;
    }
    ir_build(&builder, OP_RETURN, VOID_TYPE, NULL, 0);
}

bool lists_constructors(const Symbol *symbol) {
    return string_is(symbol->name, kinds[0].list) || string_is(symbol->name, kinds[1].list);
}

void link_define_constructor_kernels(Reader *reader) {
    FOR_EACH_INDEX (kind, COUNT_OF(kinds)) {
        Entries entries = {0};
        FOR_EACH_INDEX (index, reader->wanted.count) {
            const Symbol *symbol = reader->wanted.items[index];
            if (string_is(symbol->name, kinds[kind].list))
                add_entries(reader, symbol->global, &entries);
        }
        if (entries.count)
            define_kernel(reader, &kinds[kind], entries);
    }
}
