/* Asks Z3, and at the same time the other SMT-LIB solvers that are on the PATH. The first answer counts. */
#ifndef QC_SMT_RACE_H
#define QC_SMT_RACE_H

#include "record/verdict.h"
#include "smt/solve.h"

typedef struct {
    qc_answer answer;
    qc_method winner;
    /* Another solver's "sat" is QC_PERHAPS, and has no model but these: the value of each watched term in the
     * lane that it chose. NULL for any other answer. */
    const uint64_t *values;
} qc_race_result;

/* If QCODE_SOLVERS is set, it lists the only other solvers that may be asked, with commas between them. */
qc_race_result qc_race(qc_arena *arena, const qc_terms *terms, qc_term condition, qc_term_list watched,
                       qc_budget budget);

#endif
