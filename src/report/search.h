/* Finding instructions: by an example of what they do, or by pseudocode that they equal. word_search.h
 * finds them by words. */
#ifndef QC_REPORT_SEARCH_H
#define QC_REPORT_SEARCH_H

#include "eval/vectors.h"
#include "record/comparison.h"
#include "report/isa_set.h"

typedef struct {
    const qc_entry *entry; /* in one of the ISAs */
    qc_strings isas;       /* that have it, of those searched */
    const char *undecided; /* why it could be neither proved equal nor told apart, or NULL */
    qc_strings assumes;    /* of a proof */
} qc_match;
typedef QC_LIST(qc_match) qc_matches;

/* The instructions that read just the sources that the example gives, and write what it wants. */
qc_matches qc_search_example(qc_arena *arena, const qc_isa *isa, const qc_vector *example,
                             qc_diagnostics *diagnostics);
/* The second sides of comparisons (prove/equivalents.h) that are equivalent or undecided. */
qc_matches qc_equivalent_matches(qc_arena *arena, const qc_isa *isa, const qc_comparisons *comparisons);

#endif
