/* A diff of two ISAs (prove/diff.h) as one HTML page. */
#ifndef QC_REPORT_HTML_DIFF_PAGE_H
#define QC_REPORT_HTML_DIFF_PAGE_H

#include "isa/subject.h"
#include "report/html/html.h"
#include "report/verdict.h"

typedef struct {
    const qc_isa *isas[2];
    qc_comparisons instructions, modifiers;
} qc_diff_report;

/* Each name of an instruction is an anchor. With a `root`, as for qc_html_begin, it also links to the
 * instructions' pages, and to the page of the other direction. */
void qc_html_diff(qc_text *out, const qc_diff_report *report, const char *root);

qc_html_kind qc_outcome_kind(qc_outcome outcome);

#endif
