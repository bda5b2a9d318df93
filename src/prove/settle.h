/* Settles one miter's question, by the cheapest step that can (docs/diff.md). */
#ifndef QC_PROVE_SETTLE_H
#define QC_PROVE_SETTLE_H

#include "prove/miter.h"

/* The verdict lacks most of its assumptions: see prove/assumptions.h. */
qc_verdict qc_settle(const qc_miter *miter, const qc_question *question);
/* Whether the solver's effort bounds its time. It does not bound the time that it takes to prepare a large
 * question, or one across lanes. */
bool qc_is_small_miter(const qc_miter *miter);

#endif
