/* Most instructions do in wave32 what they do in the lower half of wave64, so one program can serve both. */
#ifndef QC_IR_WAVE_SIZES_H
#define QC_IR_WAVE_SIZES_H

#include "ir/program.h"

/* The locations whose word 1 only the wave64 program reads, or writes: those that hold a lane mask. */
typedef struct {
    bool read[QC_LOCATION_COUNT], written[QC_LOCATION_COUNT];
} qc_high_words;

/* Whether a wave64 program becomes the very same as a wave32 one when it is run on 32 lanes, like this: the
 * high words read as 0 and are not written, a ballot's upper half is 0, and lanes' numbers are modulo 32. */
bool qc_serves_wave32(const qc_program *wave64, const qc_program *wave32, qc_high_words *high);

#endif
