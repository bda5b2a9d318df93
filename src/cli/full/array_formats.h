/* Formats other than .npy in which people save arrays. Their headers and digits must not pass for data. */
#ifndef QC_CLI_FULL_ARRAY_FORMATS_H
#define QC_CLI_FULL_ARRAY_FORMATS_H

#include "base/arena.h"

/* Each takes a file that a NUL follows, and names its format or gives NULL. */

/* Such as "a .npz archive". These hold nothing but arrays. */
const char *qc_array_format(qc_arena *arena, const char *file, size_t size);
/* Such as "compressed by gzip". These may hold an array, or be the very bytes that a kernel is to parse. */
const char *qc_general_format(const char *file, size_t size);

#endif
