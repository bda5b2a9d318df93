/* A job is work on a thread of its own, which goes on after the public call that started it has returned.
 *
 * The host need not know of it. The thread takes no signal, and both fork and exit first wait for the jobs
 * that are running. The library is linked so that dlclose leaves it mapped. Work must not read the
 * environment, which the host may be changing. It should make few of a C++ library's static objects: unless
 * the main thread both loaded qcode and calls exit, those that are newer than the first job are destroyed
 * before the wait. */
#ifndef QC_BASE_JOB_H
#define QC_BASE_JOB_H

#include <stdatomic.h>

#include "base/guard.h"

/* All zeros is a job that is not running. It can be started again and again, by one thread at a time. */
typedef struct {
    void (*work)(void *context);
    void *context;
    qc_owner *owner;
    atomic_bool is_running, was_abandoned;
    qc_failure failure;
} qc_job;

/* The work's arenas join the caller's owner, which must outlive the job. Returns false, and does nothing, if
 * there is no room for a thread or the process is ending. */
bool qc_job_start(qc_job *job, void (*work)(void *context), void *context);
void qc_job_wait(qc_job *job);
/* If the job's work was abandoned, abandons the caller's too. */
void qc_job_check(const qc_job *job);

/* Whether another job would leave a core for the host. There is always room for one. */
bool qc_has_core_for_job(void);
/* The cores that this process may use. */
unsigned qc_core_count(void);

#endif
