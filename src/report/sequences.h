/* A verdict on two pieces of assembly, in words. */
#ifndef QC_REPORT_SEQUENCES_H
#define QC_REPORT_SEQUENCES_H

#include "record/sequence_verdict.h"

void qc_describe_sequences(const qc_sequence_verdict *verdict, qc_text *out);

#endif
