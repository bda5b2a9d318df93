/* The traps and faults that do not stop a wave on a card. */
#ifndef QC_EMU_RECOVER_H
#define QC_EMU_RECOVER_H

#include "emu/engine.h"

/* For an instruction that has just given `status`. Returns true if it is now complete, but for PC and the
 * clock. Otherwise the wave is as it was. */
bool qc_recover(qc_worker *worker, qc_wave *wave, const qc_site *site, qc_status status);

#endif
