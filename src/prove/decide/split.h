/* Takes a question apart into smaller ones, each as far as possible about one lane. */
#ifndef QC_PROVE_DECIDE_SPLIT_H
#define QC_PROVE_DECIDE_SPLIT_H

#include "ir/term.h"

/* Terms of which one is set in some lane exactly when the condition is. None is the constant 0. */
qc_term_list qc_split_question(qc_arena *arena, qc_terms *terms, qc_term condition);

#endif
