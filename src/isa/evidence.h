/* How qcode knows what an instruction does (docs/evidence.md). A text starts with a level of its own, and
 * each section of the corpus that its lowering reaches can lower that. */
#ifndef QC_ISA_EVIDENCE_H
#define QC_ISA_EVIDENCE_H

#include "isa/subject.h"
#include "qcode/common.h"

typedef struct {
    qc_evidence level;
    const char *reason; /* why it is below `printed`; or NULL */
} qc_grounds;

/* The grounds of a subject's own text. */
qc_grounds qc_grounds_of_text(qc_arena *arena, const qc_subject *subject, qc_reading reading);
/* Takes account of a section whose definitions a subject uses. */
void qc_weigh_definitions(qc_arena *arena, qc_grounds *grounds, const qc_subject *subject,
                          const qc_section *section);
/* Takes account of a further fact. Only one below `printed` has an effect. */
void qc_weaken(qc_grounds *grounds, qc_grounds fact);

/* Checks the @measured lines of the corpus. */
bool qc_check_measurements(const qc_sections *corpus, const qc_targets *targets, qc_diagnostics *diagnostics);

/* "measured", "printed", "inferred" or "assumed". */
const char *qc_evidence_word(qc_evidence level);
/* The word, and then any reason in brackets. */
const char *qc_grounds_text(qc_arena *arena, qc_grounds grounds);

#endif
