/* Findings (errata/errata.h) in words, for a terminal. */
#ifndef QC_REPORT_ERRATUM_H
#define QC_REPORT_ERRATUM_H

#include "errata/errata.h"

/* The whole of a finding, ending in a newline. */
void qc_describe_erratum(const json_t *finding, bool colour, qc_text *out);
/* All findings, the surest first and the known ones apart, and then their counts. Unless `in_full` is set,
 * one of low confidence takes a single line. */
void qc_describe_errata(const json_t *findings, bool in_full, bool colour, qc_text *out);

#endif
