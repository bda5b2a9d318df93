/* Float operations as comparisons, choices and sums of their bits, for decision diagrams. Only those with one
 * operand that varies are spelt out, since the diagrams of the others are too large. */
#ifndef QC_SMT_FLOAT_BITS_H
#define QC_SMT_FLOAT_BITS_H

#include "ir/term.h"

/* A term with the value of a rounding to an integer, or of a sum with a constant. Otherwise QC_NO_TERM. */
qc_term qc_float_as_bits(qc_terms *terms, qc_node node);

#endif
