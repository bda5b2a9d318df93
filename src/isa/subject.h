/* A subject is one instruction with both of its readings: the printed text, and the project's correction. */
#ifndef QC_ISA_SUBJECT_H
#define QC_ISA_SUBJECT_H

#include "isa/isa.h"

typedef enum { QC_READING_CORRECTED, QC_READING_PRINTED } qc_reading;

typedef struct qc_subject {
    const qc_isa *isa;
    const qc_entry *entry; /* NULL for a file of bare pseudocode */
    const char *name, *format;
    uint64_t absent_pairs;              /* for qc_section_covers_without */
    QC_LIST(const qc_source *) printed; /* the blocks of pseudocode, in order; none for prose alone */
    const qc_section *correction;       /* or NULL */
    const qc_section *stale;            /* one that was written for another text, and so is not used */
    qc_body *tree; /* in place of both readings, for a text that was put together; or NULL */
} qc_subject;

qc_subject *qc_subject_of(qc_arena *arena, const qc_isa *isa, const qc_entry *entry);
/* Bare pseudocode, read as an instruction of the format that the corpus gives as FILE_FORMAT. */
qc_subject *qc_subject_of_source(qc_arena *arena, const qc_isa *isa, const qc_source *source);

/* Whether the section at a place in the ISA's `sections` holds for a subject. `known` is NULL, or has a byte
 * for each section, zero at first, in which answers are kept. */
bool qc_section_holds_for(const qc_subject *subject, size_t section, signed char *known);
/* Room for such answers, in which the amendments are already ruled out if the reading has none. */
signed char *qc_known_sections(qc_arena *arena, const qc_isa *isa, qc_reading reading);
/* The amendments that hold for a subject in the corrected reading. */
qc_sections qc_amendments_of(qc_arena *arena, const qc_subject *subject);
/* The helper or binding that a name means in a subject, or NULL. */
const qc_definition *qc_definition_for(const qc_subject *subject, const char *name);
/* The same as qc_definition_for, with answers kept as by qc_section_holds_for. */
const qc_definition *qc_definition_with(const qc_subject *subject, const char *name, signed char *known);

/* What the corpus says of a kind of instruction, by defining a name as 1. */
typedef enum {
    QC_TRAIT_SKIPPED,        /* SKIPPED_BY_VSKIP */
    QC_TRAIT_INDEXED,        /* TAKES_GPR_INDEX */
    QC_TRAIT_FACTORS_REPEAT, /* FACTORS_REPEAT_CONSTANTS: an inline constant fills every element of S0 and S1
                              */
    QC_TRAIT_ADDEND_REPEATS, /* ADDEND_REPEATS_CONSTANTS: one fills every element of S2 */
} qc_trait;
bool qc_has_trait(const qc_isa *isa, const qc_entry *entry, qc_trait trait);

/* The section of the corpus whose text a reading is: a correction, or in a core model the entry's origin.
 * NULL for the text of a manual or a file. */
const qc_section *qc_subject_origin(const qc_subject *subject, qc_reading reading);
void qc_warn_if_stale(const qc_subject *subject, qc_diagnostics *diagnostics);
/* What a correction's @replaces names: a hash of the printed tokens, or "none" if there is no pseudocode. */
const char *qc_subject_hash(qc_arena *arena, const qc_subject *subject);
/* The text of a reading, or "". */
const char *qc_subject_text(qc_arena *arena, const qc_subject *subject, qc_reading reading);
/* A correction is always in the plain one. */
qc_dialect qc_printed_dialect(const qc_subject *subject);
/* A new tree for a reading, with no statements if it has no pseudocode; or else the subject's `tree`. NULL on
 * a syntax error. */
qc_body *qc_subject_parse(qc_arena *arena, const qc_subject *subject, qc_reading reading,
                          qc_diagnostics *diagnostics);
/* ISA:OPCODE, or the file's path. */
const char *qc_subject_label(qc_arena *arena, const qc_subject *subject);

#endif
