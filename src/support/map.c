#include "support/map.h"

enum { SMALLEST_CAPACITY = 16 };

/* Keys are stored plus one, and hashes with their top bit set, so that a zeroed entry is free. */
typedef struct NumberEntry {
    uint64_t key_plus_one;
    void *value;
} NumberEntry;

typedef struct StringEntry {
    const char *bytes;
    uint32_t size, hash;
    void *value;
} StringEntry;

uint64_t hash_string(String string) {
    uint64_t hash = string.size;
    size_t at = 0;
    for (; at + 8 <= string.size; at += 8) {
        uint64_t word;
        memcpy(&word, string.bytes + at, sizeof word);
        hash = hash_mix(hash, word);
    }
    uint64_t tail = 0;
    for (; at < string.size; at++)
        tail = tail << 8 | (uint8_t)string.bytes[at];
    return hash_mix(hash_mix(hash, tail), 0);
}

static NumberEntry *find_number(const NumberMap *map, uint64_t key) {
    for (uint64_t at = hash_mix(hash_mix(0, key), 0);; at++) {
        NumberEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (entry->key_plus_one == key + 1 || !entry->key_plus_one)
            return entry;
    }
}

void *number_map_get(const NumberMap *map, uint64_t key) {
    return map->count ? find_number(map, key)->value : NULL;
}

void **number_map_slot(Arena *arena, NumberMap *map, uint64_t key) {
    if (map->count >= map->capacity / 2) {
        NumberMap old = *map;
        uint32_t capacity = MAX(old.capacity * 2, SMALLEST_CAPACITY);
        *map = (NumberMap){NEW_ARRAY(arena, NumberEntry, capacity), old.count, capacity};
        FOR_EACH_INDEX (index, old.capacity)
            if (old.entries[index].key_plus_one)
                *find_number(map, old.entries[index].key_plus_one - 1) = old.entries[index];
    }
    NumberEntry *entry = find_number(map, key);
    map->count += !entry->key_plus_one;
    entry->key_plus_one = key + 1;
    return &entry->value;
}

static uint32_t stored_hash(String key) {
    return (uint32_t)hash_string(key) | UINT32_C(1) << 31;
}

static StringEntry *find_string(const StringMap *map, String key, uint32_t hash) {
    for (uint32_t at = hash;; at++) {
        StringEntry *entry = &map->entries[at & (map->capacity - 1)];
        if (!entry->hash || (entry->hash == hash && string_equal((String){entry->bytes, entry->size}, key)))
            return entry;
    }
}

void *string_map_get(const StringMap *map, String key) {
    return map->count ? find_string(map, key, stored_hash(key))->value : NULL;
}

void **string_map_slot(Arena *arena, StringMap *map, String key) {
    if (map->count >= map->capacity / 2) {
        StringMap old = *map;
        uint32_t capacity = MAX(old.capacity * 2, SMALLEST_CAPACITY);
        *map = (StringMap){NEW_ARRAY(arena, StringEntry, capacity), old.count, capacity};
        FOR_EACH_INDEX (index, old.capacity) {
            StringEntry entry = old.entries[index];
            if (entry.hash)
                *find_string(map, (String){entry.bytes, entry.size}, entry.hash) = entry;
        }
    }
    uint32_t hash = stored_hash(key);
    StringEntry *entry = find_string(map, key, hash);
    if (!entry->hash) {
        *entry = (StringEntry){key.bytes, (uint32_t)key.size, hash, NULL};
        map->count++;
    }
    return &entry->value;
}
