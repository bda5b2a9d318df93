/* Findings in HTML. A `root` is as for qc_html_begin, and with one, names link to their
 * pages. */
#ifndef QC_REPORT_HTML_ERRATA_PAGE_H
#define QC_REPORT_HTML_ERRATA_PAGE_H

#include "isa/subject.h"
#include "record/finding.h"

typedef struct {
    const qc_isa *isa;
    qc_reading reading; /* the one that was checked */
    const qc_errata *errata;
} qc_errata_report;

/* A whole page. Each finding's id is an anchor. */
void qc_html_errata(qc_text *out, const qc_errata_report *report, const char *root);
/* A heading and the findings about one instruction, or nothing if there are none. */
void qc_html_errata_of(qc_text *out, const qc_errata_report *report, const char *name, const char *root);

#endif
