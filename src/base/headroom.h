/* The memory that the process's limits (`ulimit -v` and `-d`) still allow. LLVM ends the process when an
 * allocation fails, so room is reserved before it is called, and arenas leave that room alone. */
#ifndef QC_BASE_HEADROOM_H
#define QC_BASE_HEADROOM_H

#include <stddef.h>

/* The bytes that are neither in use nor reserved. Nearly SIZE_MAX if there is no limit. */
size_t qc_headroom(void);
/* Keeps qcode's other threads out of so many bytes, or calls qc_out_of_memory. Nothing is allocated. */
void qc_reserve_headroom(size_t bytes);
void qc_release_headroom(size_t bytes);

/* The size of the process's address space, in bytes; 0 if it cannot be read. */
size_t qc_mapped_size(void);

#endif
