/* The cache on disk. An entry is found only by the very build of qcode, LLVM and Z3 that wrote it, and only
 * if it is whole. Those that were used longest ago go when the cache nears QCODE_CACHE_MIB. Any number of
 * processes may use it at once. It is an optimisation, so failures are silent. */
#ifndef QC_BASE_CACHE_H
#define QC_BASE_CACHE_H

#include "base/text.h"

/* `kind` names a folder. NULL if there is no such entry. */
const char *qc_cache_read(qc_arena *arena, const char *kind, const char *key, size_t *size);
void qc_cache_write(const char *kind, const char *key, const void *bytes, size_t size);

/* Where an entry goes. qc_cache_place_of reads the environment, and the other functions of a place do not. */
typedef struct {
    const char *root, *kind, *name; /* `root` is NULL if there is no cache */
    uint64_t limit;
    const char *identity; /* a hash of this build */
} qc_cache_place;

qc_cache_place qc_cache_place_of(qc_arena *arena, const char *kind, const char *key);
/* The place of another entry of the same cache. */
qc_cache_place qc_cache_place_beside(qc_arena *arena, qc_cache_place place, const char *kind,
                                     const char *key);
const char *qc_cache_read_at(qc_arena *arena, qc_cache_place place, size_t *size);
void qc_cache_write_at(qc_cache_place place, const void *bytes, size_t size);

#endif
