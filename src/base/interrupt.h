/* How a long call is told to stop: by a flag that any thread may set, or by a function of the caller's. */
#ifndef QC_BASE_INTERRUPT_H
#define QC_BASE_INTERRUPT_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

#include "qcode/common.h"

enum { QC_POLL_MILLISECONDS = 50 };

/* All zeros is one that has no poll, and is not cancelled. */
typedef struct {
    atomic_bool cancelled;
    qc_poll *poll; /* or NULL */
    void *context;
    pthread_t caller;
    int64_t next_poll; /* in milliseconds of the monotonic clock */
} qc_interrupt;

/* Begins a call on this thread. */
void qc_interrupt_start(qc_interrupt *interrupt);
/* Runs the poll, if this is the caller's thread and the time has come. */
void qc_poll_if_due(qc_interrupt *interrupt);
/* Waits for a thread to end, and meanwhile runs the poll. */
void qc_join_polling(pthread_t thread, qc_interrupt *interrupt);

/* `interrupt` may be NULL. */
static inline bool qc_is_cancelled(const qc_interrupt *interrupt) {
    return interrupt && atomic_load_explicit(&interrupt->cancelled, memory_order_relaxed);
}

/* Gives the poll its chance, and then does as qc_is_cancelled. Long work calls it often. */
static inline bool qc_must_stop(qc_interrupt *interrupt) {
    if (interrupt && interrupt->poll)
        qc_poll_if_due(interrupt);
    return qc_is_cancelled(interrupt);
}

#endif
