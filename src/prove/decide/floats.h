/* One spelling for float operations that a constant operand makes the same, as it does fma(x, 1, y) and x +
 * y. A solver takes minutes to find that out from their circuits. */
#ifndef QC_PROVE_DECIDE_FLOATS_H
#define QC_PROVE_DECIDE_FLOATS_H

#include "ir/term.h"

/* A term with the node's value, or QC_NO_TERM. */
qc_term qc_respell_float(qc_terms *terms, qc_node node);

#endif
