/* Tries values for the leaves of a question on native vector code, one try to each lane. */
#ifndef QC_PROVE_DECIDE_NATIVE_H
#define QC_PROVE_DECIDE_NATIVE_H

#include "base/budget.h"
#include "prove/decide/flat.h"

enum { QC_MOST_EXHAUSTED_BITS = 36 };

typedef struct qc_trials qc_trials;

/* Values near the question's edges, or every value in turn. Both last as long as the arena, and are NULL if
 * the question is too large or cannot be compiled. */
qc_trials *qc_trials_of_edges(qc_arena *arena, const qc_flat *flat);
qc_trials *qc_trials_of_all(qc_arena *arena, const qc_flat *flat);

typedef enum { QC_TRIALS_HIT, QC_TRIALS_ENDED, QC_TRIALS_PAUSED } qc_trials_outcome;

/* Goes on until some values set the question, which it gives as `guess`, or none are left, or the budget is
 * spent. After a hit it has passed over some, so an end then shows nothing. */
qc_trials_outcome qc_trials_run(qc_trials *trials, qc_budget budget, qc_replacements *guess);
/* How long the rest would take, going by the runs so far. */
int64_t qc_trials_milliseconds_left(const qc_trials *trials);

#endif
