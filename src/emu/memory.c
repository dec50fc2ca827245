#include "emu/memory.h"

#include <inttypes.h>

enum { READ_GRANULE = 64, CARRY_DISTANCE = 256, SHORT_SPACING = 1 << 20 };
#define LONG_SPACING (UINT64_C(1) << 32)

static uint64_t spacing(const Memory *memory) {
    return memory->has_short_pointers ? SHORT_SPACING : LONG_SPACING;
}

uint64_t memory_next_address(const Memory *memory) {
    uint64_t end = memory->regions.count ? ARRAY_LAST(memory->regions).address + ARRAY_LAST(memory->regions).size : 0;
    return round_up(end, spacing(memory)) + 4 * spacing(memory);
}

uint64_t memory_map_aligned(Memory *memory, const char *name, void *bytes, size_t size, MemoryAccess access) {
    uint64_t address = memory_next_address(memory);
    if (memory->has_short_pointers && address + size > UINT32_MAX)
        context_fail(memory->context, NO_LOCATION, "%s does not fit in the GPU's 32-bit address space", name);
    uint64_t first_writable = access == MEMORY_WRITE ? 0 : size;
    ARRAY_PUSH(memory->context->arena, memory->regions, (Region){address, size, bytes, first_writable, name});
    return address;
}

uint64_t memory_map(Memory *memory, const char *name, void *bytes, size_t size, MemoryAccess access) {
    memory_map_aligned(memory, name, bytes, size, access);
    return ARRAY_LAST(memory->regions).address -= CARRY_DISTANCE;
}

void memory_protect(Memory *memory, uint64_t size) {
    ARRAY_LAST(memory->regions).first_writable = size;
}

static bool allows(const Region *region, uint64_t address, MemoryAccess access) {
    return access == MEMORY_READ || address - region->address >= region->first_writable;
}

/* The region that the address is in or near, or NULL. */
static const Region *region_near(Memory *memory, uint64_t address) {
    const Region *regions = memory->regions.items;
    if (!memory->regions.count)
        return NULL;
    if (address - regions[memory->latest].address < regions[memory->latest].size)
        return &regions[memory->latest];
    uint64_t margin = spacing(memory);
    FOR_EACH_INDEX (index, memory->regions.count) {
        if (address + margin - regions[index].address < regions[index].size + 2 * margin) {
            memory->latest = index;
            return &regions[index];
        }
    }
    return NULL;
}

static bool fits(uint64_t offset, uint64_t size, uint64_t room) {
    return offset < room && size <= room - offset;
}

uint8_t *memory_find(Memory *memory, uint64_t address, size_t size, MemoryAccess access) {
    const Region *region = region_near(memory, address);
    if (!region || !allows(region, address, access) || !fits(address - region->address, size, region->size))
        return NULL;
    return region->bytes + (address - region->address);
}

bool memory_read(Memory *memory, uint64_t address, void *bytes, size_t size) {
    const Region *region = region_near(memory, address);
    if (!region || !fits(address - region->address, size, round_up(region->size, READ_GRANULE)))
        return false;
    uint64_t offset = address - region->address;
    size_t present = offset < region->size ? MIN(size, region->size - offset) : 0;
    if (present)
        memcpy(bytes, region->bytes + offset, present);
    for (size_t index = present; index < size; index++)
        ((uint8_t *)bytes)[index] = (uint8_t)garbage_word((uint32_t)(offset + index));
    return true;
}

String memory_explain(Memory *memory, uint64_t address, size_t size, MemoryAccess access) {
    Arena *arena = memory->context->arena;
    const char *verb = access == MEMORY_WRITE ? "write" : "read";
    const Region *region = region_near(memory, address);
    if (!region)
        return string_format(arena, "%s of %zu bytes at 0x%" PRIx64 ", which is in no buffer", verb, size, address);
    int64_t offset = (int64_t)(address - region->address);
    if (!allows(region, address, access))
        return string_format(arena, "write at byte %" PRId64 " of %s, which is read-only", offset, region->name);
    return string_format(arena, "%s of %zu bytes at byte %" PRId64 " of %s, which has %" PRIu64 " bytes", verb, size,
                         offset, region->name, region->size);
}
