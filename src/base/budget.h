/* When work on a question must end. */
#ifndef QC_BASE_BUDGET_H
#define QC_BASE_BUDGET_H

#include <stdint.h>
#include <time.h>

#include "base/interrupt.h"

/* All zeros is no limit. Several calls can share one, and are then bounded together. */
typedef struct {
    int64_t deadline;              /* on the clock of qc_milliseconds_now, or 0 */
    const qc_interrupt *interrupt; /* or NULL */
} qc_budget;

static inline int64_t qc_milliseconds_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

/* From now on. 0 milliseconds is no limit. */
static inline qc_budget qc_budget_of(unsigned milliseconds, const qc_interrupt *interrupt) {
    return (qc_budget){milliseconds ? qc_milliseconds_now() + milliseconds : 0, interrupt};
}

static inline int64_t qc_milliseconds_left(qc_budget budget) {
    if (qc_is_cancelled(budget.interrupt))
        return 0;
    return budget.deadline ? budget.deadline - qc_milliseconds_now() : INT32_MAX;
}

static inline bool qc_is_spent(qc_budget budget) {
    return qc_milliseconds_left(budget) <= 0;
}

/* The same budget, but ending within so many milliseconds. */
static inline qc_budget qc_budget_within(qc_budget budget, int64_t milliseconds) {
    if (milliseconds < qc_milliseconds_left(budget))
        budget.deadline = qc_milliseconds_now() + milliseconds;
    return budget;
}

#endif
