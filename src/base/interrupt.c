#include "base/interrupt.h"

#include <fenv.h>
#include <time.h>

/* The coarse clock takes a few nanoseconds to read. */
static int64_t coarse_milliseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

void qc_interrupt_start(qc_interrupt *interrupt) {
    interrupt->cancelled = false;
    interrupt->caller = pthread_self();
    if (interrupt->poll)
        interrupt->next_poll = coarse_milliseconds() + QC_POLL_MILLISECONDS;
}

void qc_poll_if_due(qc_interrupt *interrupt) {
    if (!interrupt->poll || !pthread_equal(pthread_self(), interrupt->caller))
        return;
    if (interrupt->cancelled || coarse_milliseconds() < interrupt->next_poll)
        return;
    /* Compiled code depends on the floating-point environment, so the poll must not change that. */
    fenv_t environment;
    fegetenv(&environment);
    if (interrupt->poll(interrupt->context))
        interrupt->cancelled = true;
    fesetenv(&environment);
    interrupt->next_poll = coarse_milliseconds() + QC_POLL_MILLISECONDS;
}

void qc_join_polling(pthread_t thread, qc_interrupt *interrupt) {
    enum { BILLION = 1000000000 };
    while (interrupt->poll) {
        struct timespec end;
        clock_gettime(CLOCK_MONOTONIC, &end);
        long nanoseconds = end.tv_nsec + QC_POLL_MILLISECONDS * 1000000L;
        end = (struct timespec){end.tv_sec + nanoseconds / BILLION, nanoseconds % BILLION};
        if (pthread_clockjoin_np(thread, NULL, CLOCK_MONOTONIC, &end) == 0)
            return;
        qc_poll_if_due(interrupt);
    }
    pthread_join(thread, NULL);
}
