/* The checker finds a launch's bugs (docs/check.md) in what the tracker (track.h) passes on. It never changes
 * what a correct kernel computes. A checked launch runs on one thread, so it finds the same every time. */
#ifndef QC_EMU_CHECK_CHECKER_H
#define QC_EMU_CHECK_CHECKER_H

#include "emu/check/sightings.h"
#include "emu/check/tracker.h"
#include "emu/scheduler/dispatch.h"

/* For one dispatch, whose machine checks. It is freed with the arena, which it does not allocate from. */
qc_checker *qc_checker_new(qc_arena *arena);
/* What it has found so far, the oldest first. */
const qc_sightings *qc_sightings_of(const qc_checker *checker);

/* For a workgroup that is about to run: `count` waves that lie `stride` bytes apart, in their first state. */
void qc_check_group(const qc_dispatch *dispatch, qc_worker *worker, uint64_t number, qc_wave *first,
                    unsigned count, size_t stride);
/* These two are for the tracker, which has kept the counters for the step. `tapped` is the buffer of its
 * whole run. */
void qc_check_instruction(qc_checked_wave *wave, const qc_step_plan *step, uint64_t exec,
                          const uint8_t *tapped);
void qc_check_stretch(qc_checked_wave *wave, const qc_step_plan *step, uint64_t exec, const uint8_t *tapped);

#endif
