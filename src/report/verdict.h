/* Comparisons and counterparts in words. */
#ifndef QC_REPORT_VERDICT_H
#define QC_REPORT_VERDICT_H

#include "record/counterpart.h"

const char *qc_outcome_name(qc_outcome outcome);

/* A verdict's first line, and its last lines. */
void qc_describe_headline(const qc_verdict *verdict, qc_text *out);
void qc_describe_assumptions(const qc_verdict *verdict, qc_text *out);

/* The whole of a comparison. `labels` name its two sides. */
void qc_describe_comparison(const qc_comparison *comparison, const char *const *labels, qc_text *out);
/* The counterexample or the reason in one line, or "". */
const char *qc_comparison_gist(qc_arena *arena, const qc_comparison *comparison);
/* One line, without its end: the names, and the gist. */
void qc_summarise_comparison(const qc_comparison *comparison, qc_text *out);

/* The counterexample or the reason, or "". */
const char *qc_counterpart_details(qc_arena *arena, const qc_counterpart *counterpart);
/* Its name, its outcome and its details. */
const char *qc_counterpart_text(qc_arena *arena, const qc_counterpart *counterpart);

#endif
