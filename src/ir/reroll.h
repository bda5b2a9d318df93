/* Undoes the unrolling of a loop over lanes. */
#ifndef QC_IR_REROLL_H
#define QC_IR_REROLL_H

#include "ir/term.h"

/* A term with the same value in every lane. Where `term` chooses by lane among copies of one expression,
 * it is that expression, written once; otherwise it is `term`. */
qc_term qc_reroll(qc_terms *terms, qc_term term);

#endif
