/* Rewrites terms so that the forms which LLVM turns into each other become one, before a solver sees them. */
#ifndef QC_PROVE_LLVM_NORMAL_H
#define QC_PROVE_LLVM_NORMAL_H

#include "ir/term.h"

/* Each root keeps its value on every input. */
void qc_ll_normalise(qc_terms *terms, qc_term *roots, size_t count);

#endif
