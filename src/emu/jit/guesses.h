/* Chooses what a segment assumes of its values, from what samples.h has seen. */
#ifndef QC_EMU_JIT_GUESSES_H
#define QC_EMU_JIT_GUESSES_H

#include "emu/jit/graph.h"
#include "emu/jit/speculate.h"

typedef struct {
    const qc_vertex *vertex;
    const qc_effects *effects;
} qc_joined_site;

/* For a speculative instruction. */
qc_guesses qc_guesses_at(const qc_vertex *vertex);
/* The shape of each VGPR at the start of a segment, where that is worth a check. */
const qc_lane_shape *qc_guess_shapes(qc_arena *arena, const qc_segment *segment, const qc_joined_site *sites,
                                     unsigned count);
/* The VGPRs that a loop only reads, and that are likely to be uniform. `last` is its backward branch. */
qc_cells qc_guess_uniforms(const qc_graph *graph, const qc_vertex *last, const qc_loop *loop);

#endif
