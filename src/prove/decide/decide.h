/* Decides whether a 1-bit term can be set in some lane of a wave in which an assumption holds in every lane
 * (docs/sequences.md). The free values are the inputs, the undefined terms, and memory as it was at the
 * start, so a sequence must have been through qc_forward_stores.
 *
 * An OR of several questions, such as one for each output, is taken apart, and so is an AND around one. */
#ifndef QC_PROVE_DECIDE_DECIDE_H
#define QC_PROVE_DECIDE_DECIDE_H

#include "base/budget.h"
#include "record/verdict.h"
#include "smt/solve.h"

typedef struct {
    qc_budget budget;
    bool solver_only; /* the question goes to Z3 as it is */
    bool tests_only;  /* a few waves are tried, and nothing that is dearer */
    bool brief;       /* the model is not made small */
} qc_decide_options;

typedef struct {
    qc_answer_kind finding; /* QC_NEVER, QC_SOMETIMES or QC_UNDECIDED */
    qc_method method;       /* the dearest that was needed */
    const char *reason;     /* why it is undecided */
    /* With QC_SOMETIMES. It has been checked by working out both terms, with 0 for all that it leaves out and
     * for each opaque function. The condition is set in its `lane`. */
    qc_model model;
} qc_decision;

/* `assumption` may be QC_NO_TERM. Whether it can hold at all is for the caller to ask. This never forks, but
 * it may start threads, and solvers that are installed as programs. Z3 can overrun the budget, so a command
 * calls it in a worker (base/pool.h). */
qc_decision qc_decide(qc_arena *arena, qc_terms *terms, qc_term assumption, qc_term condition,
                      qc_decide_options options);

/* A term's value in a lane under a model. */
uint64_t qc_value_in_model(const qc_terms *terms, const qc_model *model, qc_term term, unsigned lane);

#endif
