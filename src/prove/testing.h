/* Looks for an input that sets a 1-bit term, by trying edge and random values. Finding none shows nothing. */
#ifndef QC_PROVE_TESTING_H
#define QC_PROVE_TESTING_H

#include "prove/miter.h"
#include "smt/solve.h"

typedef struct qc_search qc_search;

/* The same term always gives the same tries. */
qc_search *qc_search_new(const qc_miter *miter, qc_term term);
/* Only a search that has run natively needs it. */
void qc_search_free(qc_search *search);
/* Goes on until it has a model, or has used up its tries: a few, or many `natively`. Each lane is tried with
 * a memory of its own, so a model of a term that sees other lanes' loads may be false. */
bool qc_search_next(qc_search *search, bool natively, qc_model *model);

/* Whether the term is set on one of a few ordinary inputs: normal floats of moderate size, small aligned
 * addresses in a plain buffer, every lane active, and the default MODE and modifiers. */
bool qc_is_set_on_ordinary_inputs(const qc_miter *miter, qc_term term);

#endif
