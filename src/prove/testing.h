/* Looks for an input that sets a 1-bit term, by trying edge and random values. Finding none shows nothing. */
#ifndef QC_PROVE_TESTING_H
#define QC_PROVE_TESTING_H

#include "prove/miter.h"
#include "smt/solve.h"

typedef struct qc_search qc_search;

/* The same term always gives the same tries. */
qc_search *qc_search_new(const qc_miter *miter, qc_term term);
void qc_search_free(qc_search *search);
/* Goes on until it has a model, or has used up its tries: a few, or many `natively`. Loads are tried as if
 * each were an input of its own, so a model of a term with loads may be false. */
bool qc_search_next(qc_search *search, bool natively, qc_model *model);

#endif
