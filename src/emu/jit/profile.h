/* What the lower tiers learn of a site, for its region to expect: whether every lane is active, whether a
 * rare case happens, and how addresses lie across the lanes (codegen/transfer.h). */
#ifndef QC_EMU_JIT_PROFILE_H
#define QC_EMU_JIT_PROFILE_H

#include "emu/engine.h"

/* A sample is a run in the interpreter, which qc_note_sample then looks at. */
bool qc_can_sample(const qc_site *site);
/* For a site that can be sampled, and has run so many times. */
bool qc_wants_sample(const qc_site *site, uint64_t runs);

/* These return whether the profile has gained. The first is for a site that is about to run. */
bool qc_note_exec(const qc_wave *wave, unsigned lanes, qc_site *site);
bool qc_note_sample(const qc_worker *worker, const qc_wave *wave, qc_site *site);

#endif
