/* A hash map to pointers, in an arena. Its keys are strings, or any bytes. */
#ifndef QC_BASE_MAP_H
#define QC_BASE_MAP_H

#include "base/arena.h"

typedef struct {
    const char *key; /* NULL in a free slot */
    size_t size;     /* of the key, without a string's NUL */
    void *value;
} qc_map_slot;

/* Start one as `qc_map map = {.arena = arena};`. */
typedef struct {
    qc_arena *arena;
    qc_map_slot *slots;
    size_t count, capacity;
} qc_map;

/* With a string as the key, which is not copied. NULL if it is absent. */
void *qc_map_get(const qc_map *map, const char *key);
void qc_map_put(qc_map *map, const char *key, const void *value);

/* With bytes as the key, such as a pointer or an array of numbers. They are copied. A struct with padding is
 * no key, since equal ones may differ there. NULL if the key is absent. */
void *qc_map_find(const qc_map *map, const void *key, size_t size);
void qc_map_add(qc_map *map, const void *key, size_t size, const void *value);

void qc_map_clear(qc_map *map);

#endif
