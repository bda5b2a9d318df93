/* Putting into words why a wave stopped. Each of these fills in the group's `fault` and returns false. */
#ifndef QC_EMU_SCHEDULER_FAULT_H
#define QC_EMU_SCHEDULER_FAULT_H

#include "emu/scheduler/group.h"

/* For a status from QC_TRAP on. */
bool qc_report_status(qc_group *group, unsigned wave, qc_status status);
bool qc_report_steps(qc_group *group, unsigned wave);
/* For a barrier at which every live wave waits, and which is not complete. */
bool qc_report_barrier(qc_group *group, unsigned wave);

#endif
