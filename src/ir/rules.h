/* The simplifier's rewriting rules. */
#ifndef QC_IR_RULES_H
#define QC_IR_RULES_H

#include "ir/term.h"

/* A simpler term with the node's value, or QC_NO_TERM. The node is not constant, and its operands are in
 * order. */
qc_term qc_apply_rules(qc_terms *terms, const qc_node *node);

/* Whether the structure of two 1-bit terms shows that the second is set whenever the first is. */
bool qc_implies(const qc_terms *terms, qc_term premise, qc_term conclusion);

#endif
