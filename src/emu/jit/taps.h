/* How a region of tracked code tells the tracker (check/track.h) what it runs. A segment's taps are joined
 * with its instructions, so their values cost little more than storing them. One call then passes them all.
 */
#ifndef QC_EMU_JIT_TAPS_H
#define QC_EMU_JIT_TAPS_H

#include "codegen/emitter.h"
#include "emu/check/tap.h"
#include "emu/jit/builder.h"
#include "emu/jit/speculate.h"

/* The taps of one segment. All zeros is that of a segment with nothing to tell. */
typedef struct {
    QC_LIST(qc_tap_slot) slots;
    qc_term_list values; /* for each slot: exact at first, and then rewritten; QC_NO_TERM if it is not read */
    unsigned size;
    bool has_news; /* for the tracker */
} qc_segment_taps;

/* Joins the taps of a site, before the site itself. Returns whether the segment must end with the site. */
bool qc_join_taps(qc_segment_taps *taps, qc_segment *segment, const qc_graph *graph, const qc_site *site);
/* Once the segment's instructions have been rewritten, into `terms`. */
void qc_rewrite_taps(qc_segment_taps *taps, qc_speculator *speculator, const qc_terms *terms);
/* After the segment's checks, and before its stores. It has `count` instructions from `first` on. */
void qc_emit_taps(qc_region_builder *builder, qc_emitter *emitter, const qc_segment_taps *taps,
                  const qc_site *first, unsigned count);

/* Around the call of a site's handler. */
void qc_emit_before_call(qc_region_builder *builder, const qc_site *site);
void qc_emit_after_call(const qc_region_builder *builder, const qc_site *site);

#endif
