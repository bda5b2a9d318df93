/* Finds terms of a question that are spelt differently but always equal, and makes them one. What is computed
 * from them then becomes one term too, and the solver never has to compare two multipliers. */
#ifndef QC_PROVE_DECIDE_SWEEP_H
#define QC_PROVE_DECIDE_SWEEP_H

#include "smt/solve.h"

/* A term that equals the question in each wave in which the assumption holds in every lane. `limits` are
 * for each proof of two terms, and their deadline for all. */
qc_term qc_merge_equal_terms(qc_terms *terms, qc_term assumption, qc_term question, qc_solve_options limits);

#endif
