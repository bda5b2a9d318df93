/* Whole waves of test values, with memory, on which terms are worked out one operation at a time. */
#ifndef QC_PROVE_DECIDE_WAVES_H
#define QC_PROVE_DECIDE_WAVES_H

#include "prove/decide/edges.h"
#include "prove/decide/valuation.h"

typedef struct {
    qc_valuation *values;
    qc_term assumption;
    qc_edges edges;
    unsigned count; /* so far */
} qc_waves;

qc_waves qc_waves_for(qc_arena *arena, const qc_terms *terms, qc_term assumption, qc_term condition);
/* Runs the valuation on another wave. Returns whether the assumption holds in all its lanes. */
bool qc_next_wave(qc_waves *waves);

/* Whether a term is a word of EXEC at the start. */
bool qc_is_exec_input(const qc_terms *terms, qc_term term);

#endif
