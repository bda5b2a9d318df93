/* A diff of two ISAs for the terminal. */
#ifndef QC_REPORT_DIFF_H
#define QC_REPORT_DIFF_H

#include "report/diff_summary.h"

/* The totals, the causes and the modifiers that differ, on one screen. */
void qc_describe_diff(const qc_diff_summary *summary, const qc_comparisons *modifiers, qc_text *out);
/* One cause: each of its pairs on a line, and then one of them in full. */
void qc_describe_cause(const qc_diff_summary *summary, const qc_cause_group *group, qc_text *out);
/* Every instruction, by its outcome. */
void qc_list_diff(const qc_comparisons *diff, qc_text *out);
void qc_list_modifiers(const qc_comparisons *modifiers, qc_text *out);

#endif
