#include "emu/shape.h"

qc_lane_shape qc_fit_shape(const uint64_t *offsets, unsigned lanes) {
    unsigned piece = 2;
    while (piece < lanes && offsets[piece] == piece * offsets[1])
        piece *= 2;
    qc_lane_shape shape = {piece < lanes ? (uint32_t)offsets[piece] : 0, (uint16_t)offsets[1],
                           (uint16_t)piece};
    for (unsigned lane = 0; lane < lanes; lane++)
        if (offsets[lane] > INT32_MAX || offsets[lane] != qc_shape_offset(shape, lane))
            return (qc_lane_shape){0};
    return shape;
}
