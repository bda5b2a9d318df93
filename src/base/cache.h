/* The cache on disk. An entry is found only by the very build of qcode, LLVM and Z3 that wrote it, and only
 * if it is whole. Those that were used longest ago go when the cache nears QCODE_CACHE_MIB. Any number of
 * processes may use it at once. It is an optimisation, so failures are silent. */
#ifndef QC_BASE_CACHE_H
#define QC_BASE_CACHE_H

#include "base/text.h"

/* `kind` names a folder. NULL if there is no such entry. */
const char *qc_cache_read(qc_arena *arena, const char *kind, const char *key, size_t *size);
void qc_cache_write(const char *kind, const char *key, const void *bytes, size_t size);

#endif
