/* Easier questions that are set wherever a given one is, for some values of what they add. So "never" carries
 * over, and a model is only a guess. */
#ifndef QC_PROVE_DECIDE_RELAX_H
#define QC_PROVE_DECIDE_RELAX_H

#include "ir/term.h"

/* Each ballot becomes any mask that is right in the lane's own bit. */
qc_term qc_relax_ballots(qc_terms *terms, qc_term question);
/* Each product of two variables is put together from products of 32-bit words, and those become an unknown
 * function. */
qc_term qc_relax_products(qc_terms *terms, qc_term question);

/* Whether a solver pays much more for an operation than for a sum. */
bool qc_is_costly(const qc_terms *terms, const qc_node *node);

#endif
