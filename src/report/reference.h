/* All that qcode knows of one instruction, gathered once for the terminal, man pages, hover and JSON. */
#ifndef QC_REPORT_REFERENCE_H
#define QC_REPORT_REFERENCE_H

#include <jansson.h>

#include "lower/lower.h"
#include "report/diagram.h"
#include "report/isa_set.h"
#include "report/page.h"
#include "report/verdict.h"

typedef struct {
    const char *name;
    const char *source; /* where its meaning comes from, or NULL */
    const char *path;
    unsigned line;
} qc_helper;

typedef struct {
    const char *text, *reason, *evidence; /* `text` is NULL if there is no correction */
    qc_strings witnesses;
} qc_correction;

typedef struct {
    const qc_subject *subject;
    const char *description, *notes; /* or "" */
    const char *pseudocode;          /* as imported, or "" */
    qc_correction correction;
    qc_findings errata;
    qc_diagrams diagrams;
    qc_signature signature;
    qc_strings reads, writes; /* of the corrected reading with default modifiers: locations and stores */
    qc_level support;
    const char *reason; /* why the support is `none` */
    qc_grounds evidence;
    qc_strings assumptions;
    QC_LIST(qc_helper) helpers;
    QC_LIST(qc_counterpart) counterparts;
} qc_reference;

/* For an instruction of an open member. It has no counterparts yet. */
qc_reference *qc_reference_of(qc_arena *arena, qc_isa_set *isas, qc_lazy_isa *member,
                              const qc_subject *subject);

typedef QC_LIST(const qc_counterparts *) qc_relations;
/* What is known, without a proof, of a member's instructions in each other member of its kind. */
qc_relations qc_relations_of(qc_isa_set *isas, qc_lazy_isa *member, qc_diagnostics *diagnostics);
void qc_add_counterparts(qc_arena *arena, qc_reference *reference, const qc_relations *relations);

void qc_write_reference(const qc_reference *reference, qc_page *page);
/* That part of the page alone. */
void qc_write_correction(const qc_reference *reference, qc_page *page);
json_t *qc_reference_json(qc_arena *arena, const qc_reference *reference);

#endif
