/* Comparisons and counterparts in words. */
#ifndef QC_REPORT_VERDICT_H
#define QC_REPORT_VERDICT_H

#include "record/counterpart.h"

/* For scripts, and for people. "Unsupported" is no label, since it reads as if a GPU lacked the instruction.
 */
const char *qc_outcome_name(qc_outcome outcome);
const char *qc_outcome_label(qc_outcome outcome);
/* Where one reading differs and the other does not, a sentence that says so, and no more than is known; or
 * NULL. */
const char *qc_readings_text(const qc_comparison *comparison);

/* What differs, and where that is known what each side does. `labels` name the two sides. */
const char *qc_cause_text(qc_arena *arena, const qc_cause *cause, const char *const *labels);
/* The short names of a verdict's causes, or "". */
const char *qc_cause_names(qc_arena *arena, const qc_verdict *verdict);
/* A sentence on whether those are all. */
const char *qc_other_causes_text(const qc_verdict *verdict);

/* The sentence that goes with a counterexample's inputs. */
extern const char qc_unlisted_inputs[];
/* Its inputs and its first difference in one line; or NULL, also for NULL. */
const char *qc_example_gist(qc_arena *arena, const qc_counterexample *example);
/* NULL if there are no fields. */
const char *qc_resource_text(qc_arena *arena, const qc_resource_fields *fields);

/* A verdict's first line, and its last lines. */
void qc_describe_headline(const qc_verdict *verdict, qc_text *out);
void qc_describe_assumptions(const qc_verdict *verdict, qc_text *out);

/* The whole of a comparison. `labels` name its two sides. */
void qc_describe_comparison(const qc_comparison *comparison, const char *const *labels, qc_text *out);
/* The counterexample or the reason in one line, or "". */
const char *qc_comparison_gist(qc_arena *arena, const qc_comparison *comparison);
/* One line, without its end: the names, the causes and the gist. */
void qc_summarise_comparison(const qc_comparison *comparison, qc_text *out);

/* The counterexample or the reason, or "". */
const char *qc_counterpart_details(qc_arena *arena, const qc_counterpart *counterpart);
/* Its name, its outcome and its details. */
const char *qc_counterpart_text(qc_arena *arena, const qc_counterpart *counterpart);

#endif
