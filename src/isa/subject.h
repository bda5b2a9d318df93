/* A subject is one instruction with both of its readings: the printed text, and the project's correction. */
#ifndef QC_ISA_SUBJECT_H
#define QC_ISA_SUBJECT_H

#include "isa/isa.h"

typedef enum { QC_READING_CORRECTED, QC_READING_PRINTED } qc_reading;

typedef struct {
    const qc_isa *isa;
    const qc_entry *entry; /* NULL for a file of bare pseudocode */
    const char *name, *format;
    QC_LIST(const qc_source *) printed; /* the blocks of pseudocode, in order; none for prose alone */
    const qc_section *correction;       /* or NULL */
    const qc_section *stale;            /* one that was written for another text, and so is not used */
} qc_subject;

qc_subject *qc_subject_of(qc_arena *arena, const qc_isa *isa, const qc_entry *entry);
/* Bare pseudocode, read as a vector instruction. */
qc_subject *qc_subject_of_source(qc_arena *arena, const qc_isa *isa, const qc_source *source);

void qc_warn_if_stale(const qc_subject *subject, qc_diagnostics *diagnostics);
/* What a correction's @replaces names: a hash of the printed tokens, or "none" if there is no pseudocode. */
const char *qc_subject_hash(qc_arena *arena, const qc_subject *subject);
/* The text of a reading, or "". */
const char *qc_subject_text(qc_arena *arena, const qc_subject *subject, qc_reading reading);
/* A new tree for a reading, with no statements if it has no pseudocode. NULL on a syntax error. */
qc_body *qc_subject_parse(qc_arena *arena, const qc_subject *subject, qc_reading reading,
                          qc_diagnostics *diagnostics);
/* ISA:OPCODE, or the file's path. */
const char *qc_subject_label(qc_arena *arena, const qc_subject *subject);

#endif
