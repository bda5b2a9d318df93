/* Running a dispatch packet. */
#ifndef QC_HSA_LAUNCHES_H
#define QC_HSA_LAUNCHES_H

#include <stdatomic.h>

#include "hsa/grid_barrier.h"

/* What a queue's launches share. All zeros is a queue that is not cooperative. */
typedef struct {
    bool is_cooperative;
    atomic_bool is_stopped;
    qc_hsa_grid_barrier barrier;
    qc_task *task; /* that is running, or NULL. The runtime's lock guards it */
} qc_hsa_launcher;

/* Runs a kernel to its end. If it cannot start, or faults, that is printed. */
hsa_status_t qc_hsa_launch(qc_hsa_launcher *launcher, const hsa_kernel_dispatch_packet_t *packet);
/* Ends the launch that is under way, and any later one, soon and with no error. */
void qc_hsa_stop_launches(qc_hsa_launcher *launcher);

#endif
