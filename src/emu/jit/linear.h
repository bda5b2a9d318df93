/* Arithmetic on terms that are a uniform base plus a shape (emu/shape.h), done on the bases. An address that
 * is made from a work-item's id then costs a few scalar operations, and its pattern is known while compiling.
 *
 * Most steps are right only if no lane carries where lane 0 does not. Each of those leaves a uniform check.
 */
#ifndef QC_EMU_JIT_LINEAR_H
#define QC_EMU_JIT_LINEAR_H

#include "emu/shape.h"
#include "ir/term.h"

typedef struct qc_linear qc_linear;

/* What an operation may take for granted. */
typedef struct {
    qc_term_list *checks; /* where it adds conditions that must be clear; or NULL if it may add none */
    bool lanes_agree;     /* in a comparison */
    bool stays_in_bounds; /* likewise: the uniform operand is above the other in every lane */
} qc_linear_licence;

qc_linear *qc_linear_new(qc_terms *terms);
/* The term for a uniform base and a shape, whose offsets fit its width. */
qc_term qc_linear_term(qc_linear *self, qc_term base, qc_lane_shape shape);
/* The node's value as such a term, or as a uniform one; or QC_NO_TERM. */
qc_term qc_make_linear(qc_linear *self, const qc_node *node, qc_linear_licence licence);
/* Gives the base of such a term and the rest, which depends on the lane alone. Returns false for any other.
 */
bool qc_split_linear(const qc_linear *self, qc_term term, qc_term *base, qc_term *offset);

/* The shape of such a term, or of a uniform one. Any other has none. */
qc_lane_shape qc_linear_shape(const qc_linear *self, qc_term term);

/* Whether a check is of a bound, and is set only if another that has been added is too. */
bool qc_has_farther_check(const qc_linear *self, qc_term check);

#endif
