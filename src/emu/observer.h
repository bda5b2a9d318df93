/* Watching a launch instruction by instruction. Such a launch runs on one thread, with the reference engine.
 */
#ifndef QC_EMU_OBSERVER_H
#define QC_EMU_OBSERVER_H

#include "emu/engine.h"

struct qc_observer {
    /* Stands in for qc_step with the interpreter. It may cancel the worker's interrupt, and then no further
     * instruction runs. */
    qc_status (*step)(qc_observer *observer, qc_worker *worker, qc_wave *wave, const qc_site *site);
    uint32_t group[3], wave; /* which wave is running */
};

#endif
