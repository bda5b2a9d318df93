/* Compares two whole ISAs: pairs their instructions by name, then by behaviour, then by spelling, and gives a
 * record (prove/record.h) for each pair and for each instruction that is left over. */
#ifndef QC_PROVE_DIFF_H
#define QC_PROVE_DIFF_H

#include "prove/record.h"

typedef struct {
    qc_prove_options prove;
    unsigned jobs; /* 0 is one for each processor */
    bool uncached;
    /* Called as the pairs end. May be NULL. */
    void (*progress)(void *context, size_t ended, size_t total);
    void *context;
} qc_diff_options;

enum { QC_DEFAULT_MILLISECONDS = 20000 };

/* An array in the order of the first manual, then what the second adds. It is the same for any number of
 * jobs. */
json_t *qc_diff(const qc_isa *a, const qc_isa *b, const qc_diff_options *options);
/* What an earlier qc_diff with default options left in the cache, or NULL. */
json_t *qc_cached_diff(const qc_isa *a, const qc_isa *b);

/* How the modifiers and MODE fields differ: an array of records, each with a `topic`. */
json_t *qc_diff_modifiers(const qc_isa *a, const qc_isa *b, const qc_diff_options *options);

/* Runs qc_compare in a process of its own, so that a stuck or crashed solver gives "unknown". Errors
 * in the texts become reasons. */
typedef struct {
    const qc_subject *a, *b;
    const qc_prove_options *options; /* or NULL for the diff's own */
    json_t *record;
} qc_pair;
void qc_compare_pairs(qc_pair *pairs, size_t count, const qc_diff_options *options);

#endif
