/* What each instruction of a replay read and wrote, from which to tell where two replays part. */
#ifndef QC_PROVE_PAIR_TRACE_H
#define QC_PROVE_PAIR_TRACE_H

#include "prove/code/replay.h"

/* Beside the cells: all of memory. */
enum { QC_TRACED_MEMORY = QC_CELL_COUNT };

typedef struct {
    qc_arena *arena;
    unsigned lanes;
    QC_LIST(struct qc_traced_step) steps;
} qc_trace;

/* Has a replay fill in a trace. */
void qc_trace_replay(qc_trace *trace, qc_replay_state *state);

/* Of the instructions on one side that lead to what a cell holds at the end, finds the first whose result
 * none of those on the other side has; or else the last. Fails if there are none. */
bool qc_find_parting(const qc_trace traces[2], unsigned side, unsigned cell, unsigned words,
                     uint64_t *offset);

#endif
