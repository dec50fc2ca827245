#include "object/section_syntax.h"

#include "object/relocation.h"

/* The last three are read, but not kept. */
static const struct {
    char letter;
    uint32_t flag;
} flag_rows[] = {{'a', SHF_ALLOC},
                 {'w', SHF_WRITE},
                 {'x', SHF_EXECINSTR},
                 {'M', SHF_MERGE},
                 {'S', SHF_STRINGS},
                 {'R', SHF_GNU_RETAIN},
                 {'e', SHF_EXCLUDE},
                 {'G', 0},
                 {'o', 0},
                 {'?', 0}};

static const struct {
    char name[12];
    uint32_t type;
} type_rows[] = {{"progbits", SHT_PROGBITS},
                 {"nobits", SHT_NOBITS},
                 {"note", SHT_NOTE},
                 {"init_array", SHT_INIT_ARRAY},
                 {"fini_array", SHT_FINI_ARRAY}};

bool section_flag_named(char letter, uint64_t *flags) {
    FOR_EACH_INDEX (index, COUNT_OF(flag_rows)) {
        if (flag_rows[index].letter == letter) {
            *flags |= flag_rows[index].flag;
            return true;
        }
    }
    return false;
}

uint32_t section_type_named(String name) {
    FOR_EACH_INDEX (index, COUNT_OF(type_rows))
        if (string_is(name, type_rows[index].name))
            return type_rows[index].type;
    return SHT_NULL;
}

static void print_type(Buffer *out, uint32_t type) {
    FOR_EACH_INDEX (index, COUNT_OF(type_rows)) {
        if (type_rows[index].type == type) {
            buffer_append_text(out, type_rows[index].name);
            return;
        }
    }
    buffer_append_hex(out, type);
}

void section_print_directive(Buffer *out, const ObjectSection *section) {
    if (string_is(section->name, ".text")) {
        buffer_append_text(out, "\t.text\n");
        return;
    }
    buffer_append_text(out, "\t.section\t");
    symbol_name_print(out, section->name);
    buffer_append_text(out, ",\"");
    FOR_EACH_INDEX (index, COUNT_OF(flag_rows))
        if (section->flags & flag_rows[index].flag)
            buffer_append_char(out, flag_rows[index].letter);
    buffer_append_text(out, "\",@");
    print_type(out, section->type);
    if (section->flags & SHF_MERGE)
        buffer_format(out, ",%llu", (unsigned long long)section->entry_size);
    buffer_append_char(out, '\n');
}
