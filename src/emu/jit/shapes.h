/* Carries the shapes of addresses from block to block, and past barriers, so that each is checked once. A
 * head has a list of shapes that its block takes for granted. Every way into it checks those that are not yet
 * sure, so the choice of the lists changes only the speed. */
#ifndef QC_EMU_JIT_SHAPES_H
#define QC_EMU_JIT_SHAPES_H

#include "emu/jit/builder.h"

/* Fills in each vertex's `shapes`. The graph must have its pairs and its loops. */
void qc_choose_shapes(qc_arena *arena, qc_graph *graph);

/* On the way to a head, checks what the builder's `shapes` lack. If that fails, the region leaves at the
 * head. `loop` is the one that now keeps registers, or NULL. */
void qc_require_shapes(qc_region_builder *builder, const qc_loop *loop, const qc_vertex *head);

#endif
