/* Puts a miter's questions to the solver, and each only once. The same question often comes up again in the
 * other wave size, in the other reading, and among the causes of a difference. */
#ifndef QC_PROVE_ANSWERS_H
#define QC_PROVE_ANSWERS_H

#include "prove/miter.h"
#include "smt/solve.h"

/* The solver's effort on a question that may be left open. */
enum { QC_BOUNDED_EFFORT = 3000000 };

/* A text that is the same for two 1-bit terms, of any tables and wave sizes, only if both can be set or
 * neither can. */
const char *qc_question_key(qc_arena *arena, const qc_terms *terms, qc_term term);
/* Where an answer of some size about a term is kept. It is zeros if it `is_new`. */
void *qc_recall(const qc_miter *miter, const char *topic, qc_term term, size_t size, bool *is_new);

/* The effort is at most that of the miter's options. An `effort` of 0 adds no limit to theirs. */
qc_solve_options qc_limits_of(const qc_miter *miter, bool abstract, unsigned effort);
/* Asks within those limits. */
qc_answer qc_ask(const qc_miter *miter, qc_term term, bool abstract, unsigned effort);
/* Whether decision diagrams (smt/diagram.h) are worth a try, and whether they then show that it is never set.
 */
bool qc_suits_diagrams(const qc_miter *miter, qc_term term);
bool qc_ask_diagrams(const qc_miter *miter, qc_term term);

#endif
