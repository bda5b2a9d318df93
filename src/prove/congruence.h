/* Compares two terms part by part, which spares a solver the operations that they have in common. */
#ifndef QC_PROVE_CONGRUENCE_H
#define QC_PROVE_CONGRUENCE_H

#include "ir/term.h"

/* A 1-bit term that is set in some lane whenever the two differ in some lane. It may also be set where they
 * do not: it asks only whether their operands differ, for as long as their operations are the same. */
qc_term qc_parts_differ(qc_arena *scratch, qc_terms *terms, qc_term a, qc_term b);

#endif
