/* Tells when a workgroup is spinning, as it does while it waits for another group or for the host. */
#ifndef QC_EMU_SCHEDULER_PROGRESS_H
#define QC_EMU_SCHEDULER_PROGRESS_H

#include "emu/scheduler/group.h"

/* All zeros is for a group that has just started. */
typedef struct {
    uint64_t clock;    /* of the busiest wave, at the last look */
    uint64_t checksum; /* of the registers then */
} qc_progress;

/* Whether the group has run for a whole turn or more, and its registers are as they were. Call it between
 * turns. A loop that counts its rounds or reads a clock goes unnoticed. */
bool qc_is_spinning(const qc_group *group, qc_progress *progress);

#endif
