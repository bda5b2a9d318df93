/* A comparison of two instructions in both readings, as the JSON record that `prove` and `diff` print, cache
 * and report from (docs/diff.md). */
#ifndef QC_PROVE_RECORD_H
#define QC_PROVE_RECORD_H

#include <jansson.h>

#include "prove/prove.h"

/* The reading that a record's `verdict` is on: the printed one, unless both sides are files. No manual is
 * being judged then, so the instructions that they call mean what they do. */
qc_reading qc_first_reading(const qc_subject *a, const qc_subject *b);
/* Judges that reading, and the corrected one too where it could give another verdict. */
json_t *qc_compare(const qc_subject *a, const qc_subject *b, const qc_prove_options *options,
                   qc_diagnostics *diagnostics);
/* A record that nothing was proved for. Either name may be NULL, and so may the reason. */
json_t *qc_bare_record(const char *a, const char *b, qc_verdict_kind kind, const char *reason);

/* A string member, or NULL. */
const char *qc_record_text(const json_t *record, const char *key);
/* Whether either reading has this verdict. */
bool qc_record_has(const json_t *record, qc_verdict_kind kind);
/* Whether a reading is unknown, or the one that handlers are made from is unsupported. */
bool qc_record_is_undecided(const json_t *record);

#endif
