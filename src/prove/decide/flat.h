/* A question as a function of independent numbers, its leaves. Whatever is not worked out within the lane is
 * a leaf: an input, a load, a bit of a mask, another lane's value. Leaves may depend on each other, so
 * "never" carries over to the question, and values that set the function are only a guess. */
#ifndef QC_PROVE_DECIDE_FLAT_H
#define QC_PROVE_DECIDE_FLAT_H

#include "ir/lanes.h"

typedef struct {
    qc_term term;
    uint64_t needed; /* the bits that can change the result */
    unsigned bits;   /* how many those are */
} qc_leaf;

typedef struct {
    qc_terms *terms;
    qc_term root;
    qc_term_list used; /* the leaves and all above them */
    QC_LIST(qc_leaf) leaves;
    unsigned bits; /* of all leaves */
} qc_flat;

qc_flat qc_flatten(qc_arena *arena, qc_terms *terms, qc_term question);
/* The same for the largest term of an AND, with those others that need no further leaves; or if `widely`,
 * with all that share a leaf with it or with each other. */
qc_flat qc_flatten_claim(qc_arena *arena, qc_terms *terms, qc_term question, bool widely);

/* The root in another table. `values` has a term for each leaf, of the leaf's needed bits alone, or
 * QC_NO_TERM if it has none. */
qc_term qc_flat_apply(const qc_flat *flat, qc_terms *to, const qc_term *values);
/* The leaves with such values, as constants. */
qc_replacements qc_flat_guess(qc_arena *arena, const qc_flat *flat, const uint64_t *values);

#endif
