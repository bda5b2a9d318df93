/* A subject that the public API has given out, with what it keeps from one call to the next. */
#ifndef QC_API_SUBJECT_H
#define QC_API_SUBJECT_H

#include "api/session.h"
#include "eval/runner.h"
#include "qcode/eval.h"

typedef struct {
    qc_arena *arena; /* NULL until the first evaluation */
    qc_runner *runner;
} qc_kept_runner;

typedef struct {
    qc_subject subject;        /* first, since callers hold a pointer to it */
    qc_kept_runner runners[2]; /* by reading */
} qc_held_subject;

static inline qc_reading qc_reading_of(uint32_t flags) {
    return flags & QC_AS_PRINTED ? QC_READING_PRINTED : QC_READING_CORRECTED;
}

/* Values in the layout of the public API, which point to nothing outside the arena. */
const qc_eval_output *qc_show_values(qc_arena *arena, const qc_state_values *values);

#endif
