#include "emu/check/footprint.h"

#include <string.h>

enum { BLOCK = 32 /* lanes, which the compiler takes as whole vectors */, FARTHEST = 1 << 30 };
/* After so many misses in a row, only every so many'th pattern is kept. */
enum { PATIENCE = 16 };

/* How lanes lie around the first that takes part. */
typedef struct qc_lane_pattern {
    uint64_t lanes;
    uint32_t takes_part[QC_MAX_LANES]; /* all ones or 0 */
    uint32_t distances[QC_MAX_LANES];  /* signed, and 0 in the other lanes */
    int64_t lowest, highest;           /* of the distances */
    unsigned count;
    qc_line_part parts[2 * QC_MAX_LANES]; /* were the lowest address 0 */
} lane_pattern;

/* Adds bytes to a list of parts, whose new length it returns. */
static inline unsigned add_part(qc_line_part *parts, unsigned count, uint64_t line, uint64_t bytes) {
    if (count && parts[count - 1].line == line) {
        parts[count - 1].bytes |= bytes;
        return count;
    }
    parts[count] = (qc_line_part){line, bytes};
    return count + (bytes != 0);
}

/* Likewise, for bytes that are counted from an address. */
static inline unsigned add_bytes(qc_line_part *parts, unsigned count, uint64_t address, uint64_t bytes) {
    unsigned shift = address % QC_LINE_BYTES;
    count = add_part(parts, count, address / QC_LINE_BYTES, bytes << shift);
    uint64_t rest = bytes >> 1 >> (63 - shift);
    return rest ? add_part(parts, count, address / QC_LINE_BYTES + 1, rest) : count;
}

/* Whether a row has these distances from `first` in the pattern's lanes. */
static bool has_distances(const lane_pattern *pattern, const uint32_t *row, uint32_t first,
                          const uint32_t *distances) {
    uint32_t differences = 0;
    for (unsigned i = 0; i < BLOCK; i++)
        differences |= (row[i] - first - distances[i]) & pattern->takes_part[i];
    if (pattern->lanes >> BLOCK)
        for (unsigned i = BLOCK; i < 2 * BLOCK; i++)
            differences |= (row[i] - first - distances[i]) & pattern->takes_part[i];
    return differences == 0;
}

static bool fits(const lane_pattern *pattern, const qc_tapped_access *access, const uint8_t *tapped,
                 uint64_t first) {
    static const uint32_t zeros[QC_MAX_LANES];
    int64_t low = (uint32_t)first;
    if (low + pattern->lowest < 0 || low + pattern->highest > UINT32_MAX ||
        !has_distances(pattern, qc_tapped_row(tapped, access->low_at), (uint32_t)first, pattern->distances))
        return false;
    return access->high_at == QC_NOT_TAPPED ||
           has_distances(pattern, qc_tapped_row(tapped, access->high_at), (uint32_t)(first >> 32), zeros);
}

/* Leaves a pattern with no lanes if they lie too far apart. */
static void learn(lane_pattern *pattern, const qc_tapped_access *access, const uint8_t *tapped,
                  uint64_t lanes, uint64_t first) {
    memset(pattern, 0, offsetof(lane_pattern, parts));
    for (uint64_t rest = lanes; rest; rest &= rest - 1) {
        unsigned lane = (unsigned)__builtin_ctzll(rest);
        int64_t distance = (int64_t)(qc_tapped_address(access, tapped, lane) - first);
        if (distance < -FARTHEST || distance > FARTHEST)
            return;
        pattern->takes_part[lane] = UINT32_MAX;
        pattern->distances[lane] = (uint32_t)distance;
        pattern->lowest = distance < pattern->lowest ? distance : pattern->lowest;
        pattern->highest = distance > pattern->highest ? distance : pattern->highest;
    }
    for (uint64_t rest = lanes; rest; rest &= rest - 1) {
        uint32_t above_lowest = pattern->distances[__builtin_ctzll(rest)] - (uint32_t)pattern->lowest;
        pattern->count = add_bytes(pattern->parts, pattern->count, above_lowest, qc_mask(access->size));
    }
    pattern->lanes = lanes;
}

static unsigned place_pattern(const lane_pattern *pattern, uint64_t first, qc_line_part *parts) {
    uint64_t lowest = first + (uint64_t)pattern->lowest;
    unsigned count = 0;
    for (unsigned i = 0; i < pattern->count; i++)
        count =
            add_bytes(parts, count, lowest + pattern->parts[i].line * QC_LINE_BYTES, pattern->parts[i].bytes);
    return count;
}

static unsigned place_lanes(const qc_tapped_access *access, const uint8_t *tapped, uint64_t lanes,
                            qc_line_part *parts) {
    unsigned count = 0;
    for (uint64_t rest = lanes; rest; rest &= rest - 1) {
        uint64_t address = qc_tapped_address(access, tapped, (unsigned)__builtin_ctzll(rest));
        count = add_bytes(parts, count, address, qc_mask(access->size));
    }
    return count;
}

void qc_find_footprint(qc_arena *arena, qc_footprint_cache *cache, const qc_tapped_access *access,
                       const uint8_t *tapped, uint64_t lanes, qc_footprint *footprint) {
    bool has_several = (lanes & (lanes - 1)) != 0;
    uint64_t first = qc_tapped_address(access, tapped, (unsigned)__builtin_ctzll(lanes));
    if (has_several && cache->last && cache->last->lanes == lanes &&
        fits(cache->last, access, tapped, first)) {
        footprint->count = place_pattern(cache->last, first, footprint->parts);
        cache->misses = 0;
        return;
    }
    footprint->count = place_lanes(access, tapped, lanes, footprint->parts);
    cache->misses += has_several;
    if (!has_several || (cache->misses > PATIENCE && cache->misses % PATIENCE))
        return;
    if (!cache->last)
        cache->last = QC_NEW(arena, lane_pattern);
    learn(cache->last, access, tapped, lanes, first);
}
