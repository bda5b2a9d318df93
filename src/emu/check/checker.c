/* Most instructions use no register that is awaited or undefined, and a few operations on sets of cells show
 * that for a whole stretch of them. Only the others are looked at one by one. */
#include <string.h>

#include "asm/registers.h"
#include "emu/check/state.h"

qc_checker *qc_checker_new(qc_arena *arena) {
    qc_arena *own = qc_arena_new();
    qc_arena_adopt(arena, own);
    qc_checker *checker = QC_NEW(own, qc_checker);
    checker->sightings = (qc_sightings){.arena = own, .by_culprit.arena = own, .raced_lines.arena = own};
    checker->arena = checker->order.arena = checker->touches.arena = checker->pages.arena = own;
    return checker;
}

const qc_sightings *qc_sightings_of(const qc_checker *checker) {
    return &checker->sightings;
}

qc_sighting *qc_sight_here(const qc_moment *now, qc_bug_kind kind, uint64_t culprit) {
    qc_sighting *sighting = qc_new_sighting(&qc_checker_at(now)->sightings, kind, culprit);
    if (sighting)
        sighting->at = qc_place_in(now->wave, now->step->site->offset);
    return sighting;
}

const char *qc_cell_name(qc_arena *arena, unsigned cell) {
    qc_register_range range = {QC_REGISTERS_VGPR, cell, 1, QC_ALL_LANES};
    if (cell == QC_CELL_SCC)
        range = (qc_register_range){QC_REGISTERS_STATE, QC_AT_SCC, 1, QC_ALL_LANES};
    else if (!qc_is_vgpr_cell(cell))
        range = (qc_register_range){QC_REGISTERS_SGPR, cell - QC_CELL_SGPR, 1, QC_ALL_LANES};
    return qc_assembly_name(arena, range);
}

/* ---- The start of a group ---- */

static void mark_written(qc_checker *checker, unsigned first, unsigned end) {
    for (unsigned cell = first; cell < end; cell++)
        checker->unwritten_cells[cell / 64] &= ~((uint64_t)1 << cell % 64);
}

static void mark_moves(qc_checker *checker, const qc_start_moves *moves) {
    for (size_t i = 0; i < moves->count; i++)
        mark_written(checker, QC_CELL_SGPR + moves->items[i].sgpr, QC_CELL_SGPR + moves->items[i].sgpr + 1U);
}

/* Of the special registers, only VCC, M0 and SCC are left for the kernel to set. */
static void find_unwritten_cells(qc_checker *checker) {
    const qc_dispatch *dispatch = checker->dispatch;
    const qc_start *start = &dispatch->start;
    memset(checker->unwritten_cells, 0xff, sizeof checker->unwritten_cells);
    mark_written(checker, 0, start->id_vgprs);
    mark_written(checker, QC_CELL_SGPR, QC_CELL_SGPR + dispatch->user_sgpr_count);
    mark_moves(checker, &start->for_waves);
    mark_moves(checker, &start->for_groups);
    if (dispatch->code->machine->isa->features.counted_sgprs)
        mark_written(checker, QC_CELL_SGPR + QC_NAMED_SGPRS, QC_CELL_SGPR + QC_SGPR_VCC);
    mark_written(checker, QC_CELL_SGPR + QC_SGPR_TTMP, QC_CELL_SGPR + QC_SGPR_M0);
    mark_written(checker, QC_CELL_EXEC, QC_CELL_EXEC + 2);
}

static qc_checked_group *new_group(qc_checker *checker) {
    qc_checked_group *group = QC_NEW(checker->arena, qc_checked_group);
    group->checker = checker;
    group->lds_order.arena = checker->arena;
    for (size_t i = 0; i < QC_COUNT(group->intervals); i++)
        group->intervals[i].touches.arena = checker->arena;
    return group;
}

static void start_wave(qc_checked_group *group, qc_tracked_wave *tracked, unsigned number) {
    const qc_checker *checker = group->checker;
    if (!tracked->checked)
        tracked->checked = QC_NEW(checker->arena, qc_checked_wave);
    qc_checked_wave *wave = tracked->checked;
    wave->group = group;
    wave->tracked = tracked;
    wave->number = (int)number;
    memset(wave->awaited, 0, sizeof wave->awaited);
    memcpy(wave->doubtful, checker->unwritten_cells, sizeof wave->doubtful);
    memcpy(wave->unwritten, checker->unwritten_cells, sizeof wave->unwritten);
    memcpy(&wave->lanes, &tracked->wave->sgpr[QC_SGPR_EXEC], sizeof wave->lanes);
    wave->lanes &= qc_mask(checker->dispatch->code->machine->lanes);
    wave->signalled = wave->passed = group->most_signalled;
    wave->actor = (qc_actor){&group->lds_order, number, 0};
    wave->open.count = 0;
    wave->has_worked = false;
    wave->absent_lanes = 0;
}

void qc_check_group(const qc_dispatch *dispatch, qc_worker *worker, uint64_t number, qc_wave *first,
                    unsigned count, size_t stride) {
    qc_checker *checker = dispatch->checker;
    if (!checker->dispatch) {
        checker->dispatch = dispatch;
        checker->plans = qc_plans_new(checker->arena, dispatch->code);
        find_unwritten_cells(checker);
    }
    qc_tracker *tracker = qc_tracker_of(worker);
    tracker->plans = checker->plans;
    const qc_checked_wave *earlier = qc_tracked_wave_of(tracker, first)->checked;
    qc_checked_group *group = earlier ? earlier->group : new_group(checker);
    group->number = number;
    group->serial = ++checker->started;
    group->live = count;
    group->actor = (qc_actor){&checker->order, (uint32_t)number, 0};
    group->lds_order.now = 0;
    group->lds_order.released.count = 0;
    group->most_signalled++; /* the end of the last group was a barrier of a kind */
    group->least_at_end = UINT32_MAX;
    for (unsigned i = 0; i < count; i++)
        start_wave(group, qc_tracked_wave_of(tracker, (qc_wave *)((char *)first + i * stride)), i);
}

/* ---- Barriers ----
 * A card does not wait for work-items that have returned, and kernels count on that. So one that misses a
 * barrier is a bug only if it still does some work. */

static void report_missed_barrier(qc_checked_group *group) {
    qc_sighting *sighting =
        qc_new_sighting(&group->checker->sightings, QC_BUG_BARRIER, group->last_signal.offset);
    if (!sighting)
        return;
    sighting->at = group->last_signal;
    sighting->cause = "only part of the group reaches this barrier: another wave runs to its end without it";
    sighting->other_role = "that end";
    sighting->other = group->earliest_end;
}

/* Bare assembly may well narrow EXEC across a barrier. A compiler does so only where the source diverges. */
static void note_absent_lanes(const qc_moment *now) {
    qc_checked_wave *wave = now->wave;
    if (wave->absent_lanes || !qc_checker_at(now)->dispatch->kernel->has_metadata)
        return;
    wave->absent_lanes = wave->lanes & ~now->exec;
    wave->barrier_lacking_lanes = now->step->site->offset;
}

void qc_report_absent_lane(const qc_moment *now, int lane) {
    qc_checker *checker = qc_checker_at(now);
    uint64_t barrier = now->wave->barrier_lacking_lanes;
    qc_sighting *sighting = qc_new_sighting(&checker->sightings, QC_BUG_BARRIER, barrier);
    if (!sighting)
        return;
    sighting->at = qc_place_in(now->wave, barrier);
    sighting->cause = qc_format(
        checker->arena, "only part of the group reaches this barrier: lane %d goes on without it", lane);
    sighting->other_role = "its next access";
    sighting->other = qc_place_in(now->wave, now->step->site->offset);
}

static void signal_barrier(const qc_moment *now) {
    qc_checked_wave *wave = now->wave;
    qc_checked_group *group = wave->group;
    qc_convict(group, &wave->suspects, QC_SPACE_LDS);
    if (++wave->signalled > group->most_signalled) {
        group->most_signalled = wave->signalled;
        group->last_signal = qc_place_in(wave, now->step->site->offset);
    }
    if (group->least_at_end < group->most_signalled)
        report_missed_barrier(group);
    note_absent_lanes(now);
    wave->has_worked = false;
    qc_carry_over(wave);
}

static void end_wave(const qc_moment *now) {
    qc_checked_wave *wave = now->wave;
    qc_checked_group *group = wave->group;
    qc_convict(group, &wave->suspects, QC_SPACE_LDS);
    if (wave->has_worked && wave->signalled < group->least_at_end) {
        group->least_at_end = wave->signalled;
        group->earliest_end = qc_place_in(wave, now->step->site->offset);
    }
    if (group->least_at_end < group->most_signalled)
        report_missed_barrier(group);
    if (--group->live == 0)
        qc_convict(group, &group->suspects, QC_SPACE_GLOBAL);
}

/* A wave runs nothing between a wait and the barrier's completion, so it may count as passed at once. */
static void check_event(const qc_moment *now, qc_status event) {
    if (event == QC_BARRIER || event == QC_BARRIER_SIGNAL)
        signal_barrier(now);
    if (event == QC_BARRIER || event == QC_BARRIER_WAIT)
        now->wave->passed = now->wave->signalled;
    if (event == QC_END_PROGRAM)
        end_wave(now);
}

/* ---- Steps ---- */

enum { USES_AWAITED = 1, READS_UNDEFINED = 2 };

static inline unsigned find_troubles(qc_checked_wave *wave, const qc_step_plan *step, uint64_t exec) {
    unsigned troubles = 0;
    for (const qc_cell_sets *sets = step->sets.items, *end = sets + step->sets.count; sets < end; sets++) {
        uint64_t awaited = sets->used & wave->awaited[sets->word];
        uint64_t doubtful = sets->reads & wave->doubtful[sets->word];
        if (awaited && qc_any_is_awaited(wave, sets->word, awaited))
            troubles |= USES_AWAITED;
        if (doubtful && qc_any_is_undefined(wave, sets->word, doubtful, exec))
            troubles |= READS_UNDEFINED;
    }
    return troubles;
}

static inline void define_results(qc_checked_wave *wave, const qc_step_plan *step, uint64_t exec) {
    bool is_whole_wave = (wave->lanes & ~exec) == 0;
    for (const qc_cell_sets *sets = step->sets.items, *end = sets + step->sets.count; sets < end; sets++) {
        uint64_t whole = is_whole_wave ? sets->sets_all | sets->sets_active : sets->sets_all;
        wave->doubtful[sets->word] &= ~whole;
        wave->unwritten[sets->word] &= ~whole;
        uint64_t partial = sets->sets_active & wave->doubtful[sets->word];
        if (partial)
            qc_define_lanes(wave, sets->word, partial, exec);
    }
}

void qc_check_instruction(qc_checked_wave *wave, const qc_step_plan *step, uint64_t exec,
                          const uint8_t *tapped) {
    const qc_moment now = {wave, step, exec, tapped + step->tapped_at};
    const qc_tap *tap = step->taps[0];
    unsigned troubles = find_troubles(wave, step, exec);
    if (troubles & USES_AWAITED)
        qc_check_registers_awaited(&now);
    if (tap->accesses.count && qc_check_accesses(&now))
        troubles |= READS_UNDEFINED;
    if (troubles & READS_UNDEFINED && !step->is_opaque)
        qc_follow_values(&now);
    else
        define_results(wave, step, exec);
    if (tap->counts.count && step->result_count && !step->is_settled)
        qc_await_results(&now);
    if (tap->event_at != QC_NOT_TAPPED)
        check_event(&now, (qc_status)qc_tapped_word(now.tapped, tap->event_at));
}

void qc_check_stretch(qc_checked_wave *wave, const qc_step_plan *step, uint64_t exec, const uint8_t *tapped) {
    uint64_t of_note = 0;
    for (const qc_cell_sets *sets = step->sets.items, *end = sets + step->sets.count; sets < end; sets++)
        of_note |= sets->used & (wave->awaited[sets->word] | wave->doubtful[sets->word]);
    if (!of_note && !step->is_opaque)
        return;
    if (!find_troubles(wave, step, exec)) {
        define_results(wave, step, exec);
        return;
    }
    for (size_t i = 0; i < step->stretch.count; i++)
        qc_check_instruction(wave, &step->stretch.items[i], exec, tapped);
}
