/* A porter's table in words, and as one HTML page. */
#ifndef QC_REPORT_PORTING_H
#define QC_REPORT_PORTING_H

#include "record/porting.h"

/* `isas` are the names of the two sides. */
void qc_describe_porting(const qc_porting_table *table, const char *const *isas, qc_text *out);
void qc_html_porting(qc_text *out, const qc_porting_table *table, const char *const *isas);

#endif
