/* The tracker follows the waves of one worker, for two ends. It keeps their counters, so that a load into LDS
 * lands only at the wait that covers it, or at the end of its wave. And in a checked launch it passes every
 * instruction to the checker (checker.h).
 *
 * It is told of instructions before they store anything, and once nothing can take them back. Every tier
 * tells it the same, in the same order. Code is tracked only while its `tracking` is not 0, and only for a
 * worker that `keeps_counters`: for any other, a load into LDS lands at once. */
#ifndef QC_EMU_CHECK_TRACK_H
#define QC_EMU_CHECK_TRACK_H

#include "emu/engine.h"

/* Runs the taps of the site at the wave's PC, which has no refusal and is not skipped, and tracks it. */
qc_status qc_track_site(qc_worker *worker, qc_wave *wave, const qc_site *site, qc_performer *perform);
/* Tracks the `count` instructions from an offset on, which run with this EXEC. Their taps have filled
 * `tapped`, one after another. For one instruction it may be NULL, to have them run here. */
void qc_track_run(qc_worker *worker, qc_wave *wave, uint64_t offset, uint32_t mode, uint32_t count,
                  uint64_t exec, const uint8_t *tapped);
/* After the last instruction that was tracked has run, takes back what it should not yet have put in LDS. */
void qc_hold_back(qc_worker *worker);

#endif
