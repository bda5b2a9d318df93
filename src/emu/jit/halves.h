/* A 64-bit value lives in two VGPRs. Joining them into 64-bit elements costs the host more than doing most
 * operations on the two halves. */
#ifndef QC_EMU_JIT_HALVES_H
#define QC_EMU_JIT_HALVES_H

#include "ir/term.h"

/* The node's value, on 32-bit halves if its operands are varying and in halves, and whole if it only puts
 * together what was whole before; or QC_NO_TERM where neither gains anything. */
qc_term qc_in_halves(qc_terms *terms, const qc_node *node);

#endif
