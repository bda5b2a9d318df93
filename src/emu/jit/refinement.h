/* Compilers make a division or a square root by refining the card's estimate of a reciprocal or of a
 * reciprocal root. That is some hundreds of the host's operations. Unless the true result is very near the
 * middle between two floats, it gives the correctly rounded result, which the host has in one. */
#ifndef QC_EMU_JIT_REFINEMENT_H
#define QC_EMU_JIT_REFINEMENT_H

#include "ir/term.h"

enum { QC_MOST_REFINING_STEPS = 10 };

typedef struct {
    qc_term radicand; /* QC_NO_TERM in a division */
    qc_term rounded;  /* the host's result */
    qc_term residual; /* of that. It is a NaN only if that is not finite */
    qc_term doubtful; /* 1 bit: the refinement may give another. It is set if any step gives a NaN */
    qc_term fallback; /* a call that gives what the refinement does */
    qc_term steps[QC_MOST_REFINING_STEPS]; /* of the refinement. A NaN in one reaches its result */
    unsigned step_count;
} qc_refinement;

/* Whether a term is the result of a refinement of an estimate, which is a call. Calls must be those of
 * qcode's own corpus, whose estimates are known to be within 2^-20 of the truth. */
bool qc_find_refinement(qc_terms *terms, qc_term term, qc_term estimate, qc_refinement *found);
/* Compilers test the class of a root's operand. Given a 1-bit term that does so, this returns a simpler one,
 * which is set whenever that is, and also if the operand is not a moderate positive number. It returns any
 * other term as it is. */
qc_term qc_coarser_class_test(qc_terms *terms, qc_term test, qc_term radicand);

#endif
