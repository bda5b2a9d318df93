/* Vector files: JSON Lines of inputs with known results (docs/formats.md). */
#ifndef QC_EVAL_VECTORS_H
#define QC_EVAL_VECTORS_H

#include "eval/state.h"

typedef struct {
    unsigned line;
    const char *isa; /* or NULL */
    const char *op;
    qc_named_values inputs, wanted, masks;
    qc_named_values numbers; /* the inputs and wanted values that were JSON numbers, not strings */
    uint64_t ulp;
} qc_vector;
typedef QC_LIST(qc_vector) qc_vectors;

/* Fails on the first row that is not a vector, and on a file with none. `encoding` may be NULL. */
bool qc_vectors_read(qc_arena *arena, const char *path, const char *encoding, qc_vectors *vectors,
                     qc_diagnostics *diagnostics);

/* Compares the state after a run with a row. Returns what differs, or "" if nothing does. NULL, with a
 * diagnostic, if the row has a bad name or value, or fails with a number that has two meanings. */
const char *qc_vector_mismatch(const qc_vector *vector, const qc_state *state, qc_diagnostics *diagnostics);

#endif
