/* The cache on disk. An entry is found only by the very build of qcode, LLVM and Z3 that wrote it, and only
 * if it is whole. Those that were used longest ago go when the cache nears QCODE_CACHE_MIB. Any number of
 * processes may use it at once. It is an optimisation, so failures are silent. */
#ifndef QC_ISA_CACHE_H
#define QC_ISA_CACHE_H

#include "isa/isa.h"

/* A hash of all that an ISA's meaning depends on besides the program itself: its file and the user's corpus.
 */
const char *qc_isa_digest(qc_arena *arena, const qc_isa *isa);

/* `kind` names a folder. NULL if there is no such entry. */
const char *qc_cache_read(qc_arena *arena, const char *kind, const char *key, size_t *size);
void qc_cache_write(const char *kind, const char *key, const void *bytes, size_t size);

#endif
