/* Finds terms of a question that are spelt differently but always equal, and makes them one. What is computed
 * from them then becomes one term too, and the solver never has to compare two multipliers. */
#ifndef QC_PROVE_DECIDE_SWEEP_H
#define QC_PROVE_DECIDE_SWEEP_H

#include "base/budget.h"
#include "ir/term.h"

/* A term that equals the question in each wave in which the assumption holds in every lane. */
qc_term qc_merge_equal_terms(qc_terms *terms, qc_term assumption, qc_term question, qc_budget budget);

#endif
