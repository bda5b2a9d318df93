/* Compares instructions in both of their readings (docs/diff.md). Every record is made in the given arena. */
#ifndef QC_PROVE_COMPARE_H
#define QC_PROVE_COMPARE_H

#include "prove/prove.h"
#include "record/comparison.h"

enum { QC_DEFAULT_MILLISECONDS = 20000 };

typedef struct {
    qc_prove_options prove; /* its `reading` is not used */
    unsigned jobs;          /* worker processes, if `prove.forks` is set; 0 is one for each processor */
    bool uncached;
    qc_strings ops; /* shell patterns for the only instructions that qc_diff looks at; or none */
    /* Called as the pairs end. May be NULL. */
    void (*progress)(void *context, size_t ended, size_t total);
    void *context;
} qc_diff_options;

/* The reading that a comparison's `verdict` is on: the printed one, unless both sides are files. No manual is
 * being judged then, so the instructions that they call mean what they do. */
qc_reading qc_first_reading(const qc_subject *a, const qc_subject *b);

/* Judges that reading, and the corrected one too where it could give another verdict. NULL, with a
 * diagnostic, for a faulty text or assumption. */
qc_comparison *qc_compare(qc_arena *arena, const qc_subject *a, const qc_subject *b,
                          const qc_prove_options *options, qc_diagnostics *diagnostics);

typedef struct {
    const qc_subject *a, *b;
    const qc_prove_options *options; /* or NULL for those of the whole batch */
    qc_comparison comparison;        /* the result */
} qc_pair;

/* Compares many pairs. An error in a text becomes a reason, and a pair whose worker fails is unknown. */
void qc_compare_pairs(qc_arena *arena, qc_pair *pairs, size_t count, const qc_diff_options *options);

/* The bytes by which a worker may grow. */
#define QC_WORKER_MEMORY ((size_t)3 << 30)

#endif
