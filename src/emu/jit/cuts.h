/* Where blocks and segments end. */
#ifndef QC_EMU_JIT_CUTS_H
#define QC_EMU_JIT_CUTS_H

#include "emu/jit/graph.h"

bool qc_continues_block(const qc_vertex *vertex);
/* The number of instructions in the segment that starts at one which is joined. `follows_effect` says that
 * nothing in it may be retried. */
unsigned qc_segment_length(const qc_vertex *first, bool follows_effect);

#endif
