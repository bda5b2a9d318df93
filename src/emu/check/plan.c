#include "emu/check/plan.h"

#include <string.h>

#include "emu/check/polls.h"

qc_plans *qc_plans_new(qc_arena *arena, qc_code *code) {
    qc_plans *plans = QC_NEW(arena, qc_plans);
    *plans =
        (qc_plans){arena, code, QC_NEW_ARRAY(arena, qc_run_plan **, code->size / 4 / QC_PLANS_IN_PAGE + 1)};
    return plans;
}

/* ---- Registers ---- */

int qc_checked_cell(const qc_instruction *instruction, qc_location location, unsigned word) {
    unsigned cell = QC_CHECKED_CELLS;
    if (qc_is_operand(location)) {
        const qc_operand *operand = qc_instruction_operand(instruction, location);
        if (operand->file != QC_FILE_CONSTANT && qc_operand_has_word(operand, word))
            cell = operand->index + word + (operand->file == QC_FILE_SGPR ? QC_CELL_SGPR : 0);
    } else if (qc_locations[location].kind == QC_LOCATION_STATE && location != QC_AT_PC) {
        cell = qc_cell_at(location, word);
    }
    return cell < QC_CHECKED_CELLS ? (int)cell : QC_NO_CELL;
}

static qc_cell_sets *sets_of(qc_arena *arena, qc_step_plan *step, unsigned word) {
    for (size_t i = 0; i < step->sets.count; i++)
        if (step->sets.items[i].word == word)
            return &step->sets.items[i];
    QC_PUSH(arena, &step->sets, (qc_cell_sets){.word = word});
    return &step->sets.items[step->sets.count - 1];
}

static qc_cell_use *use_of(qc_arena *arena, qc_step_plan *step, unsigned cell) {
    for (size_t i = 0; i < step->uses.count; i++)
        if (step->uses.items[i].cell == cell)
            return &step->uses.items[i];
    QC_PUSH(arena, &step->uses, (qc_cell_use){.cell = (uint16_t)cell});
    return &step->uses.items[step->uses.count - 1];
}

static void add_use(qc_arena *arena, qc_step_plan *step, unsigned cell, const qc_word_use *use) {
    qc_cell_sets *sets = sets_of(arena, step, cell / 64);
    uint64_t bit = (uint64_t)1 << cell % 64;
    sets->used |= bit;
    if (use->halves_read && !step->is_opaque)
        sets->reads |= bit;
    if (use->halves_written && (use->writes_idle_lanes || !qc_is_vgpr_cell(cell)))
        sets->sets_all |= bit;
    else if (use->halves_written)
        sets->sets_active |= bit;
    qc_cell_use *whole = use_of(arena, step, cell);
    whole->halves_read |= use->halves_read;
    whole->halves_written |= use->halves_written;
}

/* It is not known which register such a write sets, so from then on they all count as written. */
static void set_all(qc_arena *arena, qc_step_plan *step, unsigned first, unsigned count) {
    for (unsigned word = first / 64; word < (first + count) / 64; word++)
        sets_of(arena, step, word)->sets_all = UINT64_MAX;
}

static void add_uses(qc_arena *arena, qc_step_plan *step, unsigned part) {
    const qc_tap *tap = step->taps[part];
    const qc_instruction *instruction = &step->site->decoded.parts[part].instruction;
    for (size_t i = 0; i < tap->uses.count; i++) {
        const qc_word_use *use = &tap->uses.items[i];
        int cell = qc_checked_cell(instruction, use->location, use->word);
        bool is_moved = step->site->indexed && qc_is_vgpr_cell((unsigned)cell);
        if (cell != QC_NO_CELL && !is_moved)
            add_use(arena, step, (unsigned)cell, use);
    }
    if (tap->sets_any_vgpr || step->site->indexed)
        set_all(arena, step, 0, QC_VGPR_COUNT);
    if (tap->sets_any_sgpr)
        set_all(arena, step, QC_CELL_SGPR, QC_SGPR_COUNT);
}

static void put_results_first(qc_step_plan *step) {
    qc_cell_use *uses = step->uses.items;
    for (size_t i = 0; i < step->uses.count; i++) {
        const qc_cell_use use = uses[i];
        if (!use.halves_written)
            continue;
        uses[i] = uses[step->result_count];
        uses[step->result_count++] = use;
    }
}

/* ---- Steps ---- */

static bool is_coherent(qc_code *code, const qc_site *site, const qc_tap *tap) {
    const qc_tapped_access *access = tap->accesses.items;
    if (tap->accesses.count == 1 && access->space == QC_SPACE_LDS && access->kind == QC_ACCESS_LOAD)
        return qc_is_poll(code, site);
    uint64_t bits = 0;
    memcpy(&bits, code->bytes + site->offset,
           site->decoded.size < sizeof bits ? site->decoded.size : sizeof bits);
    return (bits & tap->coherent_bits) != 0;
}

/* Moves *tapped_at past the step's buffers. */
static qc_step_plan plan_step(const qc_plans *plans, const qc_site *site, unsigned *tapped_at) {
    qc_step_plan step = {.site = site, .tapped_at = *tapped_at, .is_opaque = site->indexed};
    for (unsigned i = 0; i < site->decoded.part_count; i++) {
        const qc_tap *tap = qc_tap_of(plans->code->machine, site->variants[i]);
        step.taps[i] = tap;
        step.is_opaque |= tap->sets_any_vgpr || tap->sets_any_sgpr;
        *tapped_at += tap->size;
        add_uses(plans->arena, &step, i);
    }
    const qc_tap *first = qc_tap_of(plans->code->machine, site->variants[0]);
    put_results_first(&step);
    step.memo = QC_NEW(plans->arena, struct qc_doubt_memo *);
    step.is_quiet = qc_is_quiet(first);
    step.only_counts = !step.sets.count && !first->accesses.count && first->event_at == QC_NOT_TAPPED;
    step.is_coherent = is_coherent(plans->code, site, first);
    step.footprints = QC_NEW_ARRAY(plans->arena, qc_footprint_cache, first->accesses.count);
    return step;
}

static void add_to_stretch(qc_arena *arena, qc_step_plan *stretch, const qc_step_plan *step) {
    for (size_t i = 0; i < step->sets.count; i++) {
        const qc_cell_sets *added = &step->sets.items[i];
        qc_cell_sets *sets = sets_of(arena, stretch, added->word);
        sets->used |= added->used;
        sets->reads |= added->reads & ~(sets->sets_active | sets->sets_all);
        sets->sets_active |= added->sets_active;
        sets->sets_all |= added->sets_all;
    }
    stretch->is_opaque |= step->is_opaque;
    QC_PUSH(arena, &stretch->stretch, *step);
}

static void add_step(qc_arena *arena, qc_run_plan *plan, const qc_step_plan *step) {
    if (!step->is_quiet) {
        QC_PUSH(arena, &plan->steps, *step);
        return;
    }
    if (step->sets.count == 0)
        return;
    if (plan->steps.count == 0 || !plan->steps.items[plan->steps.count - 1].is_quiet)
        QC_PUSH(arena, &plan->steps, (qc_step_plan){.is_quiet = true});
    add_to_stretch(arena, &plan->steps.items[plan->steps.count - 1], step);
}

/* ---- Runs ---- */

static bool uses_result(const qc_step_plan *step, const qc_step_plan *load) {
    for (const qc_cell_sets *sets = step->sets.items; sets < step->sets.items + step->sets.count; sets++)
        for (size_t i = 0; i < load->result_count; i++) {
            unsigned cell = load->uses.items[i].cell;
            if (sets->word == cell / 64 && sets->used >> cell % 64 & 1)
                return true;
        }
    return false;
}

/* Whether a step waits for an access that has so many later ones in its queue. */
static bool waits_for(const qc_step_plan *step, const uint8_t *tapped, unsigned queue, uint64_t later) {
    const qc_tap *tap = step->taps[0];
    for (size_t i = 0; i < tap->waits.count; i++)
        if (tap->waits.items[i].counter == queue / 2 &&
            qc_tapped_word(tapped, (int)step->tapped_at + tap->waits.items[i].most_at) <=
                (queue % 2 ? later : 0))
            return true;
    return false;
}

/* Compilers mostly wait within the same run. The checker then need not keep the access in mind. */
static bool is_settled(const qc_step_plan *access, const qc_step_plan *end, const uint8_t *tapped) {
    if (access->is_quiet || access->taps[0]->counts.count != 1)
        return false;
    unsigned queue = access->taps[0]->counts.items[0].queue;
    uint64_t later = 0;
    for (const qc_step_plan *step = access + 1; step < end && !uses_result(step, access); step++) {
        if (step->is_quiet)
            continue;
        if (step->taps[0]->event_at != QC_NOT_TAPPED)
            return false;
        if (waits_for(step, tapped, queue, later))
            return true;
        later += qc_counts_in(step->taps[0], queue);
    }
    return false;
}

qc_run_plan *qc_add_plan(qc_plans *plans, uint64_t offset, uint32_t mode, uint32_t count,
                         const uint8_t *tapped) {
    qc_run_plan ***page = &plans->pages[offset / 4 / QC_PLANS_IN_PAGE];
    if (!*page)
        *page = QC_NEW_ARRAY(plans->arena, qc_run_plan *, QC_PLANS_IN_PAGE);
    qc_run_plan **first = &(*page)[offset / 4 % QC_PLANS_IN_PAGE];
    qc_run_plan *plan = QC_NEW(plans->arena, qc_run_plan);
    *plan = (qc_run_plan){.mode = mode, .count = count, .next = *first};
    unsigned tapped_at = 0;
    for (uint32_t i = 0; i < count; i++) {
        const qc_site *site = qc_fetch(plans->code, plans->code->address + offset, mode);
        const qc_step_plan step = plan_step(plans, site, &tapped_at);
        add_step(plans->arena, plan, &step);
        offset += site->decoded.size;
    }
    for (size_t i = 0; i < plan->steps.count; i++)
        plan->steps.items[i].is_settled =
            is_settled(&plan->steps.items[i], plan->steps.items + plan->steps.count, tapped);
    *first = plan;
    return plan;
}
