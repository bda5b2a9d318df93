/* A hash map from strings to pointers, in an arena. Keys are not copied. */
#ifndef QC_BASE_MAP_H
#define QC_BASE_MAP_H

#include "base/arena.h"

typedef struct {
    const char *key; /* NULL in a free slot */
    void *value;
} qc_map_slot;

/* Start one as `qc_map map = {.arena = arena};`. */
typedef struct {
    qc_arena *arena;
    qc_map_slot *slots;
    size_t count, capacity;
} qc_map;

/* NULL if the key is absent. */
void *qc_map_get(const qc_map *map, const char *key);
void qc_map_put(qc_map *map, const char *key, const void *value);
void qc_map_clear(qc_map *map);

#endif
