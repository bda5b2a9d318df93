/* Makes a model small: few active lanes, the same value in every lane, and few bits set. */
#ifndef QC_PROVE_DECIDE_SHRINK_H
#define QC_PROVE_DECIDE_SHRINK_H

#include "prove/decide/valuation.h"

/* The valuation has a model, under which the assumption is set in every lane and the condition in some. It is
 * left with another, and has been run. */
void qc_shrink_valuation(qc_valuation *values, qc_term assumption, qc_term condition, qc_budget budget);

#endif
