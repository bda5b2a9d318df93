#include "emu/check/footprint.h"

#include <string.h>

enum { FARTHEST = 1 << 30 };
/* Where lanes are scattered and every kept pattern has missed, only one in so many is learnt. */
enum { PATIENCE = 256 };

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

/* Four lanes, which every host has a register for. Rows need not be aligned. */
typedef uint32_t quad __attribute__((vector_size(16), aligned(4), may_alias));
enum { QUADS_IN_BLOCK = 8 };

/* The bits in which 32 lanes, from `lane` on, depart from the pattern. `high` may be NULL. */
static inline quad departures(const lane_pattern *pattern, const uint32_t *low, const uint32_t *high,
                              uint64_t first, unsigned lane) {
    const quad *distances = (const quad *)(pattern->distances + lane);
    const quad *takes_part = (const quad *)(pattern->takes_part + lane);
    quad found = {0};
#pragma GCC unroll 8
    for (unsigned i = 0; i < QUADS_IN_BLOCK; i++) {
        quad own = ((const quad *)(low + lane))[i] - distances[i] - (uint32_t)first;
        if (high)
            own |= ((const quad *)(high + lane))[i] ^ (uint32_t)(first >> 32);
        found |= own & takes_part[i];
    }
    return found;
}

static inline __attribute__((always_inline)) bool fits(const lane_pattern *pattern,
                                                       const qc_tapped_access *access, const uint8_t *tapped,
                                                       uint64_t lanes, uint64_t first) {
    int64_t first_low = (uint32_t)first;
    if (pattern->lanes != lanes || first_low + pattern->lowest < 0 ||
        first_low + pattern->highest > UINT32_MAX)
        return false;
    const uint32_t *low = qc_tapped_row(tapped, access->low_at);
    quad found = {0};
    for (unsigned lane = 0; lane < QC_MAX_LANES && pattern->lanes >> lane; lane += 4 * QUADS_IN_BLOCK) {
        if (access->high_at == QC_NOT_TAPPED)
            found |= departures(pattern, low, NULL, first, lane);
        else
            found |= departures(pattern, low, qc_tapped_row(tapped, access->high_at), first, lane);
    }
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    return !(halves[0] | halves[1]);
}

/* Lists each line once, and returns the new length. Swizzled lanes come back to the same few. */
static unsigned merge_lines(qc_line_part *parts, unsigned count) {
    unsigned kept = 0;
    for (unsigned i = 0; i < count; i++) {
        unsigned same = 0;
        while (same < kept && parts[same].line != parts[i].line)
            same++;
        if (same == kept)
            parts[kept++] = parts[i];
        else
            parts[same].bytes |= parts[i].bytes;
    }
    return kept;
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
    pattern->count = merge_lines(pattern->parts, pattern->count);
    pattern->lanes = lanes;
}

static unsigned place_pattern(const lane_pattern *pattern, uint64_t first, qc_line_part *parts) {
    uint64_t lowest = first + (uint64_t)pattern->lowest;
    if (lowest % QC_LINE_BYTES == 0) {
        for (unsigned i = 0; i < pattern->count; i++) {
            parts[i].line = lowest / QC_LINE_BYTES + pattern->parts[i].line;
            parts[i].bytes = pattern->parts[i].bytes;
        }
        return pattern->count;
    }
    unsigned count = 0;
    for (unsigned i = 0; i < pattern->count; i++)
        count =
            add_bytes(parts, count, lowest + pattern->parts[i].line * QC_LINE_BYTES, pattern->parts[i].bytes);
    return count;
}

__attribute__((noinline)) static unsigned place_lanes(const qc_tapped_access *access, const uint8_t *tapped,
                                                      uint64_t lanes, qc_line_part *parts) {
    const qc_tapped_access shape = *access; /* which no store to the parts can change */
    uint64_t bytes = qc_mask(shape.size);
    unsigned count = 0;
    for (uint64_t rest = lanes; rest; rest &= rest - 1) {
        uint64_t address = qc_tapped_address(&shape, tapped, (unsigned)__builtin_ctzll(rest));
        unsigned shift = address % QC_LINE_BYTES;
        parts[count++] = (qc_line_part){address / QC_LINE_BYTES, bytes << shift};
        if (shift + shape.size > QC_LINE_BYTES)
            parts[count++] = (qc_line_part){address / QC_LINE_BYTES + 1, bytes >> (QC_LINE_BYTES - shift)};
    }
    return count;
}

/* A few distances, as one number. There are several lanes. */
static uint64_t sketch_of(const qc_tapped_access *access, const uint8_t *tapped, uint64_t lanes) {
    const uint32_t *low = qc_tapped_row(tapped, access->low_at);
    unsigned first = (unsigned)__builtin_ctzll(lanes);
    uint64_t sketch = lanes;
    for (unsigned step = 1; first + step < QC_MAX_LANES; step *= 2)
        if (lanes >> (first + step) & 1)
            sketch = sketch * UINT64_C(0x9e3779b97f4a7c15) + (low[first + step] - low[first]);
    return sketch;
}

/* Makes the cache's last pattern one that fits, if it has one or it is worth learning. */
__attribute__((noinline)) static bool find_pattern(qc_arena *arena, qc_footprint_cache *cache,
                                                   const qc_tapped_access *access, const uint8_t *tapped,
                                                   uint64_t lanes, uint64_t first) {
    uint64_t sketch = sketch_of(access, tapped, lanes);
    for (unsigned i = 0; i < QC_KEPT_PATTERNS && cache->kept[i]; i++)
        if (cache->sketches[i] == sketch && fits(cache->kept[i], access, tapped, lanes, first)) {
            cache->last = cache->kept[i];
            return true;
        }
    cache->misses++;
    if (cache->misses > QC_KEPT_PATTERNS && cache->misses % PATIENCE)
        return false;
    unsigned slot = cache->learnt++ % QC_KEPT_PATTERNS;
    if (!cache->kept[slot])
        cache->kept[slot] = QC_NEW(arena, lane_pattern);
    cache->last = cache->kept[slot];
    cache->sketches[slot] = sketch;
    learn(cache->last, access, tapped, lanes, first);
    return false;
}

void qc_find_lanes_footprint(qc_arena *arena, qc_footprint_cache *cache, const qc_tapped_access *access,
                             const uint8_t *tapped, uint64_t lanes, qc_footprint *footprint) {
    uint64_t first = qc_tapped_address(access, tapped, (unsigned)__builtin_ctzll(lanes));
    if (cache->last && fits(cache->last, access, tapped, lanes, first))
        cache->misses = 0;
    else if (!(lanes & (lanes - 1)) || !find_pattern(arena, cache, access, tapped, lanes, first)) {
        footprint->count = place_lanes(access, tapped, lanes, footprint->parts);
        return;
    }
    footprint->count = place_pattern(cache->last, first, footprint->parts);
}
