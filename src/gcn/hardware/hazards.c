#include "gcn/hardware/hazards.h"

#include "isa/hazards/search.h"

static uint32_t index_of(const HardwareBlock *block) {
    return block ? block->index : NO_SUCCESSOR;
}

static Transfer transfer_of(const HardwareInstruction *hardware) {
    return hardware->flags & HARDWARE_CALL     ? TRANSFER_CALL
           : hardware->flags & HARDWARE_RETURN ? TRANSFER_RETURN
                                               : TRANSFER_NONE;
}

static CodeGraph describe(const MachineFunction *function) {
    Arena *scratch = function->context->scratch;
    HardwareBlocks blocks = function->hardware->blocks;
    CodeBlock *described = NEW_UNSET(scratch, CodeBlock, blocks.count);
    uint32_t count = 0;
    FOR_EACH_INDEX (index, blocks.count) {
        const HardwareBlock *block = blocks.items[index];
        described[index] =
            (CodeBlock){count, count + block->code.count, {index_of(block->taken), index_of(block->next)}};
        count += block->code.count;
    }
    CodeItem *items = NEW_UNSET(scratch, CodeItem, count);
    FOR_EACH_INDEX (index, blocks.count) {
        HardwareList code = blocks.items[index]->code;
        FOR_EACH_INDEX (place, code.count)
            items[described[index].first + place] =
                code_item(function->target, &code.items[place]->instruction, transfer_of(code.items[place]));
    }
    return (CodeGraph){function->target, items,
                       described,        count,
                       blocks.count,     .is_called = !function_is_entry_point(function->source)};
}

void gcn_resolve_hazards(MachineFunction *function) {
    CodeGraph graph = describe(function);
    HazardFindings findings = hazards_search(function->context->scratch, &graph, SEARCH_TO_PAD);
    for (uint32_t index = 0, next = 0; next < findings.count; index++) {
        HardwareBlock *block = function->hardware->blocks.items[index];
        HardwareRewrite rewrite = {function, block->code, {0}, 0};
        for (; next < findings.count && findings.items[next].item < graph.blocks[index].end; next++) {
            const HazardFinding *finding = &findings.items[next];
            if (finding->padding)
                hardware_insert(&rewrite, finding->item - graph.blocks[index].first, OPCODE_INVALID)->instruction =
                    *finding->padding;
        }
        block->code = hardware_rewritten(&rewrite);
    }
}
