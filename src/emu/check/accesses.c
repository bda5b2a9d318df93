/* An access to LDS lasts until the wait that covers it. So a barrier orders it only if that wait comes first,
 * and otherwise it is made again in the interval after the barrier. */
#include <inttypes.h>
#include <string.h>

#include "emu/check/state.h"

/* One tapped access of the instruction at hand, or one that is carried over a barrier. */
typedef struct {
    qc_checked_wave *wave;
    qc_actor *actor;
    const qc_moment *now; /* NULL if it is carried over, and then so is the next */
    const qc_tapped_access *access;
    uint64_t lanes;
    uint64_t changing_lanes; /* once it has compared: those whose store differs from what is in memory */
    uint32_t deed;           /* as in a qc_touch */
    bool in_lds, acquires, is_recorded, has_compared;
} visit;

static qc_suspects *suspects_of(const visit *self) {
    return self->in_lds ? &self->wave->suspects : &self->wave->group->suspects;
}

/* ---- Reports ---- */

static void report_race(qc_checked_group *group, qc_space space, const qc_suspect *race, qc_touch_kind kind) {
    static const char *const does[] = {"reads", "writes", "updates"}, *const did[] = {"read", "written",
                                                                                      "updated"};
    const qc_touch *earlier = &race->earlier;
    uint64_t own = race->at.offset, other = qc_offset_of_deed(earlier->deed);
    qc_touch_kind earlier_kind = qc_kind_of_deed(earlier->deed);
    bool is_own =
        kind == earlier_kind ? own < other : kind == QC_TOUCH_WRITES || earlier_kind == QC_TOUCH_READS;
    bool in_lds = space == QC_SPACE_LDS;
    qc_sightings *sightings = &group->checker->sightings;
    if (in_lds && !qc_map_find(&sightings->raced_lines, &race->line, sizeof race->line))
        qc_map_add(&sightings->raced_lines, &race->line, sizeof race->line, sightings);
    qc_sighting *sighting = qc_new_sighting(sightings, QC_BUG_RACE, is_own ? own : other);
    if (!sighting)
        return;
    sighting->at = race->at;
    sighting->space = space;
    sighting->address = race->line * QC_LINE_BYTES + (unsigned)__builtin_ctzll(earlier->bytes);
    sighting->cause = qc_format(
        sightings->arena,
        in_lds ? "it %s LDS at 0x%" PRIx64 ", which another wave has %s, and no wait and barrier come between"
               : "it %s memory at 0x%" PRIx64 ", which another group has %s, and nothing orders the two",
        does[kind], sighting->address, did[earlier_kind]);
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
    uint64_t address = qc_tapped_address(access, self->now->tapped, lane);
    qc_window window = wave->windows[access->space];
    if (address - window.base >= window.size &&
        !wave->host.find(wave->host.context, access->space, address, &window))
        return false;
    if (window.size - (address - window.base) < access->size)
        return false;
    unsigned lanes = self->wave->group->checker->dispatch->code->machine->lanes;
    uint32_t words[QC_WIDEST_LANE_ACCESS / 4] = {0};
    for (unsigned i = 0; 4 * i < access->size; i++)
        words[i] = qc_tapped_row(self->now->tapped, access->values_at)[i * lanes + lane];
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
        uint64_t address =
            qc_tapped_address(self->access, self->now->tapped, (unsigned)__builtin_ctzll(rest));
        for (uint64_t byte = address; byte < address + self->access->size; byte++)
            if (byte / QC_LINE_BYTES == line && bytes >> byte % QC_LINE_BYTES & 1)
                return true;
    }
    return false;
}

enum { MOST_SUSPECTS = 4096 };

static void judge(visit *self, uint64_t line, qc_touch earlier) {
    qc_checked_group *group = self->wave->group;
    qc_touch_kind kind = qc_kind_of_deed(self->deed), earlier_kind = qc_kind_of_deed(earlier.deed);
    const qc_suspect race = {qc_place_in(self->wave, qc_offset_of_deed(self->deed)), line, earlier};
    if (kind == QC_TOUCH_READS && earlier_kind == QC_TOUCH_UPDATES) {
        if (suspects_of(self)->count < MOST_SUSPECTS)
            QC_PUSH(group->checker->arena, suspects_of(self), race);
    } else if (kind != earlier_kind || changes(self, line, earlier.bytes)) {
        report_race(group, self->in_lds ? QC_SPACE_LDS : QC_SPACE_GLOBAL, &race, kind);
    }
}

/* For an update. */
static void acquit(qc_suspects *suspects, const qc_footprint *footprint) {
    size_t kept = 0;
    for (size_t i = 0; i < suspects->count; i++) {
        for (unsigned j = 0; j < footprint->count; j++)
            if (suspects->items[i].line == footprint->parts[j].line)
                suspects->items[i].earlier.bytes &= ~footprint->parts[j].bytes;
        if (suspects->items[i].earlier.bytes)
            suspects->items[kept++] = suspects->items[i];
    }
    suspects->count = kept;
}

static void look_for_race(visit *self, const qc_touches *touches, const qc_line_history *history,
                          const qc_line_part *part) {
    /* A flag in LDS is polled with loads, so there a write before an update is taken for a first value. */
    if (self->acquires &&
        !(self->is_recorded && qc_has_first_value(self->actor, touches, history, part->bytes, self->in_lds)))
        qc_acquire(self->actor, touches, history, part->bytes);
    if (!self->is_recorded)
        return;
    qc_touch earlier = qc_find_race(self->actor, touches, history, self->deed, part->bytes);
    if (earlier.bytes)
        judge(self, part->line, earlier);
}

static inline void visit_line(visit *self, qc_touches *touches, qc_line_history *history,
                              const qc_line_part *part) {
    if (!self->acquires && qc_try_touch(self->actor, touches, history, self->deed, part->bytes))
        return;
    look_for_race(self, touches, history, part);
    if (self->is_recorded)
        qc_record_touch(self->actor, touches, history, self->deed, part->bytes);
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

static inline void visit_global(visit *self, const qc_footprint *footprint) {
    qc_checker *checker = self->wave->group->checker;
    for (const qc_line_part *part = footprint->parts, *end = part + footprint->count; part < end; part++)
        visit_line(self, &checker->touches, global_history(checker, part->line), part);
}

/* ---- LDS ---- */

/* LLVM widens an aligned load, which may take it a little past the end. */
static uint64_t end_of_lds(const qc_dispatch *dispatch, const qc_tapped_access *access) {
    enum { WIDENING = 16 };
    uint64_t end = dispatch->lds_asked;
    return access->kind == QC_ACCESS_LOAD ? qc_round_up(end, WIDENING) : end;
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
        qc_sighting *sighting = qc_sight_here(now, QC_BUG_BOUNDS, now->step->site->offset);
        if (!sighting)
            return;
        sighting->space = QC_SPACE_LDS;
        sighting->address = address;
        sighting->cause = qc_format(checker->arena,
                                    "lane %d %s %u byte%s at 0x%" PRIx64 ", past the group's %u bytes of LDS",
                                    lane, access->kind == QC_ACCESS_LOAD ? "reads" : "writes", access->size,
                                    access->size == 1 ? "" : "s", address, checker->dispatch->lds_asked);
        return;
    }
}

/* Takes what lies past the end out of a footprint. Returns whether there was any. */
static inline bool cut_to_lds(qc_footprint *footprint, uint64_t end) {
    bool is_past = false;
    for (unsigned i = footprint->count; i-- > 0;) {
        qc_line_part *part = &footprint->parts[i];
        if (part->line < end / QC_LINE_BYTES)
            continue;
        uint64_t inside = part->line == end / QC_LINE_BYTES ? qc_mask(end % QC_LINE_BYTES) : 0;
        is_past |= (part->bytes & ~inside) != 0;
        part->bytes &= inside;
        if (!part->bytes)
            *part = footprint->parts[--footprint->count];
    }
    return is_past;
}

/* The interval that the wave's accesses belong to now. */
static inline qc_lds_interval *open_interval(const qc_checked_wave *wave) {
    uint32_t barrier = wave->signalled + 1;
    qc_lds_interval *interval = &wave->group->intervals[barrier % 2];
    if (interval->barrier == barrier)
        return interval;
    const qc_checker *checker = wave->group->checker;
    if (!interval->lines)
        interval->lines =
            QC_NEW_ARRAY(checker->arena, qc_line_history, checker->dispatch->lds_size / QC_LINE_BYTES + 1);
    interval->barrier = barrier;
    qc_forget_touches(&interval->touches);
    return interval;
}

static inline qc_line_history *lds_history(const qc_lds_interval *interval, uint64_t line) {
    qc_line_history *history = &interval->lines[line];
    if (history->stamp != interval->barrier) {
        memset(history, 0, sizeof *history);
        history->stamp = interval->barrier;
    }
    return history;
}

static inline void visit_lds_lines(visit *self, const qc_line_part *parts, unsigned count) {
    qc_lds_interval *interval = open_interval(self->wave);
    const qc_lds_interval *other = &self->wave->group->intervals[(interval->barrier + 1) % 2];
    bool overlaps_other = other->barrier > self->wave->passed;
    for (const qc_line_part *part = parts; part < parts + count; part++) {
        if (overlaps_other && other->lines[part->line].stamp == other->barrier)
            look_for_race(self, &other->touches, &other->lines[part->line], part);
        visit_line(self, &interval->touches, lds_history(interval, part->line), part);
    }
}

static void drop_finished(qc_checked_wave *wave) {
    size_t kept = 0;
    for (size_t i = 0; i < wave->open.count; i++)
        if (!qc_is_finished(wave->tracked, wave->open.items[i].queue, wave->open.items[i].ticket))
            wave->open.items[kept++] = wave->open.items[i];
    wave->open.count = kept;
}

static void leave_open(const qc_moment *now, uint32_t deed, uint64_t lanes, const qc_footprint *footprint) {
    qc_checked_wave *wave = now->wave;
    const qc_tap *tap = now->step->taps[0];
    const qc_tapped_count *count = tap->counts.items, *end = count + tap->counts.count;
    while (count < end && !qc_count_covers(count, now->tapped, lanes))
        count++;
    if (count == end)
        return;
    if (wave->open.count + footprint->count > wave->open.capacity)
        drop_finished(wave);
    uint64_t ticket = wave->tracked->queues[count->queue].issued;
    for (const qc_line_part *part = footprint->parts; part < footprint->parts + footprint->count; part++)
        QC_PUSH(wave->group->checker->arena, &wave->open,
                (qc_open_access){{part->line, part->bytes}, ticket, deed, count->queue});
}

static inline void visit_lds(visit *self, qc_footprint *footprint) {
    const qc_moment *now = self->now;
    if (cut_to_lds(footprint, end_of_lds(qc_checker_at(now)->dispatch, self->access)))
        report_past_lds(now, self->access, self->lanes);
    if (now->wave->tracked->landings)
        qc_check_lds_awaited(now, self->access, self->lanes);
    visit_lds_lines(self, footprint->parts, footprint->count);
    if (self->is_recorded && !now->step->is_settled)
        leave_open(now, self->deed, self->lanes, footprint);
}

void qc_carry_over(qc_checked_wave *wave) {
    drop_finished(wave);
    for (size_t i = 0; i < wave->open.count; i++) {
        const qc_open_access *open = &wave->open.items[i];
        visit self = {
            .wave = wave, .actor = &wave->actor, .deed = open->deed, .in_lds = true, .is_recorded = true};
        qc_take_turn(self.actor);
        visit_lds_lines(&self, &open->part, 1);
    }
}

/* ---- Any access ---- */

/* A coherent load only acquires, and a coherent store is an update. */
static inline void check_races(const qc_moment *now, const qc_tapped_access *access, uint64_t lanes,
                               qc_footprint *footprint) {
    const qc_step_plan *step = now->step;
    qc_checked_wave *wave = now->wave;
    bool loads = access->kind == QC_ACCESS_LOAD, in_lds = access->space == QC_SPACE_LDS;
    bool is_atomic = access->kind == QC_ACCESS_ATOMIC || step->is_coherent;
    qc_touch_kind change = is_atomic ? QC_TOUCH_UPDATES : QC_TOUCH_WRITES;
    visit self = {.wave = wave,
                  .actor = in_lds ? &wave->actor : &wave->group->actor,
                  .now = now,
                  .access = access,
                  .lanes = lanes,
                  .deed = (uint32_t)step->site->offset + (loads ? QC_TOUCH_READS : change),
                  .in_lds = in_lds,
                  .acquires = is_atomic && (loads || step->result_count),
                  .is_recorded = !(loads && is_atomic)};
    qc_take_turn(self.actor);
    if (in_lds)
        visit_lds(&self, footprint);
    else
        visit_global(&self, footprint);
    if (is_atomic && !loads) {
        acquit(suspects_of(&self), footprint);
        qc_release(self.actor);
    }
    if (!in_lds && loads)
        return;
    wave->has_worked = true;
    if (lanes & wave->absent_lanes)
        qc_report_absent_lane(now, __builtin_ctzll(lanes & wave->absent_lanes));
}

/* For LDS and scratch. Returns whether the access loads a byte that is undefined. */
static inline bool check_contents(qc_checked_wave *wave, const qc_tapped_access *access,
                                  const qc_footprint *footprint) {
    const qc_memory_contents *contents = qc_contents_in(wave, access->space);
    uint64_t undefined = 0;
    for (const qc_line_part *part = footprint->parts, *end = part + footprint->count; part < end; part++) {
        qc_line_contents *line = qc_line_contents_at(wave, contents, part->line);
        if (line && access->kind == QC_ACCESS_STORE)
            line->defined |= part->bytes;
        else if (line)
            undefined |= part->bytes & ~line->defined;
    }
    return undefined != 0;
}

/* ---- Plain loads ----
 * They are most of all accesses, and these fast paths take those that have nothing to report. Each returns
 * false at the first line that needs more, and what it has done until then may be done again. */

static inline bool try_global_load(qc_checked_group *group, uint32_t deed, const qc_footprint *footprint) {
    qc_checker *checker = group->checker;
    qc_take_turn(&group->actor);
    for (const qc_line_part *part = footprint->parts, *end = part + footprint->count; part < end; part++)
        if (!qc_try_read(&group->actor, &checker->touches, global_history(checker, part->line), deed,
                         part->bytes))
            return false;
    return true;
}

static inline bool try_lds_load(const qc_moment *now, uint32_t deed, uint64_t lanes,
                                const qc_footprint *footprint) {
    qc_checked_wave *wave = now->wave;
    const qc_checked_group *group = wave->group;
    qc_lds_interval *interval = open_interval(wave);
    if (group->intervals[wave->signalled % 2].barrier > wave->passed || wave->tracked->landings ||
        wave->absent_lanes)
        return false;
    qc_take_turn(&wave->actor);
    for (const qc_line_part *part = footprint->parts, *end = part + footprint->count; part < end; part++) {
        /* Only a bug makes a byte past the end of LDS defined. */
        uint64_t line = part->line, bytes = part->bytes;
        if (line >= group->lds.count || group->lds.lines[line].group != group->serial ||
            bytes & ~group->lds.lines[line].defined)
            return false;
        if (!qc_try_read(&wave->actor, &interval->touches, lds_history(interval, line), deed, bytes))
            return false;
    }
    if (!now->step->is_settled)
        leave_open(now, deed, lanes, footprint);
    wave->has_worked = true;
    return true;
}

/* ---- Instructions ---- */

__attribute__((noinline)) static bool check_access(const qc_moment *now, const qc_tapped_access *access,
                                                   uint64_t lanes, qc_footprint *footprint) {
    if (access->space != QC_SPACE_SCRATCH)
        check_races(now, access, lanes, footprint);
    return access->space != QC_SPACE_GLOBAL && check_contents(now->wave, access, footprint);
}

bool qc_check_accesses(const qc_moment *now) {
    const qc_step_plan *step = now->step;
    qc_checked_group *group = now->wave->group;
    qc_checker *checker = group->checker;
    const qc_tap *tap = step->taps[0];
    qc_footprint *footprint = &checker->footprint;
    uint32_t reading = (uint32_t)step->site->offset + QC_TOUCH_READS;
    bool loads_undefined = false;
    for (size_t i = 0; i < tap->accesses.count; i++) {
        const qc_tapped_access *access = &tap->accesses.items[i];
        uint64_t lanes = qc_tapped_word(now->tapped, access->lanes_at);
        /* No kernel can write the launch's own memory, such as its arguments. */
        bool is_constant =
            !access->is_varying && qc_tapped_word(now->tapped, access->low_at) - QC_KERNARG_ADDRESS <
                                       QC_RESERVED_END - QC_KERNARG_ADDRESS;
        if (!lanes || is_constant)
            continue;
        qc_find_footprint(checker->arena, &step->footprints[i], access, now->tapped, lanes, footprint);
        bool is_plain_load = access->kind == QC_ACCESS_LOAD && !step->is_coherent;
        if (is_plain_load && access->space == QC_SPACE_GLOBAL && try_global_load(group, reading, footprint))
            continue;
        if (is_plain_load && access->space == QC_SPACE_LDS && try_lds_load(now, reading, lanes, footprint))
            continue;
        loads_undefined |= check_access(now, access, lanes, footprint);
    }
    return loads_undefined;
}
