/* Open addressing with linear probing, at most half full. */
#include "base/map.h"

#include <stdint.h>
#include <string.h>

static qc_map_slot *slot_for(const qc_map *map, const char *key, size_t size) {
    uint64_t hash = 0xcbf29ce484222325U;
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ (unsigned char)key[i]) * 0x100000001b3U;
    for (size_t i = hash ^ (hash >> 32);; i++) {
        qc_map_slot *slot = &map->slots[i & (map->capacity - 1)];
        if (!slot->key || (slot->size == size && memcmp(slot->key, key, size) == 0))
            return slot;
    }
}

void *qc_map_find(const qc_map *map, const void *key, size_t size) {
    return map->count ? slot_for(map, key, size)->value : NULL;
}

void *qc_map_get(const qc_map *map, const char *key) {
    return map->count ? slot_for(map, key, strlen(key))->value : NULL;
}

static void grow(qc_map *map) {
    qc_map old = *map;
    size_t capacity = old.capacity ? old.capacity * 2 : 16;
    map->slots = QC_NEW_ARRAY(map->arena, qc_map_slot, capacity);
    map->capacity = capacity;
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].key)
            *slot_for(map, old.slots[i].key, old.slots[i].size) = old.slots[i];
}

static void put(qc_map *map, const char *key, size_t size, const void *value) {
    if (map->count * 2 >= map->capacity)
        grow(map);
    qc_map_slot *slot = slot_for(map, key, size);
    map->count += !slot->key;
    *slot = (qc_map_slot){key, size, (void *)value};
}

void qc_map_put(qc_map *map, const char *key, const void *value) {
    put(map, key, strlen(key), value);
}

void qc_map_add(qc_map *map, const void *key, size_t size, const void *value) {
    put(map, qc_copy(map->arena, key, size), size, value);
}

void qc_map_clear(qc_map *map) {
    if (map->count)
        memset(map->slots, 0, map->capacity * sizeof *map->slots);
    map->count = 0;
}
