/* A load's result is in its register at once, so the kernel goes on as if it had waited. After a report the
 * counter does too, since one missing wait mostly covers several loads. */
#include "emu/check/state.h"

/* The place in the load's lists of a queue in which it is unfinished; or -1. */
static inline int unfinished_count(const qc_checked_wave *wave, const qc_awaited *load) {
    for (int i = 0; i < load->count; i++)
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

static bool counts_in(const qc_tap *tap, unsigned queue) {
    for (size_t i = 0; i < tap->counts.count; i++)
        if (tap->counts.items[i].queue == queue)
            return true;
    return false;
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
    queue->finished = queue->issued - counts_in(now->step->taps[0], number);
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
    if (!reads && queue % 2 && counts_in(tap, queue))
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
            counts_in(now->step->taps[0], landing->queue) ||
            !overlaps(landing, access, now->tapped, lanes, &address))
            continue;
        qc_sighting *sighting =
            report(now, landing->site->offset, landing->queue, access->kind == QC_ACCESS_LOAD, QC_NO_CELL);
        if (sighting)
            sighting->address = address;
        forgive(now, landing->queue);
    }
}

void qc_await_results(const qc_moment *now) {
    const qc_step_plan *step = now->step;
    const qc_tap *tap = step->taps[0];
    qc_checked_wave *wave = now->wave;
    qc_awaited load = {.lanes = now->exec, .offset = (uint32_t)step->site->offset};
    for (size_t i = 0; i < tap->counts.count; i++) {
        const qc_tapped_count *count = &tap->counts.items[i];
        if (!count->covers_any ||
            (count->lanes_at != QC_NOT_TAPPED && !qc_tapped_word(now->tapped, count->lanes_at)))
            continue;
        load.queues[load.count] = (uint8_t)count->queue;
        load.tickets[load.count++] = wave->tracked->queues[count->queue].issued;
    }
    for (size_t i = 0; i < step->uses.count; i++) {
        const qc_cell_use *use = &step->uses.items[i];
        if (!use->halves_written)
            continue;
        wave->loads[use->cell] = load;
        wave->loads[use->cell].halves = use->halves_written;
        wave->awaited[use->cell / 64] |= (uint64_t)1 << use->cell % 64;
    }
}
