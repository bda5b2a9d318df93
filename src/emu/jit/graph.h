/* The control flow that can follow a site, the part of it that becomes a region, and which registers are
 * live.
 *
 * A register is live if some path may read it before it is written. That is worked out apart for the active
 * and the inactive lanes, so that most writes need not keep what inactive lanes held. */
#ifndef QC_EMU_JIT_GRAPH_H
#define QC_EMU_JIT_GRAPH_H

#include "emu/jit/facts.h"

/* The cells that are live in the active lanes, and in the inactive ones. An SGPR counts as active. */
typedef struct {
    qc_cells active, inactive;
} qc_liveness;

/* An innermost loop, which keeps the registers that it writes in the host's registers. */
typedef struct {
    qc_cells writes;
} qc_loop;

typedef struct qc_vertex qc_vertex;
struct qc_vertex {
    qc_site *site;
    const qc_facts *facts;
    qc_vertex *next, *target; /* NULL if control does not go there, or the graph ends */
    size_t number;
    bool included; /* in the region */
    bool is_head;  /* control may come to it other than from the instruction before */
    bool is_entry; /* the region can be started here */
    const qc_loop *loop;
    qc_liveness before; /* what is live before the instruction */
};

typedef struct {
    qc_code *code;
    QC_LIST(qc_vertex *) vertices; /* by address */
    size_t included;               /* how many of them are */
    size_t weight;                 /* about how many host instructions those become */
} qc_graph;

/* Includes the sites that have been seen to run, or with `everything` all that can be reached. The sites'
 * facts go in `lasting`. */
qc_graph qc_find_graph(qc_arena *arena, qc_arena *lasting, qc_code *code, qc_site *root, bool everything);
/* Fills in heads, entries, loops and liveness. */
void qc_analyse_graph(qc_arena *arena, qc_graph *graph);

/* What is live after an instruction, in the lanes as they were before it. */
qc_liveness qc_live_after(const qc_vertex *vertex);
/* Whether a cell is live in any lane before an instruction. Outside the graph, which is NULL, every cell is.
 */
bool qc_is_live(const qc_vertex *vertex, unsigned cell);

#endif
