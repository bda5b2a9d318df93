/* Each thread has a stack of guards, and each guard a stack of cleanups. Abandoning runs the innermost
 * guard's cleanups while their frames are still there, and then takes the program's only longjmp. */
#include "base/guard.h"

#include <assert.h>
#include <errno.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct guard {
    jmp_buf escape;
    qc_owner *owner;
    qc_failure *failure;
    qc_cleanup *cleanups;
    struct guard *outer;
} guard;

/* In another model, a thread's first use would allocate, and the dynamic loader aborts if that fails. */
static _Thread_local guard *innermost __attribute__((tls_model("initial-exec")));

static const qc_failure no_memory = {"out of memory"};

static bool finishes(guard *entered, void (*work)(void *context), void *context) {
    if (setjmp(entered->escape))
        return false;
    work(context);
    return true;
}

bool qc_guard(qc_owner *owner, void (*work)(void *context), void *context, qc_failure *failure) {
    qc_owner own = {0};
    guard entered = {.owner = owner ? owner : &own, .failure = failure, .outer = innermost};
    innermost = &entered;
    bool finished = finishes(&entered, work, context);
    innermost = entered.outer;
    if (finished)
        qc_owner_hand_over(&own, qc_current_owner());
    else
        qc_owner_free_all(&own);
    return finished;
}

qc_owner *qc_current_owner(void) {
    return innermost ? innermost->owner : NULL;
}

void qc_abandon(const qc_failure *failure) {
    if (!innermost) {
        bool is_memory = strcmp(failure->message, no_memory.message) == 0;
        if (!is_memory)
            fprintf(stderr, "qcode: %s\n", failure->message);
        errno = is_memory ? ENOMEM : 0;
        abort();
    }
    *innermost->failure = *failure;
    while (innermost->cleanups)
        qc_cleanup_end(innermost->cleanups);
    longjmp(innermost->escape, 1);
}

void qc_out_of_memory(void) {
    qc_abandon(&no_memory);
}

void qc_internal_error(const char *format, ...) {
    qc_failure failure = {"internal error: "};
    size_t length = strlen(failure.message);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(failure.message + length, sizeof failure.message - length, format, arguments);
    va_end(arguments);
    qc_abandon(&failure);
}

/* The linker's --wrap sends qcode's own failed assertions here. The host's are not affected. */
_Noreturn void qc_assertion_failed(const char *condition, const char *path, unsigned line,
                                   const char *function) __asm__("__wrap___assert_fail");

void qc_assertion_failed(const char *condition, const char *path, unsigned line, const char *function) {
    const char *slash = strrchr(path, '/');
    qc_internal_error("%s:%u: %s expected %s", slash ? slash + 1 : path, line, function, condition);
}

/* ---- Cleanups ---- */

void qc_cleanup_start(qc_cleanup *cleanup, void (*release)(void *resource), void *resource) {
    *cleanup = (qc_cleanup){.release = release, .resource = resource};
    if (innermost) {
        cleanup->outer = innermost->cleanups;
        innermost->cleanups = cleanup;
    }
}

static void forget(const qc_cleanup *cleanup) {
    if (innermost) {
        assert(innermost->cleanups == cleanup);
        innermost->cleanups = cleanup->outer;
    }
}

void qc_cleanup_end(qc_cleanup *cleanup) {
    forget(cleanup);
    cleanup->release(cleanup->resource);
}

/* ---- Locks ---- */

static void poison(void *held) {
    qc_mutex *mutex = held;
    mutex->poisoned = true;
    mutex->failure = *innermost->failure;
    pthread_mutex_unlock(&mutex->mutex);
}

static void hold(qc_mutex *mutex) {
    qc_cleanup_start(&mutex->cleanup, poison, mutex);
    if (mutex->poisoned)
        qc_abandon(&mutex->failure);
}

void qc_lock(qc_mutex *mutex) {
    pthread_mutex_lock(&mutex->mutex);
    hold(mutex);
}

bool qc_try_lock(qc_mutex *mutex) {
    if (pthread_mutex_trylock(&mutex->mutex) != 0)
        return false;
    hold(mutex);
    return true;
}

void qc_unlock(qc_mutex *mutex) {
    forget(&mutex->cleanup);
    pthread_mutex_unlock(&mutex->mutex);
}
