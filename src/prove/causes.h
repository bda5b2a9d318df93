/* Finds why two instructions differ (docs/diff.md). */
#ifndef QC_PROVE_CAUSES_H
#define QC_PROVE_CAUSES_H

#include "prove/prove.h"

/* Gives its causes to a verdict that is `different`, and that was reached on these miters with no assumption.
 */
void qc_find_causes(const qc_miters *miters, qc_verdict *verdict);

#endif
