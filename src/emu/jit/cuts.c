#include "emu/jit/cuts.h"

/* In instructions. So many that are lane-local are worth a segment of their own, which can run in strips. */
enum { LONG_LOCAL_RUN = 12 };
/* A segment ends after so many instructions, unless it may then be in the refinement of an estimate. */
enum { LONG_SEGMENT = 128, LONGEST_REFINEMENT = 32 };

/* The instructions of a segment so far. */
typedef struct {
    unsigned count;
    unsigned last_call; /* the count just after the last that has a call, or 0 */
    bool is_lane_local;
} run;

bool qc_continues_block(const qc_vertex *vertex) {
    return vertex->facts->flow == QC_FLOW_NEXT && vertex->next && vertex->next->included &&
           !vertex->next->is_head;
}

static bool continues_segment(const qc_vertex *vertex, bool follows_effect) {
    const qc_facts *facts = vertex->facts;
    if (!qc_continues_block(vertex) || facts->writes_exec || facts->next_mode != vertex->site->mode)
        return false;
    const qc_facts *next = vertex->next->facts;
    if (next->kind != QC_SITE_JOINED || (follows_effect && next->loads))
        return false;
    /* This cut is only for speed: a new segment may speculate again. */
    return !(follows_effect && next->has_rare_case);
}

static bool starts_long_local_run(const qc_vertex *vertex) {
    for (unsigned i = 1; i < LONG_LOCAL_RUN; i++, vertex = vertex->next)
        if (!vertex->facts->lane_local || !continues_segment(vertex, false))
            return false;
    return true;
}

/* This cut is only for speed too. */
static bool is_worth_cutting(run so_far, const qc_vertex *next) {
    if (so_far.count >= LONG_SEGMENT && so_far.count - so_far.last_call >= LONGEST_REFINEMENT)
        return true;
    if (so_far.is_lane_local)
        return !next->facts->lane_local && so_far.count >= LONG_LOCAL_RUN;
    return starts_long_local_run(next);
}

unsigned qc_segment_length(const qc_vertex *first, bool follows_effect) {
    run so_far = {.is_lane_local = true};
    for (const qc_vertex *vertex = first;; vertex = vertex->next) {
        so_far.count++;
        if (vertex->facts->has_call)
            so_far.last_call = so_far.count;
        so_far.is_lane_local &= vertex->facts->lane_local;
        follows_effect |= vertex->facts->stores;
        if (so_far.count == QC_LONGEST_SEGMENT || !continues_segment(vertex, follows_effect) ||
            is_worth_cutting(so_far, vertex->next))
            return so_far.count;
    }
}
