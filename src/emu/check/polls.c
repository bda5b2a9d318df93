#include "emu/check/polls.h"

#include "emu/check/plan.h"

enum { LONGEST_POLL = 24 /* instructions */ };

typedef struct {
    qc_code *code;
    const qc_site *sites[LONGEST_POLL];
    unsigned count;
} loop;

/* The site at an offset, if it can run, stores nothing and is no barrier; or else NULL. */
static const qc_site *harmless_site(qc_code *code, uint64_t offset, uint32_t mode) {
    const qc_site *site = qc_fetch(code, code->address + offset, mode);
    if (!site || site->refusal || site->skipped || site->variants[0]->lowered->signature.stores)
        return NULL;
    return qc_tap_of(code->machine, site->variants[0])->event_at == QC_NOT_TAPPED ? site : NULL;
}

static const qc_site *next_site(qc_code *code, const qc_site *site) {
    return harmless_site(code, site->offset + site->decoded.size, site->mode);
}

static bool find_loop(loop *found, const qc_site *load) {
    const qc_site *last = load;
    for (unsigned i = 0; !last->decoded.has_target || last->decoded.target > (int64_t)load->offset; i++) {
        last = next_site(found->code, last);
        if (!last || i == LONGEST_POLL)
            return false;
    }
    const qc_site *site = harmless_site(found->code, (uint64_t)last->decoded.target, load->mode);
    for (; site && found->count < LONGEST_POLL; site = next_site(found->code, site)) {
        found->sites[found->count++] = site;
        if (site == last)
            return true;
    }
    return false;
}

/* Whether a site reads any of the cells that vary. If `passes_on`, what it writes then varies just if so. */
static bool follow(const loop *self, const qc_site *site, bool *varies, bool passes_on) {
    bool reads_any = false;
    for (unsigned writing = 0; writing < 2; writing++)
        for (unsigned part = 0; part < site->decoded.part_count; part++) {
            const qc_tap *tap = qc_tap_of(self->code->machine, site->variants[part]);
            for (const qc_word_use *use = tap->uses.items; use < tap->uses.items + tap->uses.count; use++) {
                int cell = qc_checked_cell(&site->decoded.parts[part].instruction, use->location, use->word);
                if (cell == QC_NO_CELL || cell == QC_CELL_EXEC || cell == QC_CELL_EXEC + 1)
                    continue;
                reads_any |= !writing && use->halves_read && varies[cell];
                if (writing && use->halves_written)
                    varies[cell] = reads_any || !passes_on;
            }
        }
    return reads_any;
}

/* All that the loop writes may vary from round to round, until it is written again from what does not. */
bool qc_is_poll(qc_code *code, const qc_site *load) {
    loop self = {.code = code};
    if (!find_loop(&self, load))
        return false;
    bool varies[QC_CHECKED_CELLS] = {0};
    for (unsigned i = 0; i < self.count; i++)
        follow(&self, self.sites[i], varies, false);
    for (unsigned i = 0; i < self.count; i++) {
        bool reads_what_varies = follow(&self, self.sites[i], varies, true);
        if (self.sites[i] == load)
            return !reads_what_varies;
    }
    return false;
}
