/* The programs, then the constants, all in .text: a driver binds that section as the buffer that constants come from.
 */
#include "object/globals.h"
#include "r600/r600.h"

enum { PROGRAM_ALIGNMENT = 256 };

static void add_program(ObjectFile *object, ObjectSection *text, const Global *global, const R600Code *code) {
    ObjectSymbol *symbol = object_define_global(object, global, text, PROGRAM_ALIGNMENT);
    symbol->size = code->bytes.size;
    buffer_append_string(&text->bytes, buffer_string(&code->bytes));
    FOR_EACH_INDEX (index, code->references.count) {
        const R600Reference *reference = &code->references.items[index];
        section_add_relocation(text, (ObjectRelocation){symbol->value + reference->offset, RELOCATION_ABS32,
                                                        global_symbol(object, reference->global), 0});
    }
    r600_add_config(object, &code->resources);
}

void r600_fill_object(ObjectFile *object, const Module *module, R600Code *const *codes) {
    ObjectSection *text = object_section(object, STRING(".text"));
    FOR_EACH_INDEX (index, module->globals.count) {
        if (codes[index])
            add_program(object, text, module->globals.items[index], codes[index]);
    }
    FOR_EACH_INDEX (index, module->globals.count) {
        const Global *global = module->globals.items[index];
        if (global->kind == GLOBAL_VARIABLE && global_is_emitted(global))
            object_add_variable(object, global, global->space == SPACE_CONSTANT ? text : NULL);
    }
    object_add_aliases(object, module);
}
