#include "asm/r600/listing.h"

#include "isa/r600/group.h"
#include "object/relocation.h"

enum { WORD = 4 };

/* What a slot holds. */
typedef enum { ROLE_DATA, ROLE_FLOW, ROLE_FETCH, ROLE_FETCH_TAIL, ROLE_ALU, ROLE_LITERALS } Role;

typedef struct {
    uint8_t role;
    bool starts_clause;
} Slot;

typedef struct {
    R600Family family;
    const uint8_t *bytes;
    uint32_t slot_count;
    Slot *slots;
    R600Counts counts;
} Map;

static const uint8_t *slot_bytes(const Map *map, uint32_t slot) {
    return map->bytes + (size_t)slot * R600_SLOT_BYTES;
}

static void map_alu_clause(Map *map, uint32_t slot, uint32_t end) {
    R600Group group;
    for (; slot < end && !r600_decode_group(map->family, slot_bytes(map, slot), end - slot, &group);
         slot += group.size) {
        FOR_EACH_INDEX (index, group.size)
            map->slots[slot + index].role = index < group.count ? ROLE_ALU : ROLE_LITERALS;
        map->counts.alu_instructions += group.count;
        map->counts.alu_groups++;
    }
}

static void map_fetch_clause(Map *map, uint32_t slot, uint32_t end) {
    for (; slot + R600_FETCH_SLOTS <= end; slot += R600_FETCH_SLOTS) {
        map->slots[slot].role = ROLE_FETCH;
        map->slots[slot + 1].role = ROLE_FETCH_TAIL;
        map->counts.fetches++;
    }
}

static void map_clause(Map *map, const R600Instruction *start) {
    uint32_t slot = start->flow.address;
    if (slot >= map->slot_count || map->slots[slot].role != ROLE_DATA)
        return;
    bool is_alu = r600_rows[start->opcode].format == R600_FORMAT_ALU_CLAUSE;
    uint32_t end = MIN(map->slot_count, slot + (start->flow.count + 1) * (is_alu ? 1 : R600_FETCH_SLOTS));
    map->slots[slot].starts_clause = true;
    map->counts.clauses++;
    (is_alu ? map_alu_clause : map_fetch_clause)(map, slot, end);
}

/* The control-flow program runs up to the first clause. */
static Map map_program(Arena *arena, const Target *target, String code) {
    Map map = {r600_family(target), (const uint8_t *)code.bytes, (uint32_t)(code.size / R600_SLOT_BYTES), NULL, {0}};
    map.slots = NEW_ARRAY(arena, Slot, map.slot_count);
    for (uint32_t slot = 0; slot < map.slot_count && map.slots[slot].role == ROLE_DATA; slot++) {
        R600Instruction instruction;
        if (!r600_decode(map.family, R600_IN_FLOW, slot_bytes(&map, slot), &instruction))
            continue;
        map.slots[slot].role = ROLE_FLOW;
        map.counts.flow++;
        R600Format format = r600_rows[instruction.opcode].format;
        if (format == R600_FORMAT_ALU_CLAUSE || format == R600_FORMAT_FETCH_CLAUSE)
            map_clause(&map, &instruction);
    }
    return map;
}

R600Counts r600_count_program(Context *context, const Target *target, String code) {
    ArenaMark mark = arena_mark(context->scratch);
    R600Counts counts = map_program(context->scratch, target, code).counts;
    arena_release(context->scratch, mark);
    return counts;
}

void r600_print_encoding(Buffer *out, String bytes) {
    buffer_append_text(out, " ; encoding: ");
    FOR_EACH_INDEX (index, bytes.size)
        buffer_format(out, "%c0x%02x", index ? ',' : '[', (uint8_t)bytes.bytes[index]);
    buffer_append_char(out, ']');
}

typedef struct {
    Map map;
    Buffer *out;
    const R600Listing *listing;
    size_t next_reference;
    Buffer encoded;
} Lister;

static const R600ListedReference *reference_before(const Lister *lister, uint64_t end) {
    if (lister->next_reference == lister->listing->reference_count)
        return NULL;
    const R600ListedReference *reference = &lister->listing->references[lister->next_reference];
    return reference->offset < end ? reference : NULL;
}

/* Some encodings have bits that no syntax shows, so the text is tried before it is trusted. */
static bool list_instruction(Lister *lister, R600Section section, uint32_t slot) {
    R600Family family = lister->map.family;
    Buffer *out = lister->out;
    String bytes = {(const char *)slot_bytes(&lister->map, slot), r600_size(section)};
    R600Instruction instruction;
    if (reference_before(lister, (uint64_t)slot * R600_SLOT_BYTES + bytes.size) ||
        !r600_decode(family, section, (const uint8_t *)bytes.bytes, &instruction))
        return false;
    size_t start = out->size;
    buffer_append_text(out, section == R600_IN_FLOW ? "\t" : "\t  ");
    lister->encoded.size = 0;
    if (!r600_print(&instruction, out) ||
        r600_parse(family, (String){out->bytes + start, out->size - start}, &instruction).message ||
        !r600_encode(family, &instruction, &lister->encoded) || !string_equal(buffer_string(&lister->encoded), bytes)) {
        out->size = start;
        return false;
    }
    if (lister->listing->shows_encoding)
        r600_print_encoding(out, bytes);
    buffer_append_char(out, '\n');
    return true;
}

static void list_words(Lister *lister, uint32_t slot, bool are_literals) {
    Buffer *out = lister->out;
    buffer_append_text(out, are_literals ? "\t" : "\t.long\t");
    FOR_EACH_INDEX (index, R600_SLOT_BYTES / WORD) {
        uint64_t offset = (uint64_t)slot * R600_SLOT_BYTES + index * WORD;
        uint32_t bits = (uint32_t)load_number(lister->map.bytes + offset, WORD);
        const R600ListedReference *reference = reference_before(lister, offset + WORD);
        buffer_append_text(out, index ? ", " : "");
        if (reference) {
            buffer_append_text(out, are_literals ? "@" : "");
            relocation_print(out, reference->symbol, RELOCATION_ABS32, reference->addend);
            lister->next_reference++;
        } else if (are_literals) {
            buffer_format(out, "%d(%e)", (int32_t)bits, float_from_bits(bits));
        } else {
            buffer_append_hex(out, bits);
        }
    }
    buffer_append_char(out, '\n');
}

/* Returns how many slots it took. */
static uint32_t list_slot(Lister *lister, uint32_t slot) {
    const Slot *info = &lister->map.slots[slot];
    bool is_fetch = info->role == ROLE_FETCH;
    if (info->starts_clause)
        buffer_format(lister->out, "\t%s clause starting at %u:\n", is_fetch ? "Fetch" : "ALU", slot);
    R600Section section = is_fetch ? R600_IN_FETCH : info->role == ROLE_ALU ? R600_IN_ALU : R600_IN_FLOW;
    if ((is_fetch || info->role == ROLE_ALU || info->role == ROLE_FLOW) && list_instruction(lister, section, slot))
        return r600_size(section) / R600_SLOT_BYTES;
    list_words(lister, slot, info->role == ROLE_LITERALS);
    return 1;
}

void r600_list_program(Context *context, Buffer *out, const Target *target, const R600Listing *listing) {
    Lister lister = {map_program(context->arena, target, listing->code), out, listing, 0, {.arena = context->arena}};
    for (uint32_t slot = 0; slot < lister.map.slot_count;)
        slot += list_slot(&lister, slot);
    for (size_t offset = (size_t)lister.map.slot_count * R600_SLOT_BYTES; offset < listing->code.size; offset++)
        buffer_format(out, "\t.byte\t%u\n", lister.map.bytes[offset]);
}
