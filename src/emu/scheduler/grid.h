/* Running all workgroups of a dispatch. */
#ifndef QC_EMU_SCHEDULER_GRID_H
#define QC_EMU_SCHEDULER_GRID_H

#include "emu/scheduler/dispatch.h"

/* Stands in place of a fault where a dispatch was cancelled. */
extern const qc_fault qc_cancellation;

/* Uses up to `jobs` threads, or for 0 one on each core. Returns NULL, or the fault of the lowest-numbered
 * group that has one, in the arena. Needs a guard (base/guard.h), to which it passes any thread's failure. */
const qc_fault *qc_run_grid(qc_arena *arena, const qc_dispatch *dispatch, unsigned jobs);
const qc_fault *qc_copy_fault(qc_arena *arena, const qc_fault *fault);

#endif
