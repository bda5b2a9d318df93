/* An agenda is a thread that does each piece of work once its signals allow. */
#ifndef QC_HSA_AGENDA_H
#define QC_HSA_AGENDA_H

#include "hsa/signals.h"

/* The first member of a larger record. */
typedef struct qc_hsa_work {
    bool (*is_ready)(struct qc_hsa_work *work, qc_hsa_watch *watch);
    void (*perform)(struct qc_hsa_work *work); /* it has left the agenda by then */
    struct qc_hsa_work *next;
} qc_hsa_work;

/* All zeros is an empty one, with no thread yet. */
typedef struct {
    pthread_mutex_t lock;
    hsa_signal_t changed;
    qc_hsa_work *first, **end;
} qc_hsa_agenda;

/* Of the pieces that are ready, the oldest comes first. Returns false if no thread can be started. */
bool qc_hsa_add_work(qc_hsa_agenda *agenda, qc_hsa_work *work);

#endif
