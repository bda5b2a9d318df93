/* Forks and the exit. The child of a fork has none of the runtime's threads. It can end, but not use the GPU.
 */
#ifndef QC_HSA_PROCESS_H
#define QC_HSA_PROCESS_H

#include <stdbool.h>

void qc_hsa_watch_process(void);
bool qc_hsa_is_forked(void);
/* For a call that needs one of those threads, and would otherwise wait for ever. */
void qc_hsa_abort_if_forked(void);

#endif
