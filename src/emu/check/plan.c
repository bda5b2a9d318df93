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
    step->has_result |= use->halves_written != 0;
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
    step.is_quiet = qc_is_quiet(first);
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

qc_run_plan *qc_add_plan(qc_plans *plans, uint64_t offset, uint32_t mode, uint32_t count) {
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
    *first = plan;
    return plan;
}
