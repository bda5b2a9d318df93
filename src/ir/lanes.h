/* Terms as one lane sees them. Code keeps a condition for all lanes in a mask, and a prover wants each lane's
 * own condition back, so that it need not look at the other lanes. */
#ifndef QC_IR_LANES_H
#define QC_IR_LANES_H

#include "base/map.h"
#include "ir/program.h"

/* The lane's own bit of a mask, taken through ballots, choices and bitwise operations. `known` keeps the
 * answers for one table. */
qc_term qc_own_bit(qc_terms *terms, qc_map *known, qc_term mask);

/* A term that equals `value` in each lane where `guard` is set: it drops the outermost choices that the guard
 * settles. */
qc_term qc_where(qc_terms *terms, qc_term guard, qc_term value);

/* Whether one instruction's program plainly takes no notice of the VGPRs of an inactive lane. */
bool qc_ignores_inactive_lanes(qc_arena *scratch, const qc_program *program);

typedef struct {
    qc_term term, value;
} qc_replacement;
typedef QC_LIST(qc_replacement) qc_replacements;

/* Replaces terms where the lane itself uses them, and leaves them where it sees them in other lanes. A
 * uniform term needs a uniform value. */
qc_term qc_replace_in_lane(qc_terms *terms, qc_term root, const qc_replacement *replacements, size_t count);

#endif
