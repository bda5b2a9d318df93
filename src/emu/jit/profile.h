/* What the lower tiers learn of a site, for its region to expect: whether every lane is active, whether a
 * rare case happens, and how addresses lie across the lanes (codegen/transfer.h). */
#ifndef QC_EMU_JIT_PROFILE_H
#define QC_EMU_JIT_PROFILE_H

#include "emu/engine.h"

/* Whether a site that has run so many times should now be interpreted, and then noted with qc_note_sample. */
bool qc_wants_sample(const qc_site *site, uint64_t runs);

/* These return whether the profile has gained. The first is for a site that is about to run. */
bool qc_note_exec(const qc_wave *wave, unsigned lanes, qc_site *site);
bool qc_note_sample(const qc_worker *worker, qc_site *site);

#endif
