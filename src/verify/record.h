/* A comparison of two instructions in both readings, as the JSON record that `prove` and `diff` print, cache
 * and report from (docs/diff.md). */
#ifndef QC_VERIFY_RECORD_H
#define QC_VERIFY_RECORD_H

#include <jansson.h>

#include "verify/prove.h"

/* Judges the printed reading, and the corrected one too where a correction touches either side. */
json_t *qc_compare(const qc_subject *a, const qc_subject *b, const qc_prove_options *options,
                   qc_diagnostics *diagnostics);
/* A record that nothing was proved for. Either name may be NULL, and so may the reason. */
json_t *qc_bare_record(const char *a, const char *b, qc_verdict_kind kind, const char *reason);

/* A string member, or NULL. */
const char *qc_record_text(const json_t *record, const char *key);
/* Whether either reading has this verdict. */
bool qc_record_has(const json_t *record, qc_verdict_kind kind);
/* Whether a reading is unknown, or the one that kernels are made from is unsupported. */
bool qc_record_is_undecided(const json_t *record);

#endif
