/* Asks whether something can happen in one instruction, and turns the answer into a witness. */
#ifndef QC_ERRATA_INQUIRY_H
#define QC_ERRATA_INQUIRY_H

#include "errata/audit.h"
#include "prove/miter.h"
#include "smt/solve.h"

/* The subject lowered with default modifiers, as both sides of a miter. NULL if it has no program. */
qc_miter *qc_inquiry_new(const qc_audit *audit, qc_lower_options options);
/* Makes the second side a new lowering, whose undefined values are its own. False if it has no program. */
bool qc_inquiry_lower_again(const qc_audit *audit, qc_miter *inquiry, qc_lower_options options);
/* Whether a lane can set a term: never, sometimes with a model, or undecided. */
qc_answer qc_inquire(const qc_miter *inquiry, qc_term term);

typedef enum { QC_SHOW_TERM_SET, QC_SHOW_SIDES_PART, QC_SHOW_UNDEFINED_RESULT } qc_showing;

/* Small inputs on which the interpreter shows it in an active lane, as a witness. NULL if it never happens;
 * and also if that is not known, which is then reported as undecided. */
qc_witness *qc_find_witness(qc_audit *audit, const qc_miter *inquiry, qc_check_kind check, qc_term term,
                            qc_showing showing);

/* Reports an instance that writes just what it would if all of its sources were zero. */
void qc_find_constant_result(qc_audit *audit, const qc_miter *inquiry);

#endif
