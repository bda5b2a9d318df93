/* What one channel of a vector instruction computes, in the line's own variables. */
#ifndef QC_REPORT_EXPLAIN_CHANNEL_H
#define QC_REPORT_EXPLAIN_CHANNEL_H

#include "asm/syntax.h"
#include "report/explain.h"

/* As qc_explain and qc_operand_roles. */
const char *qc_explain_channel(qc_arena *arena, const qc_explainer *explainer,
                               const qc_vector_operation *operation);
qc_named_values qc_vector_roles(qc_arena *arena, const qc_vector_operation *operation);

#endif
