/* An access to LDS lasts until the wait that covers it. So a barrier orders it only if that wait comes first,
 * and otherwise it is made again in the interval after the barrier. */
#include <inttypes.h>
#include <string.h>

#include "emu/check/state.h"

/* One tapped access of the instruction at hand, or one that is carried over a barrier. */
typedef struct {
    qc_checked_wave *wave;
    qc_space space;
    qc_actor *actor;
    qc_suspects *suspects;
    qc_touch touch;
    bool acquires, is_recorded;
    const qc_tapped_access *access; /* NULL if it is carried over, and then the rest is not used */
    const uint8_t *tapped;
    uint64_t lanes;
    bool has_compared;
    uint64_t changing_lanes; /* once it has compared: those whose store differs from what is in memory */
} visit;

/* ---- Reports ---- */

static void report_race(qc_checked_group *group, qc_space space, const qc_suspect *race, qc_touch_kind kind) {
    static const char *const does[] = {"reads", "writes", "updates"}, *const did[] = {"read", "written",
                                                                                      "updated"};
    const qc_touch *earlier = &race->earlier;
    uint64_t own = race->at.offset, other = (uint64_t)earlier->word * 4;
    bool is_own =
        kind == earlier->kind ? own < other : kind == QC_TOUCH_WRITES || earlier->kind == QC_TOUCH_READS;
    bool in_lds = space == QC_SPACE_LDS;
    qc_sightings *sightings = &group->checker->sightings;
    if (in_lds && !qc_map_find(&sightings->raced_lines, &race->line, sizeof race->line))
        qc_map_add(&sightings->raced_lines, &race->line, sizeof race->line, sightings);
    qc_sighting *sighting =
        qc_new_sighting(sightings, in_lds ? QC_BUG_LDS_RACE : QC_BUG_GLOBAL_RACE, is_own ? own : other);
    if (!sighting)
        return;
    sighting->at = race->at;
    sighting->address = race->line * QC_LINE_BYTES + (unsigned)__builtin_ctzll(earlier->bytes);
    sighting->cause = qc_format(
        sightings->arena,
        in_lds ? "it %s LDS at 0x%" PRIx64 ", which another wave has %s, and no wait and barrier come between"
               : "it %s memory at 0x%" PRIx64 ", which another group has %s, and nothing orders the two",
        does[kind], sighting->address, did[earlier->kind]);
    sighting->other_role = "that access";
    sighting->other = (qc_sighting_place){other, earlier->actor, -1};
    if (in_lds)
        sighting->other = (qc_sighting_place){other, group->number, (int)earlier->actor};
}

void qc_convict(qc_checked_group *group, qc_suspects *suspects, qc_space space) {
    for (size_t i = 0; i < suspects->count; i++)
        if (suspects->items[i].earlier.bytes)
            report_race(group, space, &suspects->items[i], QC_TOUCH_READS);
    suspects->count = 0;
}

/* ---- Races ---- */

static bool differs_from_memory(const visit *self, unsigned lane) {
    const qc_wave *wave = self->wave->tracked->wave;
    const qc_tapped_access *access = self->access;
    uint64_t address = qc_tapped_address(access, self->tapped, lane);
    qc_window window = wave->windows[self->space];
    if (address - window.base >= window.size &&
        !wave->host.find(wave->host.context, self->space, address, &window))
        return false;
    if (window.size - (address - window.base) < access->size)
        return false;
    unsigned lanes = self->wave->group->checker->dispatch->code->machine->lanes;
    uint32_t words[QC_WIDEST_LANE_ACCESS / 4] = {0};
    for (unsigned i = 0; 4 * i < access->size; i++)
        words[i] = qc_tapped_row(self->tapped, access->values_at)[i * lanes + lane];
    return memcmp(words, window.bytes + (address - window.base), access->size) != 0;
}

/* Whether a store is known to change any of some bytes of a line. */
static bool changes(visit *self, uint64_t line, uint64_t bytes) {
    if (!self->access || self->access->values_at == QC_NOT_TAPPED)
        return false;
    for (uint64_t rest = self->has_compared ? 0 : self->lanes; rest; rest &= rest - 1)
        if (differs_from_memory(self, (unsigned)__builtin_ctzll(rest)))
            self->changing_lanes |= rest & -rest;
    self->has_compared = true;
    for (uint64_t rest = self->changing_lanes; rest; rest &= rest - 1) {
        uint64_t address = qc_tapped_address(self->access, self->tapped, (unsigned)__builtin_ctzll(rest));
        for (uint64_t byte = address; byte < address + self->access->size; byte++)
            if (byte / QC_LINE_BYTES == line && bytes >> byte % QC_LINE_BYTES & 1)
                return true;
    }
    return false;
}

enum { MOST_SUSPECTS = 4096 };

static void judge(visit *self, uint64_t line, qc_touch earlier) {
    qc_checked_group *group = self->wave->group;
    qc_touch_kind kind = (qc_touch_kind)self->touch.kind;
    const qc_suspect race = {qc_place_in(self->wave, (uint64_t)self->touch.word * 4), line, earlier};
    if (kind == QC_TOUCH_READS && earlier.kind == QC_TOUCH_UPDATES) {
        if (self->suspects->count < MOST_SUSPECTS)
            QC_PUSH(group->checker->arena, self->suspects, race);
    } else if (kind != earlier.kind || changes(self, line, earlier.bytes)) {
        report_race(group, self->space, &race, kind);
    }
}

static void acquit(const visit *self, uint64_t line) {
    qc_suspects *suspects = self->suspects;
    size_t kept = 0;
    for (size_t i = 0; i < suspects->count; i++) {
        if (suspects->items[i].line == line)
            suspects->items[i].earlier.bytes &= ~self->touch.bytes;
        if (suspects->items[i].earlier.bytes)
            suspects->items[kept++] = suspects->items[i];
    }
    suspects->count = kept;
}

static inline void look_for_race(visit *self, const qc_touches *touches, const qc_line_history *history,
                                 uint64_t line) {
    if (!qc_may_race(history, &self->touch))
        return;
    if (self->acquires)
        qc_acquire(self->actor, touches, history, self->touch.bytes);
    if (!self->is_recorded)
        return;
    qc_touch earlier = qc_find_race(self->actor, touches, history, &self->touch);
    if (earlier.bytes)
        judge(self, line, earlier);
}

static inline void visit_line(visit *self, qc_touches *touches, qc_line_history *history, uint64_t line) {
    if (qc_is_nothing_new(self->actor, history, &self->touch))
        return;
    look_for_race(self, touches, history, line);
    if (self->touch.kind == QC_TOUCH_UPDATES && self->suspects->count)
        acquit(self, line);
    if (self->is_recorded)
        qc_record_touch(self->actor, touches, history, &self->touch);
}

/* ---- Global memory ---- */

static qc_line_history *find_page(qc_checker *checker, uint64_t number) {
    qc_line_history *lines = qc_map_find(&checker->pages, &number, sizeof number);
    if (lines)
        return lines;
    lines = QC_NEW_ARRAY(checker->arena, qc_line_history, QC_LINES_IN_PAGE);
    qc_map_add(&checker->pages, &number, sizeof number, lines);
    return lines;
}

static inline qc_line_history *global_history(qc_checker *checker, uint64_t line) {
    uint64_t number = line / QC_LINES_IN_PAGE;
    /* Buffers often lie a large power of two apart. */
    size_t slot = (size_t)(number * UINT64_C(0x9e3779b97f4a7c15) >> 32) % QC_RECENT_PAGES;
    if (checker->recent_pages[slot].number != number || !checker->recent_pages[slot].lines) {
        checker->recent_pages[slot].number = number;
        checker->recent_pages[slot].lines = find_page(checker, number);
    }
    return &checker->recent_pages[slot].lines[line % QC_LINES_IN_PAGE];
}

static void visit_global(visit *self, const qc_footprint *footprint) {
    qc_checker *checker = self->wave->group->checker;
    for (unsigned i = 0; i < footprint->count; i++) {
        const qc_line_part *part = &footprint->parts[i];
        self->touch.bytes = part->bytes;
        visit_line(self, &checker->touches, global_history(checker, part->line), part->line);
    }
}

/* ---- LDS ---- */

/* LLVM widens an aligned load, which may take it a little past the end. */
static uint64_t end_of_lds(const qc_dispatch *dispatch, const qc_tapped_access *access) {
    enum { WIDENING = 16 };
    uint64_t end = dispatch->lds_asked;
    return access->kind == QC_ACCESS_LOAD ? (end + WIDENING - 1) / WIDENING * WIDENING : end;
}

bool qc_is_past_lds(const qc_dispatch *dispatch, const qc_tapped_access *access, uint64_t address) {
    return address + access->size > end_of_lds(dispatch, access);
}

static void report_past_lds(const qc_moment *now, const qc_tapped_access *access, uint64_t lanes) {
    const qc_checker *checker = qc_checker_at(now);
    for (uint64_t rest = lanes; rest; rest &= rest - 1) {
        int lane = __builtin_ctzll(rest);
        uint64_t address = qc_tapped_address(access, now->tapped, (unsigned)lane);
        if (!qc_is_past_lds(checker->dispatch, access, address))
            continue;
        qc_sighting *sighting = qc_sight_here(now, QC_BUG_LDS_BOUNDS, now->step->site->offset);
        if (!sighting)
            return;
        sighting->address = address;
        sighting->cause = qc_format(checker->arena,
                                    "lane %d %s %u byte%s at 0x%" PRIx64 ", past the group's %u bytes of LDS",
                                    lane, access->kind == QC_ACCESS_LOAD ? "reads" : "writes", access->size,
                                    access->size == 1 ? "" : "s", address, checker->dispatch->lds_asked);
        return;
    }
}

/* Takes what lies past the end out of a footprint. Returns whether there was any. */
static bool cut_to_lds(qc_footprint *footprint, uint64_t end) {
    unsigned kept = 0;
    bool is_past = false;
    for (unsigned i = 0; i < footprint->count; i++) {
        qc_line_part part = footprint->parts[i];
        if (part.line >= end / QC_LINE_BYTES) {
            uint64_t inside = part.line == end / QC_LINE_BYTES ? qc_mask(end % QC_LINE_BYTES) : 0;
            is_past |= (part.bytes & ~inside) != 0;
            part.bytes &= inside;
        }
        footprint->parts[kept] = part;
        kept += part.bytes != 0;
    }
    footprint->count = kept;
    return is_past;
}

/* The interval that the wave's accesses belong to now. */
static qc_lds_interval *open_interval(const qc_checked_wave *wave) {
    const qc_checker *checker = wave->group->checker;
    uint32_t barrier = wave->signalled + 1;
    qc_lds_interval *interval = &wave->group->intervals[barrier % 2];
    if (interval->barrier == barrier)
        return interval;
    if (!interval->lines)
        interval->lines =
            QC_NEW_ARRAY(checker->arena, qc_line_history, checker->dispatch->lds_size / QC_LINE_BYTES + 1);
    interval->barrier = barrier;
    qc_forget_touches(&interval->touches);
    return interval;
}

static inline void visit_lds_line(visit *self, qc_lds_interval *interval, qc_line_part part) {
    const qc_lds_interval *other = &self->wave->group->intervals[(interval->barrier + 1) % 2];
    self->touch.bytes = part.bytes;
    if (other->barrier > self->wave->passed && other->lines[part.line].stamp == other->barrier)
        look_for_race(self, &other->touches, &other->lines[part.line], part.line);
    qc_line_history *history = &interval->lines[part.line];
    if (history->stamp != interval->barrier)
        *history = (qc_line_history){.stamp = interval->barrier};
    visit_line(self, &interval->touches, history, part.line);
}

static void drop_finished(qc_checked_wave *wave) {
    size_t kept = 0;
    for (size_t i = 0; i < wave->open.count; i++)
        if (!qc_is_finished(wave->tracked, wave->open.items[i].queue, wave->open.items[i].ticket))
            wave->open.items[kept++] = wave->open.items[i];
    wave->open.count = kept;
}

static const qc_tapped_count *count_covering(const qc_moment *now, uint64_t lanes) {
    const qc_tap *tap = now->step->taps[0];
    for (size_t i = 0; i < tap->counts.count; i++) {
        const qc_tapped_count *count = &tap->counts.items[i];
        if (count->covers_any &&
            (count->lanes_at == QC_NOT_TAPPED || qc_tapped_word(now->tapped, count->lanes_at) & lanes))
            return count;
    }
    return NULL;
}

static void leave_open(const qc_moment *now, const visit *self, const qc_footprint *footprint) {
    qc_checked_wave *wave = now->wave;
    const qc_tapped_count *count = count_covering(now, self->lanes);
    if (!count)
        return;
    if (wave->open.count + footprint->count > wave->open.capacity)
        drop_finished(wave);
    qc_open_access open = {.ticket = wave->tracked->queues[count->queue].issued,
                           .offset = (uint32_t)now->step->site->offset,
                           .queue = (uint8_t)count->queue,
                           .kind = self->touch.kind};
    for (unsigned i = 0; i < footprint->count; i++) {
        open.part = footprint->parts[i];
        QC_PUSH(wave->group->checker->arena, &wave->open, open);
    }
}

static void visit_lds(const qc_moment *now, visit *self, qc_footprint *footprint) {
    if (cut_to_lds(footprint, end_of_lds(qc_checker_at(now)->dispatch, self->access)))
        report_past_lds(now, self->access, self->lanes);
    if (now->wave->tracked->landings)
        qc_check_lds_awaited(now, self->access, self->lanes);
    qc_lds_interval *interval = open_interval(now->wave);
    for (unsigned i = 0; i < footprint->count; i++)
        visit_lds_line(self, interval, footprint->parts[i]);
    if (self->is_recorded)
        leave_open(now, self, footprint);
}

/* ---- Instructions ---- */

static visit begin_visit(qc_checked_wave *wave, qc_space space, uint64_t offset, qc_touch_kind kind) {
    visit self = {.wave = wave, .space = space, .is_recorded = true};
    self.actor = space == QC_SPACE_LDS ? &wave->actor : &wave->group->actor;
    self.suspects = space == QC_SPACE_LDS ? &wave->suspects : &wave->group->suspects;
    self.touch = qc_begin_touch(self.actor, offset, kind);
    return self;
}

void qc_carry_over(qc_checked_wave *wave) {
    drop_finished(wave);
    for (size_t i = 0; i < wave->open.count; i++) {
        const qc_open_access *open = &wave->open.items[i];
        visit self = begin_visit(wave, QC_SPACE_LDS, open->offset, (qc_touch_kind)open->kind);
        visit_lds_line(&self, open_interval(wave), open->part);
    }
}

/* A coherent load only acquires, and a coherent store is an update. */
static void check_races(const qc_moment *now, const qc_tapped_access *access, uint64_t lanes,
                        qc_footprint *footprint) {
    const qc_step_plan *step = now->step;
    bool loads = access->kind == QC_ACCESS_LOAD;
    bool is_atomic = access->kind == QC_ACCESS_ATOMIC || step->is_coherent;
    qc_touch_kind kind = is_atomic ? QC_TOUCH_UPDATES : QC_TOUCH_WRITES;
    visit self = begin_visit(now->wave, access->space, step->site->offset, loads ? QC_TOUCH_READS : kind);
    self.acquires = is_atomic && step->has_result;
    self.is_recorded = !(loads && is_atomic);
    self.access = access;
    self.tapped = now->tapped;
    self.lanes = lanes;
    if (access->space == QC_SPACE_LDS)
        visit_lds(now, &self, footprint);
    else
        visit_global(&self, footprint);
    if (is_atomic && !loads)
        qc_release(self.actor);
}

bool qc_check_accesses(const qc_moment *now) {
    qc_checker *checker = qc_checker_at(now);
    const qc_tap *tap = now->step->taps[0];
    qc_footprint *footprint = &checker->footprint;
    bool loads_undefined = false;
    for (size_t i = 0; i < tap->accesses.count; i++) {
        const qc_tapped_access *access = &tap->accesses.items[i];
        uint64_t lanes = qc_tapped_word(now->tapped, access->lanes_at);
        if (!lanes)
            continue;
        qc_find_footprint(checker->arena, &now->step->footprints[i], access, now->tapped, lanes, footprint);
        if (access->space == QC_SPACE_LDS ||
            (access->space == QC_SPACE_GLOBAL && access->kind != QC_ACCESS_LOAD))
            qc_note_work(now, lanes);
        if (access->space != QC_SPACE_SCRATCH)
            check_races(now, access, lanes, footprint);
        if (access->space == QC_SPACE_GLOBAL)
            continue;
        if (access->kind == QC_ACCESS_STORE)
            qc_define_all(now->wave, access->space, footprint);
        else
            loads_undefined |= !qc_is_all_defined(now->wave, access->space, footprint);
    }
    return loads_undefined;
}
