/* The top of a diff's page: its totals, and its changes of behaviour by cause. */
#ifndef QC_REPORT_HTML_CAUSES_H
#define QC_REPORT_HTML_CAUSES_H

#include "report/diff_summary.h"

/* Each pair is a link to the anchor of its first name. */
void qc_html_causes(qc_text *out, const qc_diff_summary *summary);

#endif
