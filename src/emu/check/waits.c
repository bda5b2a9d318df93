/* A load's result is in its register at once, so the kernel goes on as if it had waited. After a report the
 * counter does too, since one missing wait mostly covers several loads. */
#include "emu/check/state.h"

/* The place in the load's lists of a queue in which it is unfinished; or -1. */
static inline int unfinished_count(const qc_checked_wave *wave, const qc_awaited *load) {
    for (int i = 0; i < QC_MOST_COUNTS; i++)
        if (!qc_is_finished(wave->tracked, load->queues[i], load->tickets[i]))
            return i;
    return -1;
}

bool qc_any_is_awaited(qc_checked_wave *wave, unsigned word, uint64_t cells) {
    for (uint64_t rest = cells; rest; rest &= rest - 1)
        if (unfinished_count(wave, &wave->loads[64 * word + (unsigned)__builtin_ctzll(rest)]) < 0)
            wave->awaited[word] &= ~(rest & -rest);
    return (wave->awaited[word] & cells) != 0;
}

/* `cell` is QC_NO_CELL for LDS. */
static qc_sighting *report(const qc_moment *now, uint64_t load, unsigned queue, bool reads, int cell) {
    qc_checker *checker = qc_checker_at(now);
    qc_sighting *sighting = qc_sight_here(now, QC_BUG_WAIT, load);
    if (!sighting)
        return NULL;
    const char *what = cell == QC_NO_CELL ? "LDS" : qc_cell_name(checker->arena, (unsigned)cell);
    sighting->cause =
        qc_format(checker->arena, "it %s %s before the load into it has been waited for, with %s%s",
                  reads ? "reads" : "overwrites", what, checker->dispatch->code->machine->counters[queue / 2],
                  queue % 2 ? "" : " at 0");
    sighting->other_role = "the load";
    sighting->other = qc_place_in(now->wave, load);
    return sighting;
}

/* Takes all that came before the instruction at hand in a queue to be finished. */
static void forgive(const qc_moment *now, unsigned number) {
    qc_queue *queue = &now->wave->tracked->queues[number];
    queue->finished = queue->issued - qc_counts_in(now->step->taps[0], number);
}

static void check_use(const qc_moment *now, const qc_cell_use *use) {
    const qc_tap *tap = now->step->taps[0];
    const qc_awaited *load = &now->wave->loads[use->cell];
    int count = unfinished_count(now->wave, load);
    bool sees_lanes = !qc_is_vgpr_cell(use->cell) || tap->sees_idle_lanes || load->lanes & now->exec;
    if (count < 0 || !sees_lanes || !((use->halves_read | use->halves_written) & load->halves))
        return;
    unsigned queue = load->queues[count];
    bool reads = use->halves_read & load->halves;
    if (!reads && queue % 2 && qc_counts_in(tap, queue))
        return; /* a later load of the same queue lands later */
    report(now, load->offset, queue, reads, use->cell);
    forgive(now, queue);
}

void qc_check_registers_awaited(const qc_moment *now) {
    for (size_t i = 0; i < now->step->uses.count; i++) {
        const qc_cell_use *use = &now->step->uses.items[i];
        if (now->wave->awaited[use->cell / 64] >> use->cell % 64 & 1)
            check_use(now, use);
    }
}

/* Whether an access reaches one of a landing's bytes. If so, *address is the access's. */
static bool overlaps(const qc_landing *landing, const qc_tapped_access *access, const uint8_t *tapped,
                     uint64_t lanes, uint64_t *address) {
    for (unsigned i = 0; i < landing->run_count; i++)
        for (uint64_t rest = lanes; rest; rest &= rest - 1) {
            *address = qc_tapped_address(access, tapped, (unsigned)__builtin_ctzll(rest));
            if (*address + access->size > landing->runs[i].address &&
                *address < landing->runs[i].address + landing->runs[i].size)
                return true;
        }
    return false;
}

void qc_check_lds_awaited(const qc_moment *now, const qc_tapped_access *access, uint64_t lanes) {
    const qc_tracked_wave *tracked = now->wave->tracked;
    for (const qc_landing *landing = tracked->landings; landing; landing = landing->next) {
        uint64_t address = 0;
        if (qc_is_finished(tracked, landing->queue, landing->ticket) ||
            qc_counts_in(now->step->taps[0], landing->queue) ||
            !overlaps(landing, access, now->tapped, lanes, &address))
            continue;
        qc_sighting *sighting =
            report(now, landing->site->offset, landing->queue, access->kind == QC_ACCESS_LOAD, QC_NO_CELL);
        if (sighting) {
            sighting->space = QC_SPACE_LDS;
            sighting->address = address;
        }
        forgive(now, landing->queue);
    }
}

/* The ticket of the instruction at hand, if one of its counts covers any of its result; or 0. */
static inline uint64_t ticket_for_result(const qc_moment *now, size_t number) {
    const qc_tap *tap = now->step->taps[0];
    if (number >= tap->counts.count || !qc_count_covers(&tap->counts.items[number], now->tapped, UINT64_MAX))
        return 0;
    return now->wave->tracked->queues[tap->counts.items[number].queue].issued;
}

void qc_await_results(const qc_moment *now) {
    _Static_assert(QC_MOST_COUNTS == 2, "there is a first count and a last");
    const qc_step_plan *step = now->step;
    const qc_tap *tap = step->taps[0];
    qc_checked_wave *wave = now->wave;
    uint64_t first = ticket_for_result(now, 0), last = ticket_for_result(now, 1);
    for (const qc_cell_use *use = step->uses.items, *end = use + step->result_count; use < end; use++) {
        qc_awaited *load = &wave->loads[use->cell];
        load->lanes = now->exec;
        load->tickets[0] = first;
        load->tickets[1] = last;
        load->offset = (uint32_t)step->site->offset;
        load->queues[0] = (uint8_t)tap->counts.items[0].queue;
        load->queues[1] = (uint8_t)tap->counts.items[tap->counts.count - 1].queue;
        load->halves = use->halves_written;
        wave->awaited[use->cell / 64] |= (uint64_t)1 << use->cell % 64;
    }
}
