/* A block is cut into segments. Each is joined, rewritten by speculate.c, and then emitted in this order:
 *
 *   loads and arithmetic -> the checks -> stores and arithmetic -> the live registers are written back
 *
 * Nothing that is live has changed before the checks, so a set check or a failed load just leaves at the
 * segment's start, and the lower tiers retry from there. A retry after an effect (a store, an atomic or a
 * barrier's signal) would repeat or lose it. So an instruction that follows an effect is not speculative,
 * which leaves it no checks, and a load starts a new segment. retry_label, the only way to a retry, verifies
 * this.
 *
 * In strips (strips.h), the arithmetic and the VGPRs' writes all come between the loads and the stores. */
#include "emu/jit/builder.h"

#include <assert.h>

#include "codegen/handler.h"
#include "codegen/transfer.h"
#include "emu/jit/checks.h"
#include "emu/jit/cuts.h"
#include "emu/jit/guesses.h"
#include "emu/jit/runtime.h"
#include "emu/jit/speculate.h"
#include "emu/jit/strips.h"
#include "emu/jit/taps.h"

typedef struct {
    const qc_vertex *vertex;
    bool speculative;
    qc_effects exact;
    qc_fast_effects fast;
} instruction;

/* One segment, on its way to LLVM. */
typedef struct {
    qc_region_builder *builder;
    qc_arena *arena;
    instruction instructions[QC_LONGEST_SEGMENT];
    unsigned count;
    bool is_lane_local, has_atomic;
    bool is_full; /* as in qc_segment */

    /* The rewritten terms. */
    qc_terms *terms;
    qc_term active;
    qc_term pc;                       /* where the last instruction sends control, if that is not fixed */
    qc_term results[QC_REGION_CELLS]; /* of the registers that are written back */
    bool *needed;                     /* by handle: whether an access or a result depends on it */

    qc_segment_taps taps;
    qc_emitter emitter;
    qc_checks *checks;
    bool has_effect; /* the code emitted so far has done something that a retry would not undo */
    qc_label retry;  /* NULL until it is used */
} translation;

static const qc_vertex *last_of(const translation *self) {
    return self->instructions[self->count - 1].vertex;
}

/* ---- Joining ---- */

static void join(translation *self, qc_segment *segment, const qc_vertex *vertex) {
    bool follows_effect = self->has_effect;
    self->is_lane_local = true;
    self->count = qc_segment_length(vertex, follows_effect);
    for (unsigned i = 0; i < self->count; i++, vertex = vertex->next) {
        const qc_facts *facts = vertex->facts;
        instruction *next = &self->instructions[i];
        next->vertex = vertex;
        next->speculative = !facts->atomic && !follows_effect;
        if (qc_join_taps(&self->taps, segment, self->builder->graph, vertex->site))
            self->count = i + 1;
        next->exact = qc_join_site(segment, vertex->site);
        /* Its facts come from joining it alone, and what is known here can only make it simpler. */
        assert(!next->exact.refusal);
        follows_effect |= facts->stores;
        self->is_lane_local &= facts->lane_local;
        self->has_atomic |= facts->atomic;
    }
}

/* Assumes what the profiles have always seen. */
static void make_guesses(translation *self, qc_segment *segment) {
    const qc_vertex *first = self->instructions[0].vertex;
    const qc_profile *profile = &first->site->profile;
    bool has_lanes = false;
    for (unsigned i = 0; i < self->count; i++)
        has_lanes |= self->instructions[i].vertex->site->variants[0]->lowered->signature.vector;
    segment->is_full =
        has_lanes && profile->seen && !profile->has_idle_lanes && !first->diverges && !self->has_effect;
    self->is_full = segment->is_full;
    bool is_unruly = profile->is_unruly;
    qc_joined_site sites[QC_LONGEST_SEGMENT];
    for (unsigned i = 0; i < self->count; i++) {
        instruction *next = &self->instructions[i];
        next->speculative &= !is_unruly && !next->vertex->site->profile.meets_rare_case &&
                             (next->vertex->facts->lane_local || self->is_full);
        sites[i] = (qc_joined_site){next->vertex, &next->exact};
    }
    segment->sure_shapes = self->builder->shapes;
    segment->shapes = qc_guess_shapes(self->arena, segment, sites, self->count);
}

/* ---- Rewriting ---- */

/* What qc_follow_flow needs of PC, in the exact terms. */
static qc_term exact_pc(const translation *self, const qc_segment *segment) {
    qc_term next = self->instructions[self->count - 1].exact.next;
    switch (last_of(self)->facts->flow) {
    case QC_FLOW_COMPUTED: return next;
    case QC_FLOW_BRANCH: return qc_extract(segment->terms, next, 0, 32);
    default: return QC_NO_TERM;
    }
}

/* The result for a cell, or for a pair that starts there, if that is written and live. */
static qc_term result_at(const translation *self, qc_speculator *speculator, const qc_segment *segment,
                         unsigned cell) {
    const qc_liveness *live = &last_of(self)->after;
    const qc_cells *pairs = &self->builder->graph->pairs;
    bool is_pair = qc_has_cell(pairs, cell), in_active = false, in_inactive = false, is_written = false;
    if (cell == QC_CELL_MODE || (!is_pair && qc_is_paired(pairs, cell)))
        return QC_NO_TERM;
    for (unsigned each = cell; each <= cell + is_pair; each++) {
        in_active |= qc_has_cell(&live->active, each);
        in_inactive |= qc_has_cell(&live->inactive, each);
        is_written |= segment->sequence->values[each] != QC_NO_TERM;
    }
    if (!is_written || (!in_active && (!in_inactive || self->is_lane_local)))
        return QC_NO_TERM;
    qc_lane_set lanes = in_inactive ? QC_WHOLE_WAVE : QC_ACTIVE_LANES;
    if (is_pair)
        return qc_rewrite_pair(speculator, cell, lanes);
    return qc_rewrite_term(speculator, segment->sequence->values[cell], lanes);
}

/* For the segments that follow, which run only if this one's checks pass. */
static void note_shapes(const translation *self, const qc_speculator *speculator, const qc_segment *segment) {
    qc_lane_shape *shapes = self->builder->shapes;
    for (unsigned vgpr = 0; vgpr < QC_VGPR_COUNT; vgpr++) {
        if (!segment->sequence->values[vgpr]) {
            if (qc_has_checked_shape(speculator, vgpr))
                shapes[vgpr] = segment->shapes[vgpr];
            continue;
        }
        bool is_plain =
            self->is_full && self->results[vgpr] && !qc_is_paired(&self->builder->graph->pairs, vgpr);
        shapes[vgpr] = is_plain ? qc_shape_of_result(speculator, self->results[vgpr]) : (qc_lane_shape){0};
    }
}

static void rewrite(translation *self, const qc_segment *segment) {
    qc_term pc = exact_pc(self, segment);
    self->terms = qc_terms_new(self->arena, segment->terms->lanes);
    qc_speculator *speculator =
        qc_speculator_new(self->arena, segment, &self->builder->graph->pairs, self->terms);
    self->active = qc_rewrite_term(speculator, segment->active, QC_WHOLE_WAVE);
    for (unsigned i = 0; i < self->count; i++) {
        instruction *next = &self->instructions[i];
        qc_guesses guesses = next->speculative ? qc_guesses_at(next->vertex) : (qc_guesses){0};
        next->fast = qc_rewrite_effects(speculator, &next->exact, guesses);
    }
    for (unsigned i = 0; i < self->count; i++)
        qc_simplify_checks(speculator, &self->instructions[i].fast);
    qc_rewrite_taps(&self->taps, speculator, self->terms);
    self->pc = qc_rewrite_term(speculator, pc, QC_WHOLE_WAVE);
    for (unsigned cell = 0; cell < QC_REGION_CELLS; cell++)
        self->results[cell] = result_at(self, speculator, segment, cell);
    note_shapes(self, speculator, segment);
}

/* The largest displacement of the speculative loads that have this one's low word, or 0 if that is far. */
static uint32_t reach_from(const translation *self, const qc_split_access *load) {
    uint32_t reach = 0;
    for (unsigned i = 0; i < self->count; i++)
        for (size_t j = 0; j < self->instructions[i].fast.transfers.count; j++) {
            const qc_split_access *other = &self->instructions[i].fast.transfers.items[j];
            if (other->speculative && other->low == load->low && other->shift == load->shift &&
                other->displacement > reach)
                reach = other->displacement;
        }
    return reach <= UINT16_MAX ? reach : 0;
}

/* Speculative loads from one base register all check the largest offset, so LLVM keeps a single check. */
static void share_bounds_checks(translation *self) {
    for (unsigned i = 0; i < self->count; i++)
        for (size_t j = 0; j < self->instructions[i].fast.transfers.count; j++) {
            qc_split_access *access = &self->instructions[i].fast.transfers.items[j];
            if (access->speculative)
                access->reach = reach_from(self, access);
        }
}

static void add_roots(qc_arena *arena, qc_term_list *roots, const qc_term *terms, size_t count) {
    for (size_t i = 0; i < count; i++)
        QC_PUSH(arena, roots, terms[i]);
}

/* Everything but the data. */
static void add_address(qc_arena *arena, qc_term_list *roots, const qc_split_access *split) {
    const qc_term used[] = {split->guard, split->base, split->high, split->low, split->shift, split->limit};
    add_roots(arena, roots, used, QC_COUNT(used));
}

static void find_needed(translation *self) {
    qc_term_list roots = {0};
    add_roots(self->arena, &roots, &self->pc, 1);
    add_roots(self->arena, &roots, self->taps.values.items, self->taps.values.count);
    add_roots(self->arena, &roots, self->results, QC_REGION_CELLS);
    for (unsigned i = 0; i < self->count; i++) {
        const qc_fast_effects *fast = &self->instructions[i].fast;
        for (size_t j = 0; j < fast->transfers.count; j++) {
            add_address(self->arena, &roots, &fast->transfers.items[j]);
            add_roots(self->arena, &roots, &fast->transfers.items[j].value, 1);
        }
        for (size_t j = 0; j < fast->atomics.count; j++) {
            const qc_access *atomic = &fast->atomics.items[j];
            add_roots(self->arena, &roots, (qc_term[]){atomic->guard, atomic->address, atomic->value}, 3);
        }
    }
    qc_term_list used = qc_reachable(self->arena, self->terms, roots.items, roots.count);
    self->needed = QC_NEW_ARRAY(self->arena, bool, self->terms->nodes.count);
    for (size_t i = 0; i < used.count; i++)
        self->needed[used.items[i]] = true;
}

/* ---- Checks ---- */

static void start_checks(translation *self) {
    qc_term_list all = {0};
    bool shares_floats = false;
    for (unsigned i = 0; i < self->count; i++) {
        const instruction *next = &self->instructions[i];
        add_roots(self->arena, &all, next->fast.checks.items, next->fast.checks.count);
        shares_floats |= next->vertex->facts->rounds && !next->vertex->facts->lane_local;
    }
    self->checks = qc_checks_new(&self->emitter, all, self->active, shares_floats && !self->is_full);
}

static qc_label retry_label(translation *self) {
    if (self->has_effect)
        self->builder->unsafe_retry = self->builder->at->site;
    if (!self->retry)
        self->retry = qc_new_label(self->builder->unit);
    return self->retry;
}

static void add_check(translation *self, qc_term check) {
    qc_add_check(self->checks, check);
    qc_test_scalar_checks(self->checks, retry_label(self));
}

static void test_checks(translation *self) {
    if (qc_has_open_checks(self->checks))
        qc_test_checks(self->checks, retry_label(self));
}

/* For when all checks have been tested. It does nothing the second time. */
static void tell_tracker(translation *self) {
    qc_emit_taps(self->builder, &self->emitter, &self->taps, self->instructions[0].vertex->site, self->count);
    self->has_effect |= self->taps.has_news;
    self->taps.has_news = false;
}

static void require_all_lanes(translation *self) {
    qc_region_builder *builder = self->builder;
    qc_unit *unit = builder->unit;
    builder->at = self->instructions[0].vertex;
    qc_llvm exec = qc_emit_load(unit, unit->i32, qc_slot_of(builder, QC_CELL_EXEC));
    if (self->terms->lanes == 64)
        exec = qc_apply(unit, LLVMAnd, exec,
                        qc_emit_load(unit, unit->i32, qc_slot_of(builder, QC_CELL_EXEC + 1)));
    qc_require(unit, qc_test_with(unit, LLVMIntEQ, exec, UINT32_MAX), retry_label(self));
}

static void emit_retry(const translation *self) {
    qc_region_builder *builder = self->builder;
    qc_label here = qc_here(builder->unit);
    qc_continue_at(builder->unit, self->retry);
    builder->at = self->instructions[0].vertex;
    qc_leave_to_retry(builder);
    builder->at = last_of(self);
    qc_continue_at(builder->unit, here);
}

/* ---- Accesses ---- */

/* Waves lie more than their VGPRs apart, so dividing by that size gives each wave of a group its own number.
 */
static qc_llvm last_run_of(const qc_region_builder *builder, unsigned slot) {
    qc_unit *unit = builder->unit;
    qc_llvm wave = qc_cast(unit, LLVMPtrToInt, builder->backing.wave, unit->i64);
    wave = qc_apply_with(unit, LLVMUDiv, wave, sizeof(uint32_t[QC_VGPR_COUNT][QC_MAX_LANES]));
    size_t row = offsetof(qc_region_context, last_runs) + slot * sizeof(uint64_t[QC_WAVE_SLOTS]);
    return qc_index(unit, unit->i64, qc_offset(unit, builder->context, row),
                    qc_apply_with(unit, LLVMAnd, wave, QC_WAVE_SLOTS - 1));
}

/* An access that the lower tiers have not sampled is taken to be a run, or else scattered. */
static qc_transfer_hints hints_for(qc_region_builder *builder, const qc_vertex *vertex) {
    const qc_profile *profile = &vertex->site->profile;
    qc_transfer_hints hints = {.patterns = profile->patterns, .stride = profile->stride};
    hints.is_profiled = hints.patterns != 0;
    if (!hints.is_profiled)
        hints.patterns = QC_PATTERN_RUN | QC_PATTERN_SCATTERED;
    unsigned slot = builder->transfer_count++ % QC_WINDOW_SLOTS;
    size_t window = vertex->facts->stores ? offsetof(qc_region_context, store_windows)
                                          : offsetof(qc_region_context, load_windows);
    hints.window = qc_offset(builder->unit, builder->context, window + slot * sizeof(qc_window));
    hints.last_run = last_run_of(builder, slot);
    return hints;
}

static void emit_accesses(translation *self, const instruction *next) {
    const qc_fast_effects *fast = &next->fast;
    qc_transfer_hints hints = hints_for(self->builder, next->vertex);
    if (next->vertex->facts->stores && next->vertex->loop && next->vertex->loop->replayed_from)
        self->builder->unsafe_retry = next->vertex->site;
    for (size_t i = 0; i < fast->transfers.count;) {
        const qc_split_access *first = &fast->transfers.items[i];
        self->has_effect |= first->kind == QC_ACCESS_STORE;
        hints.retry = first->kind == QC_ACCESS_LOAD ? retry_label(self) : NULL;
        i += qc_emit_transfers(&self->emitter, &hints, first, fast->transfers.count - i);
    }
    for (size_t i = 0; i < fast->atomics.count; i++) {
        self->has_effect = true;
        qc_emit_atomic(&self->emitter, &fast->atomics.items[i]);
    }
}

/* ---- Results ---- */

/* It leaves the cell out of the results. */
static void write_result(translation *self, unsigned cell) {
    qc_unit *unit = self->builder->unit;
    qc_term result = self->results[cell];
    unsigned lanes = qc_is_vgpr_cell(cell) ? self->terms->lanes : 0;
    qc_llvm value = qc_fit(unit, qc_value_of(&self->emitter, result), qc_row_element(&self->emitter, result));
    qc_llvm slot = qc_slot_of(self->builder, cell);
    qc_put(unit, qc_spread(unit, value, lanes), slot);
    /* Otherwise LLVM would make a masked store of a blend. A loop's local must stay free to be a register. */
    if (lanes && !self->is_full && !LLVMIsAAllocaInst(slot))
        LLVMSetVolatile(LLVMGetLastInstruction(qc_here(unit)), unit->cpu->blends_stores);
    self->results[cell] = QC_NO_TERM;
}

/* Whether a VGPR can take its result ahead of the checks, which frees the host's registers. Neither this
 * segment nor its retry may read what it held, but in inactive lanes that keep their values. */
static bool may_write_early(const translation *self, unsigned vgpr) {
    const qc_liveness *live = &self->instructions[0].vertex->before;
    if (!self->results[vgpr] || qc_has_cell(&live->active, vgpr) ||
        qc_is_paired(&self->builder->graph->pairs, vgpr))
        return false;
    return self->is_full || self->is_lane_local || !qc_has_cell(&live->inactive, vgpr);
}

static bool is_last_to_write(const translation *self, unsigned number, unsigned cell) {
    for (unsigned i = number + 1; i < self->count; i++)
        if (qc_has_cell(&self->instructions[i].vertex->facts->writes, cell))
            return false;
    return qc_has_cell(&self->instructions[number].vertex->facts->writes, cell);
}

static void write_early(translation *self, unsigned number) {
    for (unsigned vgpr = 0; vgpr < QC_VGPR_COUNT; vgpr++)
        if (may_write_early(self, vgpr) && is_last_to_write(self, number, vgpr))
            write_result(self, vgpr);
}

/* ---- Strips ---- */

static void go_to_instruction(const translation *self, unsigned number) {
    self->builder->at = self->instructions[number].vertex;
    self->builder->ahead = number;
}

static bool may_run_in_strips(const translation *self) {
    const qc_loop *loop = last_of(self)->loop;
    return self->is_lane_local && !self->has_atomic && (!loop || !loop->keeps_vgprs);
}

static void add_later(const translation *self, qc_strip_plan *plan, qc_term term) {
    if (term)
        QC_PUSH(self->arena, &plan->later, term);
}

static void plan_instruction(const translation *self, const qc_fast_effects *fast, qc_strip_plan *plan) {
    for (size_t i = 0; i < fast->checks.count; i++)
        if (qc_is_varying(self->terms, fast->checks.items[i]))
            QC_PUSH(self->arena, &plan->steps, (qc_strip_step){fast->checks.items[i], true});
    for (size_t i = 0; i < fast->values.count; i++)
        QC_PUSH(self->arena, &plan->steps, (qc_strip_step){fast->values.items[i], false});
    for (size_t i = 0; i < fast->transfers.count; i++)
        add_later(self, plan, fast->transfers.items[i].value);
}

/* The writes do not have their rows yet. */
static qc_strip_plan plan_strips(const translation *self) {
    const qc_vertex *first = self->instructions[0].vertex;
    qc_strip_plan plan = {.active = self->active, .diverges = first->diverges};
    for (unsigned i = 0; i < self->count; i++)
        plan_instruction(self, &self->instructions[i].fast, &plan);
    add_later(self, &plan, self->pc);
    for (size_t i = 0; i < self->taps.values.count; i++)
        add_later(self, &plan, self->taps.values.items[i]);
    for (unsigned cell = QC_CELL_SGPR; cell < QC_REGION_CELLS; cell++)
        add_later(self, &plan, self->results[cell]);
    for (unsigned cell = 0; cell < QC_CELL_SGPR; cell++) {
        if (!self->results[cell])
            continue;
        bool is_pair = qc_width(self->terms, self->results[cell]) == 64;
        bool was_live = qc_has_cell(&first->before.active, cell) ||
                        (is_pair && qc_has_cell(&first->before.active, cell + 1));
        QC_PUSH(self->arena, &plan.writes, (qc_strip_write){self->results[cell], NULL, was_live});
    }
    return plan;
}

/* A strip reads a load's value from a row, which is a VGPR's own if that is where the value ends. */
static void put_in_row(translation *self, qc_term loaded) {
    qc_emitter *emitter = &self->emitter;
    if (emitter->rows[loaded] || !qc_lanes_of(qc_value_of(emitter, loaded)))
        return;
    for (unsigned vgpr = 0; vgpr < QC_VGPR_COUNT; vgpr++) {
        if (self->results[vgpr] != loaded || !may_write_early(self, vgpr))
            continue;
        write_result(self, vgpr);
        emitter->rows[loaded] = qc_slot_of(self->builder, vgpr);
        return;
    }
    emitter->rows[loaded] = qc_row_of(emitter, loaded);
}

static void load_into_rows(translation *self, const instruction *next) {
    emit_accesses(self, next);
    for (size_t i = 0; i < next->fast.transfers.count; i++)
        put_in_row(self, next->fast.transfers.items[i].loaded);
}

/* Makes the loads, tests the uniform checks, and works out the stores' addresses while the VGPRs are as they
 * were. Returns whether other checks are left. */
static bool emit_before_strips(translation *self) {
    bool has_varying_checks = false;
    qc_term_list addresses = {0};
    for (unsigned i = 0; i < self->count; i++) {
        const instruction *next = &self->instructions[i];
        go_to_instruction(self, i);
        if (next->vertex->facts->loads)
            load_into_rows(self, next);
        for (size_t j = 0; j < next->fast.checks.count; j++) {
            if (qc_is_varying(self->terms, next->fast.checks.items[j]))
                has_varying_checks = true;
            else
                add_check(self, next->fast.checks.items[j]);
        }
        for (size_t j = 0; next->vertex->facts->stores && j < next->fast.transfers.count; j++)
            add_address(self->arena, &addresses, &next->fast.transfers.items[j]);
    }
    test_checks(self);
    qc_stage(&self->emitter, addresses.items, addresses.count);
    return has_varying_checks;
}

/* It writes the VGPRs back, and leaves them out of the results. */
static void emit_in_strips(translation *self, unsigned lanes) {
    bool has_checks = emit_before_strips(self);
    qc_strip_plan plan = plan_strips(self);
    for (unsigned cell = 0, i = 0; cell < QC_CELL_SGPR; cell++) {
        if (self->results[cell])
            plan.writes.items[i++].row = qc_slot_of(self->builder, cell);
        self->results[cell] = QC_NO_TERM;
    }
    qc_emit_strips(&self->emitter, &plan, lanes, has_checks ? retry_label(self) : NULL);
    self->has_effect = self->builder->has_run_strips = true;
    tell_tracker(self);
    for (unsigned i = 0; i < self->count; i++) {
        go_to_instruction(self, i);
        if (self->builder->at->facts->stores)
            emit_accesses(self, &self->instructions[i]);
    }
}

/* ---- Segments ---- */

/* Values are emitted in the order of their instructions, which keeps few of them alive at once. */
static void emit_instruction(translation *self, unsigned number) {
    const instruction *next = &self->instructions[number];
    const qc_facts *facts = next->vertex->facts;
    go_to_instruction(self, number);
    if (facts->loads)
        emit_accesses(self, next);
    for (size_t i = 0; i < next->fast.checks.count; i++)
        add_check(self, next->fast.checks.items[i]);
    if (facts->stores) {
        test_checks(self);
        tell_tracker(self);
        emit_accesses(self, next);
    }
    for (size_t i = 0; i < next->fast.values.count; i++)
        if (self->needed[next->fast.values.items[i]])
            qc_value_of(&self->emitter, next->fast.values.items[i]);
    write_early(self, number);
}

static void emit_instructions(translation *self) {
    qc_strip_plan plan = plan_strips(self);
    unsigned lanes = may_run_in_strips(self) ? qc_strip_lanes(&self->emitter, &plan) : 0;
    if (lanes) {
        emit_in_strips(self, lanes);
        return;
    }
    for (unsigned i = 0; i < self->count; i++)
        emit_instruction(self, i);
    test_checks(self);
    tell_tracker(self);
}

/* All values are computed before any is stored, since they read the registers as they were. */
static void write_back(translation *self) {
    qc_region_builder *builder = self->builder;
    qc_unit *unit = builder->unit;
    self->has_effect = true;
    for (unsigned cell = 0; cell < QC_REGION_CELLS; cell++)
        if (self->results[cell])
            qc_value_of(&self->emitter, self->results[cell]);
    for (unsigned cell = 0; cell < QC_REGION_CELLS; cell++)
        if (self->results[cell])
            write_result(self, cell);
    const qc_vertex *last = last_of(self);
    if (last->facts->next_mode != last->site->mode)
        qc_put(unit, qc_i32(unit, last->facts->next_mode),
               qc_offset(unit, builder->backing.wave, offsetof(qc_wave, mode)));
}

/* Leaves the builder at the segment's last instruction. Returns what qc_follow_flow needs of PC, or NULL. */
static qc_llvm emit_segment(qc_region_builder *builder, const qc_vertex *first) {
    qc_arena *arena = qc_arena_new();
    translation *self = QC_NEW(arena, translation);
    self->builder = builder;
    self->arena = arena;
    self->has_effect = builder->owes_signal && !builder->undone_signal;
    qc_segment segment = qc_new_segment(arena, builder->graph->code, first->site);
    join(self, &segment, first);
    make_guesses(self, &segment);
    rewrite(self, &segment);
    share_bounds_checks(self);
    find_needed(self);

    builder->segment_offset = segment.first_offset;
    self->emitter = qc_new_emitter(arena, &builder->backing, self->terms);
    start_checks(self);
    if (self->is_full)
        require_all_lanes(self);
    emit_instructions(self);
    qc_llvm pc = self->pc ? qc_value_of(&self->emitter, self->pc) : NULL;
    write_back(self);
    builder->has_run_strips = false;
    /* The scheduler counts an instruction that gives an event. */
    bool gives_event = last_of(self)->facts->event != QC_DONE;
    qc_count_steps(builder, gives_event ? self->count - 1 : self->count);
    if (self->retry)
        emit_retry(self);
    builder->undone_signal = NULL;
    qc_arena_free(arena);
    return pc;
}

/* ---- Calls ---- */

static qc_llvm handler_for(qc_unit *unit, const qc_variant *variant) {
    const char *name = qc_format(unit->arena, "variant.%zu", variant->number);
    qc_llvm handler = LLVMGetNamedFunction(unit->module, name);
    if (handler)
        return handler;
    qc_label here = qc_here(unit);
    handler = qc_add_handler(unit, name, &variant->lowered->program, NULL);
    LLVMSetLinkage(handler, LLVMInternalLinkage);
    qc_continue_at(unit, here);
    return handler;
}

static qc_llvm call_expanded(const qc_region_builder *builder, const qc_site *site) {
    qc_unit *unit = builder->unit;
    qc_llvm function = qc_offset(unit, builder->context, offsetof(qc_region_context, call_expanded));
    qc_llvm code = qc_offset(unit, builder->context, offsetof(qc_region_context, code));
    qc_llvm arguments[] = {qc_emit_load(unit, unit->pointer, code), builder->backing.wave,
                           qc_i64(unit, site->offset), qc_i32(unit, site->mode)};
    return LLVMBuildCall2(unit->builder, qc_type_of_call(unit->i32, arguments, 4),
                          qc_emit_load(unit, unit->pointer, function), arguments, 4, "");
}

static qc_llvm call_own_handler(const qc_region_builder *builder, const qc_site *site) {
    qc_unit *unit = builder->unit;
    qc_llvm bytes = LLVMConstStringInContext2(
        unit->context, (const char *)&site->decoded.parts[0].instruction, sizeof(qc_instruction), true);
    qc_llvm constant = LLVMAddGlobal(unit->module, LLVMTypeOf(bytes), "");
    LLVMSetInitializer(constant, bytes);
    LLVMSetGlobalConstant(constant, true);
    LLVMSetLinkage(constant, LLVMPrivateLinkage);
    LLVMSetAlignment(constant, _Alignof(qc_instruction));
    qc_llvm handler = handler_for(unit, site->variants[0]);
    return LLVMBuildCall2(unit->builder, qc_handler_type(unit), handler,
                          (qc_llvm[]){builder->backing.wave, constant}, 2, "");
}

static void emit_call(qc_region_builder *builder, const qc_vertex *vertex) {
    qc_unit *unit = builder->unit;
    const qc_site *site = vertex->site;
    builder->at = vertex;
    qc_emit_before_call(builder, site);
    qc_llvm status =
        site->variants[0]->is_expandable ? call_expanded(builder, site) : call_own_handler(builder, site);
    qc_emit_after_call(builder, site);
    builder->ahead = 0;
    for (unsigned vgpr = 0; vgpr < QC_VGPR_COUNT; vgpr++)
        if (qc_has_cell(&vertex->facts->writes, vgpr))
            builder->shapes[vgpr] = (qc_lane_shape){0};
    qc_label faulted = qc_new_label(unit);
    qc_require(unit, qc_test_with(unit, LLVMIntEQ, status, QC_DONE), faulted);
    qc_label next = qc_here(unit);
    qc_continue_at(unit, faulted);
    qc_leave_faulted(&builder->backing, qc_i32(unit, QC_FAULT_MEMORY));
    qc_continue_at(unit, next);
    qc_count_steps(builder, 1);
}

void qc_emit_block(qc_region_builder *builder, const qc_vertex *head) {
    for (const qc_vertex *vertex = head;; vertex = builder->at->next) {
        qc_llvm pc = NULL;
        if (vertex->facts->kind == QC_SITE_CALLED)
            emit_call(builder, vertex);
        else
            pc = emit_segment(builder, vertex);
        if (!qc_continues_block(builder->at)) {
            qc_follow_flow(builder, pc);
            return;
        }
    }
}
