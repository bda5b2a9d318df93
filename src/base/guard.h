/* Guards: how work is abandoned without ending the process.
 *
 * Bad input is a diagnostic and a returned status. Two failures can instead come from any line: memory runs
 * out, or one of qcode's own invariants is broken, which includes a failed `assert`. These jump to the
 * thread's innermost guard. Each public call, each thread and each worker process runs under one. Without a
 * guard they abort.
 *
 * Code under a guard loses nothing by the jump if it keeps three rules:
 * - What it holds is in an arena, is released by qc_arena_on_free, or has a qc_cleanup.
 * - It locks only a qc_mutex.
 * - A callback from another library does not allocate, so that the jump passes none of that library's frames.
 */
#ifndef QC_BASE_GUARD_H
#define QC_BASE_GUARD_H

#include <pthread.h>
#include <stdbool.h>

#include "base/arena.h"

typedef struct {
    char message[256];
} qc_failure;

/* Runs `work`, and returns false, with the failure, if that was abandoned.
 *
 * The arenas that it makes join `owner`. After a failure they may be half updated, so the caller frees them
 * together, once no other thread uses them. With a NULL `owner`, the guard itself frees them on a failure,
 * and on success leaves them to whatever points to them. */
bool qc_guard(qc_owner *owner, void (*work)(void *context), void *context, qc_failure *failure);
/* The owner of the arenas that this thread makes, or NULL. A thread that it starts uses the same. */
qc_owner *qc_current_owner(void);

/* Passes a failure on to this thread's guard, as when another thread has met it. */
_Noreturn void qc_abandon(const qc_failure *failure);
/* Without a guard, it aborts with ENOMEM in errno, as GMP and LLVM do, so that one handler of SIGABRT can
 * name the cause. */
_Noreturn void qc_out_of_memory(void);
_Noreturn void qc_internal_error(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* ---- Cleanups ---- */

/* A variable of the function that holds a resource. Cleanups end in the reverse order of their start. */
typedef struct qc_cleanup {
    void (*release)(void *resource);
    void *resource;
    struct qc_cleanup *outer;
} qc_cleanup;

/* Until the cleanup ends, abandoning the work releases the resource. */
void qc_cleanup_start(qc_cleanup *cleanup, void (*release)(void *resource), void *resource);
/* Releases the resource. */
void qc_cleanup_end(qc_cleanup *cleanup);

/* ---- Locks ---- */

/* All zeros is unlocked. If its holder abandons its work, what it protects may be half updated, so each
 * thread that takes it afterwards meets the same failure. */
typedef struct {
    pthread_mutex_t mutex;
    qc_cleanup cleanup;
    bool poisoned;
    qc_failure failure;
} qc_mutex;

void qc_lock(qc_mutex *mutex);
bool qc_try_lock(qc_mutex *mutex);
void qc_unlock(qc_mutex *mutex);

#endif
