/* The inside of the tracker: counters (track.c), and loads into LDS that have not landed (landing.c). */
#ifndef QC_EMU_CHECK_TRACKER_H
#define QC_EMU_CHECK_TRACKER_H

#include "emu/check/plan.h"
#include "emu/engine.h"

/* An access's ticket is its number in its queue, from 1. */
typedef struct {
    uint64_t issued;
    uint64_t finished; /* the last ticket that is sure to be, with all those before it */
} qc_queue;

/* One tapped store of a load into LDS. */
typedef struct qc_landing {
    struct qc_landing *next; /* the wave's next newer one, or the next spare */
    const qc_site *site;
    unsigned queue;
    uint64_t ticket;
    bool is_held_back; /* or else `bytes` has the old contents, and LDS the new */
    unsigned run_count;
    struct {
        uint32_t address, size;
    } runs[QC_MAX_LANES];
    uint8_t bytes[QC_MAX_LANES * QC_WIDEST_LANE_ACCESS];
} qc_landing;

typedef struct qc_checked_wave qc_checked_wave;

typedef struct {
    qc_wave *wave;
    qc_queue queues[QC_QUEUE_COUNT];
    qc_landing *landings;     /* the oldest first */
    qc_checked_wave *checked; /* or NULL */
} qc_tracked_wave;

struct qc_tracker {
    qc_arena *arena;
    qc_plans *plans;
    QC_LIST(qc_tracked_wave *) waves;
    size_t current;        /* the last of them to be looked up */
    qc_tracked_wave *last; /* to be tracked; or NULL */
    qc_landing *spare_landings;
    uint8_t *tapped; /* the buffer of the lower tiers */
    size_t tapped_size;
};

/* Both are made at their first use. */
qc_tracker *qc_tracker_of(qc_worker *worker);
qc_tracked_wave *qc_tracked_wave_of(qc_tracker *tracker, qc_wave *wave);

static inline bool qc_is_finished(const qc_tracked_wave *wave, unsigned queue, uint64_t ticket) {
    return ticket <= wave->queues[queue].finished;
}

/* For a step that lands late, and has been counted. */
void qc_begin_landing(qc_tracker *tracker, qc_tracked_wave *wave, const qc_step_plan *step,
                      const uint8_t *tapped);
void qc_hold_back_landings(const qc_tracked_wave *wave);
/* Lands the loads that have finished. */
void qc_land(qc_tracker *tracker, qc_tracked_wave *wave);

#endif
