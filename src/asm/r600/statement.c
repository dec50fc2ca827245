#include "asm/r600/statement.h"

#include "asm/r600/listing.h"
#include "asm/source/data.h"
#include "asm/source/expression.h"
#include "asm/source/input.h"
#include "asm/source/scan.h"
#include "isa/r600/instruction.h"

enum { WORD = 4 };

bool r600_are_literals(String text) {
    if (text.bytes[0] == '@' || text.bytes[0] == '-')
        return true;
    return is_digit(text.bytes[0]) && !memchr(text.bytes, ':', text.size);
}

/* An address after an @, or an integer. What follows that in brackets is only a remark. */
static void assemble_literal(Assembler *assembler, Buffer *bytes) {
    int64_t value = 0;
    if (accept(assembler, "@")) {
        Fixup fixup = {FIX_LITERAL, here(assembler), .section = assembler->section, .offset = bytes->size,
                       .size = WORD};
        fixup.expression = parse_expression(assembler);
        ARRAY_PUSH(assembler->arena, assembler->fixups, fixup);
    } else {
        value = expect_number(assembler, INT32_MIN, UINT32_MAX);
        if (accept(assembler, "("))
            split_off(&assembler->rest, ')');
    }
    append_number(bytes, (uint64_t)value, WORD);
}

static void assemble_literals(Assembler *assembler, String text) {
    Buffer *bytes = section_bytes(assembler);
    assemble_literal(assembler, bytes);
    expect(assembler, ",");
    assemble_literal(assembler, bytes);
    expect_statement_end(assembler);
    echo_statement(assembler, text);
}

static void assemble_heading(Assembler *assembler, String text) {
    expect_number(assembler, 0, UINT32_MAX);
    expect(assembler, ":");
    expect_statement_end(assembler);
    echo_statement(assembler, text);
}

static void echo_instruction(const Assembler *assembler, const R600Instruction *instruction, String encoding) {
    Buffer *echo = assembler->options->echo;
    buffer_append_text(echo, r600_section(instruction->opcode) == R600_IN_FLOW ? "\t" : "\t  ");
    r600_print(instruction, echo);
    if (assembler->options->shows_encoding)
        r600_print_encoding(echo, encoding);
    buffer_append_char(echo, '\n');
}

static void assemble_operation(Assembler *assembler, String text) {
    R600Family family = r600_family(assembler->target);
    Buffer *bytes = section_bytes(assembler);
    size_t start = bytes->size;
    R600Instruction instruction;
    R600ParseError error = r600_parse(family, text, &instruction);
    if (!error.message && !r600_encode(family, &instruction, bytes))
        error = (R600ParseError){"an operand is out of range", text.bytes};
    if (error.message)
        context_fail(assembler->context, location_of(assembler, error.at), "%s", error.message);
    if (assembler->options->echo)
        echo_instruction(assembler, &instruction, skip_bytes(buffer_string(bytes), start));
}

void r600_assemble_statement(Assembler *assembler, String text) {
    assembler->rest = text;
    if (r600_are_literals(text))
        assemble_literals(assembler, text);
    else if (accept(assembler, "ALU clause starting at") || accept(assembler, "Fetch clause starting at"))
        assemble_heading(assembler, text);
    else
        assemble_operation(assembler, text);
}
