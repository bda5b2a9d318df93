/* What a whole diff comes to: its totals, and its changes of behaviour by cause. The terminal and the page
 * show the same. */
#ifndef QC_REPORT_DIFF_SUMMARY_H
#define QC_REPORT_DIFF_SUMMARY_H

#include "record/comparison.h"

typedef struct {
    qc_cause cause; /* ordinary if it is in any pair; with `sides` only if all pairs have the same */
    QC_LIST(const qc_comparison *) pairs;
    bool is_major; /* it is among the few with the most pairs, which are what fits a screen */
} qc_cause_group;

typedef struct {
    const char *labels[2]; /* of the two ISAs */
    size_t outcomes[QC_OUTCOME_COUNT];
    size_t pairs, changed, renamed, renumbered;
    size_t incomplete;              /* of the changed pairs, those that may have more causes than they list */
    QC_LIST(qc_cause_group) groups; /* the ordinary ones first, and then the larger */
} qc_diff_summary;

/* What to call two ISAs: their names, or if those are the same what the command line calls them. */
void qc_diff_labels(const qc_isa *const *isas, const char **labels);
qc_diff_summary qc_summarise_diff(qc_arena *arena, const qc_comparisons *diff, const char *const *labels);
/* NULL if no changed pair has such a cause. Letter case does not matter. */
qc_cause_group *qc_group_named(const qc_diff_summary *summary, const char *name);

/* Sentences, without their full stops. The first says what is compared, and each other gives a total. */
qc_strings qc_diff_totals(qc_arena *arena, const qc_diff_summary *summary);
/* Whether the lists of causes are proved complete. */
const char *qc_completeness_text(qc_arena *arena, const qc_diff_summary *summary);
/* The heading over the ordinary causes, or over the others. */
const char *qc_causes_heading(bool is_ordinary);

#endif
