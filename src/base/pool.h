/* Does numbered items of work in forked processes, so that one that hangs, crashes or takes too much memory
 * costs only its own result. Workers die with the thread that started them. Call it while the process has no
 * other thread at work. */
#ifndef QC_BASE_POOL_H
#define QC_BASE_POOL_H

#include "base/text.h"

typedef enum { QC_POOL_DONE, QC_POOL_TIMED_OUT, QC_POOL_CRASHED, QC_POOL_NOT_STARTED } qc_pool_status;

typedef struct {
    qc_pool_status status;
    const char *reason; /* in words, unless the item is done */
    const char *bytes;  /* of an item that is done: aligned for any type, and followed by a NUL */
    size_t length;
} qc_pool_result;

typedef struct {
    unsigned jobs;         /* processes at a time; 0 is one for each processor */
    unsigned milliseconds; /* for each item, by the clock, times the workers on a processor; 0 is no limit */
    size_t memory;         /* the bytes by which a worker may grow; 0 is no limit */
    /* Runs in a worker, which may do many items. The arena of `out` is freed after the item. */
    void (*work)(void *context, size_t item, qc_text *out);
    /* Runs in the caller as each item ends, in any order. May be NULL. */
    void (*progress)(void *context, size_t item, const qc_pool_result *result, size_t ended);
    void *context;
    /* Does the items one by one in the calling thread, and never forks. Only a failure that a guard catches
     * is then contained: `jobs` and the limits do not apply. */
    bool in_process;
} qc_pool;

/* The results, in the order of the items. No worker is left when it returns. */
qc_pool_result *qc_pool_run(qc_arena *arena, const qc_pool *pool, size_t count);

#endif
