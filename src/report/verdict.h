/* Verdict records (prove/record.h) in words. */
#ifndef QC_REPORT_VERDICT_H
#define QC_REPORT_VERDICT_H

#include "prove/record.h"

/* What a record comes to, once both readings are taken together. */
typedef enum {
    QC_OUTCOME_DIFFERENT,
    QC_OUTCOME_CARDS_DIFFER, /* the manuals agree or are silent, but the corrected readings differ */
    QC_OUTCOME_ERRATUM,      /* the manuals differ, but the corrected readings agree */
    QC_OUTCOME_UNKNOWN,
    QC_OUTCOME_UNSUPPORTED,
    QC_OUTCOME_RENAMED, /* and equivalent */
    QC_OUTCOME_EQUIVALENT,
    QC_OUTCOME_ADDED,
    QC_OUTCOME_REMOVED,
    QC_OUTCOME_COUNT
} qc_outcome;

qc_outcome qc_outcome_of(const json_t *record);
const char *qc_outcome_name(qc_outcome outcome);

/* The whole of a record. `labels` name its two sides. */
void qc_describe_record(const json_t *record, const char *const *labels, qc_text *out);
/* One line, without its end: the names, and the counterexample or the reason. */
void qc_summarise_record(const json_t *record, qc_text *out);

#endif
