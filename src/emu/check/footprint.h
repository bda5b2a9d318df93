/* The bytes that an access reaches in all its lanes, by lines of 64. The checker keeps a bit for each byte,
 * so it deals with a line at a time, and a wave's access has few. */
#ifndef QC_EMU_CHECK_FOOTPRINT_H
#define QC_EMU_CHECK_FOOTPRINT_H

#include "emu/check/tap.h"

enum { QC_LINE_BYTES = 64 };

typedef struct {
    uint64_t line;  /* its address, over QC_LINE_BYTES */
    uint64_t bytes; /* a bit for each */
} qc_line_part;

/* A line may be listed more than once. */
typedef struct {
    unsigned count;
    qc_line_part parts[4 * QC_MAX_LANES];
} qc_footprint;

enum { QC_KEPT_PATTERNS = 10 };

/* An instruction's lanes mostly lie as they have before, only somewhere else. All zeros is empty. */
typedef struct {
    struct qc_lane_pattern *last; /* to fit */
    unsigned misses;              /* since then */
    unsigned learnt;              /* how many there have been */
    struct qc_lane_pattern *kept[QC_KEPT_PATTERNS];
    uint64_t sketches[QC_KEPT_PATTERNS]; /* of those, so that few are tried */
} qc_footprint_cache;

/* `lanes` is not 0. `arena` is for the cache. */
void qc_find_lanes_footprint(qc_arena *arena, qc_footprint_cache *cache, const qc_tapped_access *access,
                             const uint8_t *tapped, uint64_t lanes, qc_footprint *footprint);

/* The same, with no call for a scalar load. */
static inline void qc_find_footprint(qc_arena *arena, qc_footprint_cache *cache,
                                     const qc_tapped_access *access, const uint8_t *tapped, uint64_t lanes,
                                     qc_footprint *footprint) {
    uint64_t address = qc_tapped_word(tapped, access->low_at);
    if (access->is_varying || address % QC_LINE_BYTES + access->size > QC_LINE_BYTES) {
        qc_find_lanes_footprint(arena, cache, access, tapped, lanes, footprint);
        return;
    }
    footprint->count = 1;
    footprint->parts[0].line = address / QC_LINE_BYTES;
    footprint->parts[0].bytes = qc_mask(access->size) << address % QC_LINE_BYTES;
}

#endif
