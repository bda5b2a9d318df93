/* An instruction with some helpers and bindings of another ISA, to see what those change. */
#ifndef QC_ISA_LOAN_H
#define QC_ISA_LOAN_H

#include "isa/subject.h"

typedef QC_LIST(const qc_definition *) qc_definitions;

/* A copy of a subject in which each of the definitions stands in for the one that its name has in a reading,
 * or is added. The copy keeps the evidence and the assumptions of what was replaced. */
const qc_subject *qc_subject_with_loan(qc_arena *arena, const qc_subject *subject, qc_reading reading,
                                       const qc_definitions *lent);

#endif
