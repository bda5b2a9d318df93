/* How the addresses of an access lie across the lanes. */
#ifndef QC_EMU_JIT_PATTERN_H
#define QC_EMU_JIT_PATTERN_H

#include "emu/code.h"
#include "eval/interpret.h"

/* Bits of a profile's `patterns`. A piece is the whole wave, or 16 lanes, or 8. */
enum {
    QC_PIECE_SIZES = 3,
    QC_PATTERN_SAME = 1,                  /* one address in each piece; shifted by the number of its size */
    QC_PATTERN_RUN = 1 << QC_PIECE_SIZES, /* likewise, addresses the profile's `stride` apart */
    QC_PATTERN_NEAR = 1 << 2 * QC_PIECE_SIZES, /* every 16 lanes stay within an aligned QC_NEAR_BYTES */
    QC_PATTERN_SCATTERED = 2 * QC_PATTERN_NEAR,
    QC_NEAR_BYTES = 64,
    QC_WIDEST_STRIDE = 16,
};

static inline unsigned qc_piece_lanes(unsigned size, unsigned lanes) {
    return size ? 32U >> size : lanes;
}

/* Adds the pattern of the run that an interpreter has just made. */
void qc_note_pattern(qc_interpreter *interpreter, qc_profile *profile);

#endif
