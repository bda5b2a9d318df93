#include "hsa/process.h"

#include <stdlib.h>

#include "hsa/signals.h"

static bool is_forked;

static bool clear_signal(hsa_signal_value_t value, void *handle) {
    (void)value;
    hsa_signal_store_relaxed((hsa_signal_t){(uintptr_t)handle}, 0);
    return false;
}

/* Handlers that are due come before one that is added now. A handler may itself be waiting for this thread,
 * so the wait is bounded. */
static void let_handlers_run(void) {
    hsa_signal_t pending;
    if (is_forked || hsa_signal_create(1, 0, NULL, &pending) != HSA_STATUS_SUCCESS)
        return;
    if (!hsa_amd_signal_async_handler(pending, HSA_SIGNAL_CONDITION_EQ, 1, clear_signal,
                                      (void *)pending.handle))
        hsa_signal_wait_relaxed(pending, HSA_SIGNAL_CONDITION_EQ, 0, QC_HSA_TICKS_IN_SECOND,
                                HSA_WAIT_STATE_BLOCKED);
    hsa_signal_destroy(pending);
}

/* When it ends, the child would wait for the handlers of work that had ended. */
static void prepare(void) {
    let_handlers_run();
    qc_hsa_lock();
}

static void start_child(void) {
    is_forked = true;
    qc_hsa_unlock();
}

void qc_hsa_watch_process(void) {
    pthread_atfork(prepare, qc_hsa_unlock, start_child);
    /* A late handler would use what HIP's destructors have freed. Those are older, so they run after this. */
    atexit(let_handlers_run);
}

bool qc_hsa_is_forked(void) {
    return is_forked;
}

void qc_hsa_abort_if_forked(void) {
    if (!is_forked)
        return;
    qc_hsa_fail(HSA_STATUS_ERROR,
                "the GPU cannot be used in a process that was forked after HIP had started. "
                "Fork before the first call of HIP, or start a new program");
    abort();
}
