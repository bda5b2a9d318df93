/* The memory that kernels can reach. An address is the same for the host and the GPU. */
#ifndef QC_HSA_MEMORY_H
#define QC_HSA_MEMORY_H

#include "hsa/runtime.h"

typedef enum {
    QC_HSA_ALLOCATED, /* from a pool */
    QC_HSA_LOCKED,    /* the program's own bytes, or some of them */
    QC_HSA_VIRTUAL,   /* mapped into reserved addresses */
    QC_HSA_CODE,      /* a loaded code object */
    QC_HSA_INTERNAL   /* signals and queues */
} qc_hsa_block_kind;

/* One of the GPU's ranges. */
typedef struct {
    char *base;
    size_t size;
    qc_hsa_block_kind kind;
    hsa_amd_memory_pool_t pool; /* if it is allocated */
    struct qc_hsa_code *code;   /* if it is code */
} qc_hsa_block;

/* ---- The caller of these holds the lock ---- */

/* Zeroed bytes that kernels cannot reach yet, with a gap after them; or NULL. `alignment` is a power of two,
 * or 0. */
char *qc_hsa_take_bytes(size_t size, size_t alignment);
/* Keeps only the first `kept` of those bytes. */
void qc_hsa_trim_bytes(char *base, size_t size, size_t kept);
void qc_hsa_release_bytes(char *base, size_t size);

/* Lets kernels reach a block, and keeps a copy of its record. */
bool qc_hsa_map(qc_hsa_block block, bool is_writable);
void qc_hsa_unmap(qc_hsa_block *block);
/* Some block that overlaps the bytes, or NULL. */
qc_hsa_block *qc_hsa_find_block(const void *base, size_t size);

/* Takes bytes for a block, and maps it. Returns its base, or NULL. */
void *qc_hsa_allocate(qc_hsa_block block);
void qc_hsa_free(qc_hsa_block *block);
/* Whether an address is in one of the blocks that were freed last. */
bool qc_hsa_was_freed(uintptr_t address);

/* While a kernel runs, bytes that are released keep their addresses, since it may still hold them. */
void qc_hsa_note_kernel_start(void);
void qc_hsa_note_kernel_end(void);

/* ---- Pools ---- */

uint64_t qc_hsa_free_device_memory(void);
/* Counts bytes as taken from a pool, unless it has too few; or as given back. */
hsa_status_t qc_hsa_charge(hsa_amd_memory_pool_t pool, size_t size);
void qc_hsa_refund(hsa_amd_memory_pool_t pool, size_t size);

/* ---- Locked memory ---- */

/* The bytes of one call of hsa_amd_memory_lock. Several may overlap. */
typedef struct qc_hsa_pin {
    char *base;
    size_t size;
    hsa_amd_memory_pool_t pool;
    struct qc_hsa_pin *next;
} qc_hsa_pin;

/* Some pin that overlaps the bytes, or NULL. The caller holds the lock. */
const qc_hsa_pin *qc_hsa_find_pin(const void *base, size_t size);

enum { QC_HSA_HOST_FINE_POOL = 1 }; /* a pool's handle */

#endif
