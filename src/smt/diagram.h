/* A quick way to show that a 1-bit term is never set, by binary decision diagrams. It suits questions that
 * are made of comparisons, choices and sums, such as whether a maximum of three floats depends on
 * their order. Z3 takes seconds over those. */
#ifndef QC_SMT_DIAGRAM_H
#define QC_SMT_DIAGRAM_H

#include "ir/term.h"

/* True only if the term is clear in every lane, on every input. False shows nothing: it is also the answer
 * when the steps are spent, and at once for a term with any other operation but those of float_bits.h. A step
 * takes about 0.1 microseconds and 50 bytes. */
bool qc_diagrams_rule_out(const qc_terms *terms, qc_term condition, size_t steps);

#endif
