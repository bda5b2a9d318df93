/* Samples the values that a vector instruction takes and gives in the lower tiers, so that a region can guess
 * at them (guesses.h). */
#ifndef QC_EMU_JIT_SAMPLES_H
#define QC_EMU_JIT_SAMPLES_H

#include "emu/code.h"

/* What a lane mask that an instruction writes has held, as bits of a set. */
enum { QC_MASK_EMPTY = 1, QC_MASK_FULL = 2, QC_MASK_MIXED = 4 };

static inline uint64_t qc_lane_mask_at(const qc_wave *wave, unsigned sgpr, unsigned lanes) {
    uint64_t mask = wave->sgpr[sgpr];
    return lanes == 64 ? mask | (uint64_t)wave->sgpr[sgpr + 1] << 32 : mask;
}

/* Lists the VGPRs whose shapes a site keeps, and returns how many there are. */
unsigned qc_sampled_vgprs(const qc_site *site, unsigned *vgprs);
/* The shape that one of those has had in every sample, if there is one. */
qc_lane_shape qc_sampled_shape(const qc_site *site, unsigned number);

/* Whether a site that has run so many times should now have its shapes sampled. */
bool qc_wants_shapes(uint64_t runs);

/* These return whether the profile has gained. The first comes before the site runs, and the others after. */
bool qc_sample_sources(qc_site *site, const qc_wave *wave, unsigned lanes);
bool qc_sample_result(qc_site *site, const qc_wave *wave, unsigned lanes);
/* This is cheap enough for every run. */
bool qc_sample_mask(qc_site *site, const qc_wave *wave, unsigned lanes);

#endif
