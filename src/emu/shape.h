/* How a value grows across the lanes. In a lane it is what lane 0 has, plus
 *
 *   lane % piece * step + lane / piece * leap
 *
 * That covers a uniform value, a work-item's ids in a group of two dimensions, and addresses made from them.
 */
#ifndef QC_EMU_SHAPE_H
#define QC_EMU_SHAPE_H

#include <stdbool.h>
#include <stdint.h>

/* A value has one shape only: `leap` is 0 if the piece is the wave, and is otherwise not `piece * step`. */
typedef struct {
    uint32_t leap;
    uint16_t step;
    uint16_t piece; /* a power of two; or 0 for no shape */
} qc_lane_shape;

static inline uint64_t qc_shape_offset(qc_lane_shape shape, unsigned lane) {
    return (uint64_t)(lane % shape.piece) * shape.step + (uint64_t)(lane / shape.piece) * shape.leap;
}

static inline bool qc_same_shape(qc_lane_shape a, qc_lane_shape b) {
    return a.leap == b.leap && a.step == b.step && a.piece == b.piece;
}

/* The shape that gives these offsets, if there is one and they are all below 2^31. */
qc_lane_shape qc_fit_shape(const uint64_t *offsets, unsigned lanes);

#endif
