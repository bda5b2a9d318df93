/* Other forms of a question, which the solver often finds far easier. If one is never set, neither is the
 * question. Each function gives the question itself if it has no such form. */
#ifndef QC_PROVE_LOOSEN_H
#define QC_PROVE_LOOSEN_H

#include "prove/miter.h"

typedef qc_term qc_loosener(const qc_miter *miter, qc_term question);

/* Each load gives any value, and each guard that the two sides share may be set or not. */
qc_loosener qc_with_free_memory;
/* Operands of costly operations that are always equal become one term. Two spellings of an operand then no
 * longer make two multipliers. */
qc_loosener qc_with_merged_operands;
/* Products of two variables are unknown functions of their words. */
qc_loosener qc_with_free_products;

/* For a question under some conditions of record/verdict.h: the same, without the tests of a value that those
 * plainly settle. Choices among floats then lose most of their arms. */
qc_term qc_without_settled_tests(const qc_miter *miter, qc_term question, unsigned conditions);

#endif
