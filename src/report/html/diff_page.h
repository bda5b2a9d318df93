/* A diff of two ISAs (prove/diff.h) as one HTML page. */
#ifndef QC_REPORT_HTML_DIFF_PAGE_H
#define QC_REPORT_HTML_DIFF_PAGE_H

#include "report/html/html.h"
#include "report/verdict.h"

typedef struct {
    const qc_isa *isas[2];
    json_t *records, *modifiers;
} qc_diff_report;

/* Each name of an instruction is an anchor. With a `root`, as for qc_html_begin, it also links to the
 * instructions' pages. */
void qc_html_diff(qc_text *out, const qc_diff_report *report, const char *root);

qc_html_kind qc_outcome_kind(qc_outcome outcome);
/* The counterexample or the reason in a line, or "". */
const char *qc_record_gist(qc_arena *arena, const json_t *record);

#endif
