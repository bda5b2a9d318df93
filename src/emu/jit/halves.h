/* A 64-bit value lives in two VGPRs. Joining them into 64-bit elements costs the host more than doing most
 * operations on the two halves. */
#ifndef QC_EMU_JIT_HALVES_H
#define QC_EMU_JIT_HALVES_H

#include "ir/term.h"

/* The node's value, on 32-bit halves if it is varying and whole if not; or QC_NO_TERM where that gains
 * nothing. */
qc_term qc_in_halves(qc_terms *terms, const qc_node *node);

#endif
