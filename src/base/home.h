/* Where imported ISAs and the cache live: under $QCODE_HOME if that is set, and otherwise in the XDG data and
 * cache folders. */
#ifndef QC_BASE_HOME_H
#define QC_BASE_HOME_H

#include "base/text.h"

/* The folders, which need not exist yet. NULL if the environment names no home. */
const char *qc_library_folder(qc_arena *arena);
const char *qc_cache_folder(qc_arena *arena);

#endif
