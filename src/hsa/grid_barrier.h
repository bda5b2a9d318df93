/* The barrier between workgroups that RDNA2 and CDNA2 have in their global wave sync unit. HIP sets it up
 * with one kernel, and `grid.sync()` uses it in the next. Later GPUs count in memory. */
#ifndef QC_HSA_GRID_BARRIER_H
#define QC_HSA_GRID_BARRIER_H

#include "hsa/runtime.h"

/* All zeros is one that the next wave completes. */
typedef struct {
    pthread_mutex_t lock;
    uint32_t awaited; /* the waves that must arrive before the one that completes it */
    uint64_t round;   /* how often it has completed */
    void *arrivals;   /* a search tree of the waves that have arrived and not yet left */
} qc_hsa_grid_barrier;

/* For DS_GWS_INIT and DS_GWS_BARRIER. */
qc_host_answer qc_hsa_set_grid_barrier(qc_hsa_grid_barrier *barrier, const qc_wave *wave,
                                       const qc_instruction *instruction);
qc_host_answer qc_hsa_pass_grid_barrier(qc_hsa_grid_barrier *barrier, const qc_wave *wave,
                                        const qc_instruction *instruction);

#endif
