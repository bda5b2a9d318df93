/* Splits a question by the conditions that the code branches on. On one path, two ways of keeping masks and
 * registers often simplify to the same terms. */
#ifndef QC_PROVE_DECIDE_CASES_H
#define QC_PROVE_DECIDE_CASES_H

#include "ir/term.h"

/* For a question that has been through qc_relax_ballots: terms whose OR it is. None is the constant 0. */
qc_term_list qc_split_by_branches(qc_arena *arena, qc_terms *terms, qc_term question);
/* Whether every such case simplifies to 0, once it is also split at the choices where two terms that it
 * compares part. */
bool qc_cases_vanish(qc_terms *terms, qc_term question);

#endif
