/* Records as the JSON that users get (docs/diff.md and docs/errata.md). Nothing reads it back. */
#ifndef QC_RECORD_JSON_H
#define QC_RECORD_JSON_H

#include "eval/json.h"
#include "record/comparison.h"
#include "record/finding.h"
#include "record/sequence_verdict.h"

json_t *qc_json_comparison(const qc_comparison *comparison);
json_t *qc_json_sequence_verdict(const qc_sequence_verdict *verdict);
json_t *qc_json_finding(const qc_finding *finding);

#endif
