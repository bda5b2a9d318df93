/* What a condition says of the free values, as terms to put in their place. */
#ifndef QC_PROVE_DECIDE_FOLD_H
#define QC_PROVE_DECIDE_FOLD_H

#include "ir/lanes.h"
#include "smt/solve.h"

/* A replacement for each input or undefined term of which some bits, or the whole value, follow from the
 * condition. Each equals its term in a lane where the condition holds. It may name free values, its own among
 * them. */
qc_replacements qc_fold(qc_arena *arena, qc_terms *terms, qc_term condition);
/* Makes the replacements in all lanes. */
qc_term qc_replace(qc_terms *terms, qc_term root, qc_replacements replacements);
/* Turns a model of terms in which they were made into one of the terms as they were. */
void qc_unfold_model(qc_arena *arena, const qc_terms *terms, qc_replacements replacements, qc_model *model);

/* Appends the terms whose AND a 1-bit term is. */
void qc_add_conjuncts(qc_arena *arena, qc_terms *terms, qc_term term, qc_term_list *conjuncts);

#endif
