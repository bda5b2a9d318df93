/* A copy of an ISA in which one text takes edits. A law may call an instruction by its name, so an edit must
 * be made in the ISA itself, and not only in a subject. */
#ifndef QC_ERRATA_DRAFT_H
#define QC_ERRATA_DRAFT_H

#include "errata/edits.h"

typedef struct {
    qc_isa isa;
    /* As they are in the manual, all that have the text: one subject, and then its other encodings and
     * instances. */
    qc_subjects originals;
    QC_LIST(qc_entry *) entries; /* of each, in the copy */
} qc_draft;

qc_draft *qc_draft_of(qc_arena *arena, const qc_subject *subject);
/* Puts an edit of the original text in the place of the last one. Returns the edited subjects, in the order
 * of the originals. They hold until the next call, and the ISA only for as long as the arena. */
qc_subjects qc_edit_draft(qc_arena *arena, qc_draft *draft, const qc_edit *edit);

#endif
