/* Test values near the edges that a question suggests: its constants, its other inputs, and their multiples.
 */
#ifndef QC_PROVE_DECIDE_EDGES_H
#define QC_PROVE_DECIDE_EDGES_H

#include "base/random.h"
#include "ir/term.h"

typedef struct {
    qc_random random;
    QC_LIST(uint64_t) constants;
} qc_edges;

/* Takes the constants among some terms. The values that follow are always the same for the same terms. */
qc_edges qc_edges_of(qc_arena *arena, const qc_terms *terms, qc_term_list used);
/* `earlier` are the values that other inputs have been given in this try. */
uint64_t qc_next_edge(qc_edges *edges, unsigned width, const uint64_t *earlier, size_t count);

#endif
