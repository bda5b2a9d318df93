/* Findings in words, for a terminal. */
#ifndef QC_REPORT_ERRATUM_H
#define QC_REPORT_ERRATUM_H

#include "record/finding.h"

/* Reports list findings in these groups. */
typedef enum {
    QC_GROUP_HIGH,
    QC_GROUP_MEDIUM,
    QC_GROUP_LOW,
    QC_GROUP_KNOWN,
    QC_GROUP_COUNT
} qc_finding_group;

qc_finding_group qc_group_of(const qc_finding *finding);

/* Such as "lines 1 to 3, 6 and 19". */
const char *qc_lines_text(qc_arena *arena, const qc_line_numbers *lines);
/* What a repair changes, and what is proved of it. */
const char *qc_repair_text(qc_arena *arena, const qc_repair *repair);
/* Whether a finding's line is faulty. Otherwise it has none, or a line is missing at that place. */
bool qc_blames_a_line(const qc_finding *finding);

/* All findings, the surest first and the known ones apart, and then their counts. Unless `in_full` is set,
 * one of low confidence takes a single line. */
void qc_describe_errata(const qc_findings *findings, bool in_full, bool colour, qc_text *out);

#endif
