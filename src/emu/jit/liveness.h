/* A register is live if some path may read it before it is written. For a VGPR that is worked out apart for
 * the active and the inactive lanes, so that most writes need not keep what inactive lanes held. */
#ifndef QC_EMU_JIT_LIVENESS_H
#define QC_EMU_JIT_LIVENESS_H

#include "emu/jit/graph.h"

/* Fills in each vertex's `before` and `after`. */
void qc_find_liveness(qc_graph *graph);
/* Whether a cell is live in any lane before an instruction. Outside the graph, which is NULL, every cell is.
 */
bool qc_is_live(const qc_vertex *vertex, unsigned cell);

#endif
