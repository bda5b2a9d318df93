/* A wait for at most n leaves at most the last n of a queue unfinished, if the queue keeps its order. That
 * holds whatever else is on the counter. Of a queue that keeps no order, only a wait for 0 says anything. */
#include "emu/check/track.h"

#include "emu/check/checker.h"
#include "emu/check/tracker.h"

qc_tracker *qc_tracker_of(qc_worker *worker) {
    if (worker->tracker)
        return worker->tracker;
    worker->tracker = QC_NEW(worker->arena, qc_tracker);
    worker->tracker->arena = worker->arena;
    return worker->tracker;
}

/* Waves take their turns in order, so the search starts from the last one. */
qc_tracked_wave *qc_tracked_wave_of(qc_tracker *tracker, qc_wave *wave) {
    for (size_t tried = 0; tried < tracker->waves.count; tried++) {
        if (tracker->waves.items[tracker->current]->wave == wave)
            return tracker->waves.items[tracker->current];
        if (++tracker->current == tracker->waves.count)
            tracker->current = 0;
    }
    qc_tracked_wave *tracked = QC_NEW(tracker->arena, qc_tracked_wave);
    tracked->wave = wave;
    tracker->current = tracker->waves.count;
    QC_PUSH(tracker->arena, &tracker->waves, tracked);
    return tracked;
}

/* ---- Counters ---- */

static inline void leave_at_most(qc_queue *queue, uint64_t most) {
    if (queue->issued - queue->finished > most)
        queue->finished = queue->issued - most;
}

static inline void wait(qc_tracked_wave *wave, unsigned counter, uint64_t most) {
    leave_at_most(&wave->queues[2 * counter + 1], most);
    if (most == 0)
        leave_at_most(&wave->queues[2 * counter], 0);
}

/* The hardware holds an instruction back until its counter has room. */
static inline void issue(qc_tracked_wave *wave, const qc_tapped_count *count) {
    qc_queue *queue = &wave->queues[count->queue];
    queue->issued++;
    if (count->capacity)
        leave_at_most(queue, count->capacity);
}

static inline __attribute__((always_inline)) void
keep_counters(qc_tracker *tracker, qc_tracked_wave *wave, const qc_step_plan *step, const uint8_t *tapped) {
    const qc_tap *tap = step->taps[0];
    for (size_t i = 0; i < tap->waits.count; i++)
        wait(wave, tap->waits.items[i].counter, qc_tapped_word(tapped, tap->waits.items[i].most_at));
    for (size_t i = 0; i < tap->counts.count; i++)
        issue(wave, &tap->counts.items[i]);
    bool ends = tap->event_at != QC_NOT_TAPPED && qc_tapped_word(tapped, tap->event_at) == QC_END_PROGRAM;
    for (unsigned i = 0; ends && i < QC_QUEUE_COUNT; i++)
        leave_at_most(&wave->queues[i], 0);
    /* Only these instructions end a region's segment, so only at these can LDS change in every tier alike. */
    if (wave->landings && (tap->waits.count || tap->lands_late || ends))
        qc_land(tracker, wave);
}

/* ---- Instructions ---- */

/* Makes the tracker ready for a wave other than the last. */
static qc_tracked_wave *turn_to(qc_worker *worker, qc_wave *wave) {
    qc_tracker *tracker = qc_tracker_of(worker);
    if (!tracker->plans)
        tracker->plans = qc_plans_new(tracker->arena, worker->code);
    tracker->last = qc_tracked_wave_of(tracker, wave);
    return tracker->last;
}

static inline __attribute__((always_inline)) void track(qc_worker *worker, qc_wave *wave, uint64_t offset,
                                                        uint32_t mode, uint32_t count, uint64_t exec,
                                                        const uint8_t *tapped) {
    qc_tracked_wave *tracked = worker->tracker ? worker->tracker->last : NULL;
    if (!tracked || tracked->wave != wave)
        tracked = turn_to(worker, wave);
    qc_tracker *tracker = worker->tracker;
    qc_checked_wave *checked = tracked->checked;
    const qc_run_plan *plan = qc_plan_of(tracker->plans, offset, mode, count, tapped);
    for (const qc_step_plan *step = plan->steps.items, *end = step + plan->steps.count; step < end; step++) {
        if (step->is_quiet) {
            if (checked)
                qc_check_stretch(checked, step, exec, tapped);
            continue;
        }
        keep_counters(tracker, tracked, step, tapped + step->tapped_at);
        if (checked && !step->only_counts)
            qc_check_instruction(checked, step, exec, tapped);
        if (step->taps[0]->lands_late)
            qc_begin_landing(tracker, tracked, step, tapped + step->tapped_at);
    }
}

static qc_status run_tap(qc_worker *worker, qc_wave *wave, const qc_site *site, unsigned part,
                         const qc_window *buffer, qc_performer *perform) {
    qc_variant *tap = qc_tap_of(worker->code->machine, site->variants[part])->variant;
    qc_instruction instruction;
    qc_status status = qc_prepare_part(&site->decoded, part, wave, &instruction);
    if (status != QC_DONE)
        return status;
    const qc_window own = wave->windows[QC_TAP_SPACE];
    wave->windows[QC_TAP_SPACE] = *buffer;
    status = perform(worker, tap, wave, &instruction);
    wave->windows[QC_TAP_SPACE] = own;
    return status;
}

qc_status qc_track_site(qc_worker *worker, qc_wave *wave, const qc_site *site, qc_performer *perform) {
    if (!worker->keeps_counters)
        return QC_DONE;
    qc_tracker *tracker = qc_tracker_of(worker);
    qc_machine *machine = worker->code->machine;
    size_t size = 0;
    for (unsigned part = 0; part < site->decoded.part_count; part++)
        size += qc_tap_of(machine, site->variants[part])->size;
    if (size >= tracker->tapped_size) {
        tracker->tapped_size = 2 * size + 1;
        tracker->tapped = qc_allocate_aligned(tracker->arena, tracker->tapped_size);
    }
    qc_window buffer = {.bytes = tracker->tapped, .writable = true};
    for (unsigned part = 0; part < site->decoded.part_count; part++) {
        buffer.bytes += buffer.size;
        buffer.size = qc_tap_of(machine, site->variants[part])->size;
        qc_status status = buffer.size ? run_tap(worker, wave, site, part, &buffer, perform) : QC_DONE;
        if (status != QC_DONE)
            return status;
    }
    uint64_t exec = wave->sgpr[QC_SGPR_EXEC] | (uint64_t)wave->sgpr[QC_SGPR_EXEC + 1] << 32;
    track(worker, wave, site->offset, site->mode, 1, exec & qc_mask(machine->lanes), tracker->tapped);
    return QC_DONE;
}

void qc_track_run(qc_worker *worker, qc_wave *wave, uint64_t offset, uint32_t mode, uint32_t count,
                  uint64_t exec, const uint8_t *tapped) {
    if (!worker->keeps_counters)
        return;
    if (tapped) {
        track(worker, wave, offset, mode, count, exec, tapped);
        return;
    }
    const qc_site *site = qc_fetch(worker->code, worker->code->address + offset, mode);
    if (qc_track_site(worker, wave, site, qc_perform_compiled) != QC_DONE)
        qc_internal_error("the tap of an instruction that a region calls could not be run");
}

void qc_hold_back(qc_worker *worker) {
    const qc_tracker *tracker = worker->tracker;
    if (tracker && tracker->last)
        qc_hold_back_landings(tracker->last);
}
