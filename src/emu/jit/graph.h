/* The control flow that can follow a site, and the part of it that becomes a region. */
#ifndef QC_EMU_JIT_GRAPH_H
#define QC_EMU_JIT_GRAPH_H

#include "emu/jit/facts.h"

/* The cells that are live in the active lanes, and in the inactive ones. An SGPR is in both or in neither. */
typedef struct {
    qc_cells active, inactive;
} qc_liveness;

typedef struct qc_vertex qc_vertex;

/* An innermost loop, which keeps registers that it writes in the host's registers. */
typedef struct {
    qc_cells writes;
    bool keeps_vgprs;               /* or else `writes` has none, since they would not fit */
    const qc_vertex *replayed_from; /* its head, if it has no other, and no effect: see loops.c */
    qc_cells uniforms; /* in such a loop, VGPRs that it only reads, and takes to be the same in all lanes */
} qc_loop;

typedef struct {
    unsigned vgpr;
    qc_lane_shape shape;
} qc_shaped_vgpr;

enum { QC_MOST_CARRIED_SHAPES = 8 };

struct qc_vertex {
    qc_site *site;
    const qc_facts *facts;
    qc_vertex *next, *target; /* NULL if control does not go there, or the graph ends */
    size_t number;
    bool included;  /* in the region */
    bool is_head;   /* control may come to it other than from the instruction before */
    bool is_entry;  /* the region can be started here */
    bool diverges;  /* it is in a loop that changes EXEC, and is not known to have every lane active */
    unsigned depth; /* how many loops with no barrier it is in */
    const qc_loop *loop;
    qc_liveness before; /* what is live before the instruction */
    qc_liveness after;  /* and after it, in the lanes as they were before it */
    unsigned shape_count;
    qc_shaped_vgpr shapes[QC_MOST_CARRIED_SHAPES]; /* see shapes.h */
};

typedef struct {
    qc_code *code;
    QC_LIST(qc_vertex *) vertices; /* by address */
    size_t included;               /* how many of them are */
    size_t weight;                 /* about how many host instructions those become */
    qc_cells pairs;                /* see pairs.h */
    unsigned tracking;             /* the code's, once all the vertices had been decoded */
} qc_graph;

/* Includes the sites that have been seen to run, or with `everything` all that can be reached. The sites'
 * facts go in `lasting`. */
qc_graph qc_find_graph(qc_arena *arena, qc_arena *lasting, qc_code *code, qc_site *root, bool everything);
/* Fills in heads, entries, loops, pairs, shapes and liveness. */
void qc_analyse_graph(qc_arena *arena, qc_graph *graph);

#endif
