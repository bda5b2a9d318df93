/* Puts a miter's questions to the solver, and each only once. The same question often comes up again in the
 * other wave size, in the other reading, and among the causes of a difference. */
#ifndef QC_PROVE_ANSWERS_H
#define QC_PROVE_ANSWERS_H

#include "prove/miter.h"
#include "smt/solve.h"

/* A text that is the same for two 1-bit terms, of any tables and wave sizes, only if both can be set or
 * neither can. */
const char *qc_question_key(qc_arena *arena, const qc_terms *terms, qc_term term);
/* `effort` is at most that of the miter's options; 0 adds no limit to theirs. */
qc_answer qc_ask(const qc_miter *miter, qc_term term, bool abstract, unsigned effort);
/* Whether decision diagrams (smt/diagram.h) show that it is never set. */
bool qc_ask_diagrams(const qc_miter *miter, qc_term term);

#endif
