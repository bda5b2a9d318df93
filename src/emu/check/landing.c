/* A load into LDS runs as its pseudocode says, and so lands at once. The bytes that it will overwrite are
 * saved before, and afterwards they are exchanged with the new ones, which are then kept until their wait. */
#include <string.h>

#include "emu/check/tracker.h"

static uint8_t *lds_of(const qc_wave *wave) {
    qc_window window = {0};
    wave->host.find(wave->host.context, QC_SPACE_LDS, 0, &window);
    return window.bytes;
}

/* The pseudocode drops the words that lie past the end of LDS. */
static void find_runs(qc_landing *landing, const qc_tapped_access *access, const uint8_t *tapped,
                      uint32_t lds_size) {
    uint64_t end = UINT64_MAX;
    landing->run_count = 0;
    for (uint64_t rest = qc_tapped_word(tapped, access->lanes_at); rest; rest &= rest - 1) {
        uint64_t address = qc_tapped_address(access, tapped, (unsigned)__builtin_ctzll(rest));
        if (address >= lds_size)
            continue;
        uint32_t size = address + access->size > lds_size ? lds_size - (uint32_t)address : access->size;
        if (address != end) {
            landing->runs[landing->run_count].address = (uint32_t)address;
            landing->runs[landing->run_count++].size = 0;
        }
        landing->runs[landing->run_count - 1].size += size;
        end = address + size;
    }
}

static void read_runs(const qc_landing *landing, const uint8_t *lds, uint8_t *bytes) {
    for (unsigned i = 0; i < landing->run_count; bytes += landing->runs[i++].size)
        memcpy(bytes, lds + landing->runs[i].address, landing->runs[i].size);
}

static void write_runs(const qc_landing *landing, uint8_t *lds, const uint8_t *bytes) {
    for (unsigned i = 0; i < landing->run_count; bytes += landing->runs[i++].size)
        memcpy(lds + landing->runs[i].address, bytes, landing->runs[i].size);
}

static qc_landing *add_landing(qc_tracker *tracker, qc_tracked_wave *wave) {
    qc_landing *landing = tracker->spare_landings, **end = &wave->landings;
    if (landing)
        tracker->spare_landings = landing->next;
    else
        landing = QC_NEW(tracker->arena, qc_landing);
    while (*end)
        end = &(*end)->next;
    landing->next = NULL;
    *end = landing;
    return landing;
}

void qc_begin_landing(qc_tracker *tracker, qc_tracked_wave *wave, const qc_step_plan *step,
                      const uint8_t *tapped) {
    const qc_tap *tap = step->taps[0];
    if (tap->counts.count == 0)
        return; /* no wait could cover it */
    for (size_t i = 0; i < tap->accesses.count; i++) {
        const qc_tapped_access *access = &tap->accesses.items[i];
        if (access->space != QC_SPACE_LDS || access->kind != QC_ACCESS_STORE)
            continue;
        qc_landing *landing = add_landing(tracker, wave);
        landing->site = step->site;
        landing->queue = tap->counts.items[0].queue;
        landing->ticket = wave->queues[landing->queue].issued;
        landing->is_held_back = false;
        find_runs(landing, access, tapped, wave->wave->lds_size);
        read_runs(landing, lds_of(wave->wave), landing->bytes);
    }
}

void qc_hold_back_landings(const qc_tracked_wave *wave) {
    for (qc_landing *landing = wave->landings; landing; landing = landing->next) {
        if (landing->is_held_back)
            continue;
        uint8_t *lds = lds_of(wave->wave), loaded[sizeof landing->bytes];
        read_runs(landing, lds, loaded);
        write_runs(landing, lds, landing->bytes);
        memcpy(landing->bytes, loaded, sizeof loaded);
        landing->is_held_back = true;
    }
}

void qc_land(qc_tracker *tracker, qc_tracked_wave *wave) {
    for (qc_landing **link = &wave->landings; *link;) {
        qc_landing *landing = *link;
        if (!qc_is_finished(wave, landing->queue, landing->ticket)) {
            link = &landing->next;
            continue;
        }
        write_runs(landing, lds_of(wave->wave), landing->bytes);
        *link = landing->next;
        landing->next = tracker->spare_landings;
        tracker->spare_landings = landing;
    }
}
