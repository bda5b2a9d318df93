/* A block is cut into segments, each of which is joined first and then emitted:
 *
 *   loads and arithmetic -> the checks -> stores and arithmetic -> the live registers are written back
 *
 * Nothing has changed before the checks, so a set check or a failed load just leaves at the segment's start,
 * and the lower tiers retry from there. A retry after an effect (a store, an atomic or a barrier's signal)
 * would repeat or lose it. So an instruction that follows an effect is bound without speculation, which
 * leaves it no checks, and a load starts a new segment. retry_label, the only way to a retry, verifies this.
 */
#include "emu/jit/builder.h"

#include "codegen/handler.h"
#include "codegen/reals.h"
#include "emu/jit/transfer.h"
#include "ir/build.h"

enum { LONGEST_SEGMENT = 64 /* instructions */ };

typedef enum { UNCHECKED, CHECKED, IMPLIED /* by the check of a result that it goes into */ } nan_check;

typedef struct {
    qc_region_builder *builder;
    qc_segment *segment;
    const qc_vertex *vertices[LONGEST_SEGMENT];
    qc_effects effects[LONGEST_SEGMENT];
    unsigned count;
    bool shares_floats; /* the float result of an inactive lane may be read */
    bool has_effect;    /* the code emitted so far has done something that a retry would not undo */
    qc_emitter emitter;
    bool *needed;         /* by handle */
    nan_check *nans;      /* likewise */
    qc_llvm pending;      /* an i64 that is not 0 if a check is set; or NULL */
    qc_label retry;       /* NULL until it is used */
    qc_term_list singles; /* the checks for NaNs in vectors of singles, which `pending` leaves out */
} piece;

static const qc_vertex *last_of(const piece *self) {
    return self->vertices[self->count - 1];
}

static bool continues_block(const qc_vertex *vertex) {
    return vertex->facts->flow == QC_FLOW_NEXT && vertex->next && vertex->next->included &&
           !vertex->next->is_head;
}

/* ---- Joining ---- */

static void join(piece *self, const qc_vertex *vertex) {
    bool careful = vertex->site->profile.retried;
    bool follows_effect = self->has_effect;
    for (;; vertex = vertex->next) {
        const qc_facts *facts = vertex->facts;
        bool speculates = facts->lane_local && !facts->atomic && !careful && !follows_effect;
        qc_binding_options options = {facts->lane_local, speculates};
        qc_liveness live = qc_live_after(vertex);
        self->vertices[self->count] = vertex;
        self->effects[self->count] = qc_bind_site(self->segment, vertex->site, options);
        qc_apply_writes(self->segment, &self->effects[self->count++], &live.inactive);
        self->shares_floats |= facts->rounds && !facts->lane_local;
        follows_effect |= facts->stores;
        if (!continues_block(vertex) || facts->writes_exec || facts->next_mode != vertex->site->mode ||
            self->count == LONGEST_SEGMENT)
            return;
        const qc_facts *next = vertex->next->facts;
        if (next->kind != QC_SITE_JOINED || (follows_effect && next->loads))
            return;
        /* This cut is only for speed: a new segment may speculate again. */
        if (follows_effect && next->has_rare_case)
            return;
    }
}

static qc_term new_pc(const piece *self) {
    const qc_effects *last = &self->effects[self->count - 1];
    const qc_cell_write *low = qc_write_to(last, QC_CELL_PC), *high = qc_write_to(last, QC_CELL_PC + 1);
    if (!low || !high)
        return QC_NO_TERM;
    return last_of(self)->facts->flow == QC_FLOW_COMPUTED
               ? qc_binary(self->segment->terms, QC_CONCATENATE, high->value, low->value)
               : low->value;
}

static qc_term nan_tested_by(const qc_terms *terms, qc_term check) {
    const qc_node *node = qc_node_of(terms, check);
    return node->operation == QC_FLOAT_IS_NAN ? node->operands[0] : QC_NO_TERM;
}

/* A term that is a NaN exactly when this one is. */
static qc_term without_sign_change(const qc_terms *terms, qc_term term) {
    const qc_node *node = qc_node_of(terms, term);
    bool negates =
        node->operation == QC_XOR && qc_is(terms, node->operands[1], (uint64_t)1 << (node->width - 1));
    return negates ? node->operands[0] : term;
}

/* Arithmetic passes a NaN on, so a chain of it needs only its last check. */
static void find_nan_checks(piece *self) {
    const qc_terms *terms = self->segment->terms;
    self->nans = QC_NEW_ARRAY(self->segment->arena, nan_check, terms->nodes.count);
    for (unsigned i = 0; i < self->count; i++)
        for (size_t j = 0; j < self->effects[i].checks.count; j++)
            self->nans[nan_tested_by(terms, self->effects[i].checks.items[j])] = CHECKED;
    self->nans[QC_NO_TERM] = UNCHECKED;
    for (qc_term term = 1; term < terms->nodes.count; term++) {
        const qc_node *node = qc_node_of(terms, term);
        const qc_operation_info *info = &qc_operations[node->operation];
        if (self->nans[term] == UNCHECKED || !(info->flags & QC_PASSES_NAN))
            continue;
        for (unsigned i = 0; i + 1 < info->operand_count; i++) {
            qc_term operand = without_sign_change(terms, node->operands[i]);
            if (self->nans[operand] == CHECKED && qc_node_of(terms, operand)->varying == node->varying)
                self->nans[operand] = IMPLIED;
        }
    }
}

static uint32_t farthest_from(const piece *self, qc_term low) {
    uint32_t reach = 0;
    for (unsigned i = 0; i < self->count; i++)
        for (size_t j = 0; j < self->effects[i].accesses.count; j++) {
            const qc_split_access *other = &self->effects[i].accesses.items[j];
            if (other->speculative && other->low == low && other->displacement > reach)
                reach = other->displacement;
        }
    return reach <= UINT16_MAX ? reach : 0;
}

/* Speculative loads at constant distances from one register all check the farthest, which LLVM then does
 * once. */
static void share_range_checks(piece *self) {
    for (unsigned i = 0; i < self->count; i++)
        for (size_t j = 0; j < self->effects[i].accesses.count; j++) {
            qc_split_access *access = &self->effects[i].accesses.items[j];
            access->reach = access->speculative ? farthest_from(self, access->low) : 0;
        }
}

static bool is_written_back(const piece *self, const qc_liveness *live, unsigned cell) {
    return self->segment->whole[cell] &&
           (qc_has_cell(&live->active, cell) || qc_has_cell(&live->inactive, cell));
}

static void find_needed(piece *self, const qc_liveness *live, qc_term pc) {
    qc_arena *arena = self->segment->arena;
    qc_term_list roots = {0};
    QC_PUSH(arena, &roots, pc);
    for (unsigned i = 0; i < self->count; i++)
        qc_add_access_terms(arena, &self->effects[i], &roots);
    for (unsigned cell = 0; cell < QC_CELL_COUNT; cell++)
        if (is_written_back(self, live, cell))
            QC_PUSH(arena, &roots, self->segment->whole[cell]);
    qc_term_list used = qc_reachable(arena, self->segment->terms, roots.items, roots.count);
    self->needed = QC_NEW_ARRAY(arena, bool, self->segment->terms->nodes.count);
    for (size_t i = 0; i < used.count; i++)
        self->needed[used.items[i]] = true;
}

/* ---- Emitting ---- */

static qc_label retry_label(piece *self) {
    if (self->has_effect)
        self->builder->unsafe_retry = self->builder->at->site;
    if (!self->retry)
        self->retry = qc_new_label(self->builder->unit);
    return self->retry;
}

static qc_llvm failing_lanes(piece *self, qc_term check) {
    qc_emitter *emitter = &self->emitter;
    qc_llvm lanes = qc_mask_of(emitter, check);
    if (!qc_node_of(emitter->terms, check)->varying)
        return lanes;
    return qc_apply(emitter->unit, LLVMAnd, lanes, qc_mask_of(emitter, self->segment->active));
}

static qc_llvm either(qc_unit *unit, qc_llvm a, qc_llvm b) {
    return a ? qc_apply(unit, LLVMOr, a, b) : b;
}

static void add_check(piece *self, qc_term check) {
    qc_emitter *emitter = &self->emitter;
    qc_term tested = nan_tested_by(emitter->terms, check);
    if (tested)
        qc_value_of(emitter, tested);
    /* The check makes sure that it is no NaN, so which NaN it would be does not matter. */
    if (tested && !self->shares_floats)
        qc_bind(emitter, tested, emitter->emitted[tested].raw);
    if (self->nans[tested] == IMPLIED)
        return;
    if (tested && qc_width(emitter->terms, tested) == 32 && qc_lanes_of(emitter->emitted[tested].raw))
        QC_PUSH(self->segment->arena, &self->singles, check);
    else
        self->pending = either(emitter->unit, self->pending, failing_lanes(self, check));
}

/* One comparison finds a NaN in either of two vectors. Only then is it asked whether an active lane has it.
 */
static void settle_singles(piece *self) {
    qc_emitter *emitter = &self->emitter;
    qc_unit *unit = emitter->unit;
    unsigned half = emitter->terms->lanes / 2;
    qc_llvm found = NULL, failing = NULL;
    for (size_t i = 0; i < self->singles.count; i++) {
        qc_llvm bits = emitter->emitted[nan_tested_by(emitter->terms, self->singles.items[i])].raw;
        qc_llvm reals = qc_cast(unit, LLVMBitCast, bits, qc_real_type(unit, 32));
        for (unsigned first = 0; first < half; first += unit->cpu->lanes)
            found = either(unit, found,
                           qc_real_compare(unit, LLVMRealUNO, qc_slice(unit, reals, first, unit->cpu->lanes),
                                           qc_slice(unit, reals, half + first, unit->cpu->lanes)));
    }
    qc_label doubtful = qc_new_label(unit), clear = qc_new_label(unit);
    qc_branch(unit, qc_any(unit, found), QC_UNLIKELY, doubtful, clear);
    qc_continue_at(unit, doubtful);
    size_t bound = emitter->bindings.count;
    for (size_t i = 0; i < self->singles.count; i++)
        failing = either(unit, failing, failing_lanes(self, self->singles.items[i]));
    qc_unbind(emitter, bound);
    qc_branch(unit, qc_test_with(unit, LLVMIntEQ, failing, 0), QC_LIKELY, clear, retry_label(self));
    qc_continue_at(unit, clear);
}

static void settle_checks(piece *self) {
    qc_unit *unit = self->builder->unit;
    if (self->pending)
        qc_require(unit, qc_test_with(unit, LLVMIntEQ, self->pending, 0), retry_label(self));
    if (self->singles.count)
        settle_singles(self);
    self->pending = NULL;
    self->singles.count = 0;
}

static qc_label fault_label(qc_region_builder *builder) {
    qc_unit *unit = builder->unit;
    qc_label here = qc_here(unit), faulted = qc_new_label(unit);
    qc_continue_at(unit, faulted);
    qc_leave_faulted(&builder->backing, qc_i32(unit, QC_FAULT_MEMORY));
    qc_continue_at(unit, here);
    return faulted;
}

static void emit_accesses(piece *self, const qc_effects *effects) {
    qc_region_builder *builder = self->builder;
    qc_transfer_setting setting = {&self->emitter, builder->context, &effects->site->profile,
                                   builder->transfer_count++, NULL};
    for (size_t i = 0; i < effects->accesses.count;) {
        const qc_split_access *access = &effects->accesses.items[i];
        self->has_effect |= access->plain.kind != QC_ACCESS_LOAD;
        if (access->plain.kind == QC_ACCESS_ATOMIC) {
            i += qc_emit_accesses(&self->emitter, &access->plain, 1);
            continue;
        }
        setting.failed = access->plain.loaded ? retry_label(self) : fault_label(builder);
        i += qc_emit_transfers(&setting, access, effects->accesses.count - i);
    }
}

/* Values are emitted in the order of their instructions, which keeps few of them alive at once. */
static void emit_instruction(piece *self, unsigned number) {
    const qc_effects *effects = &self->effects[number];
    const qc_facts *facts = self->vertices[number]->facts;
    self->builder->at = self->vertices[number];
    self->builder->ahead = number;
    if (facts->loads)
        emit_accesses(self, effects);
    for (size_t i = 0; i < effects->checks.count; i++)
        add_check(self, effects->checks.items[i]);
    if (facts->stores) {
        settle_checks(self);
        emit_accesses(self, effects);
    }
    for (size_t i = 0; i < effects->writes.count; i++)
        if (self->needed[effects->writes.items[i].value])
            qc_value_of(&self->emitter, effects->writes.items[i].value);
}

static void write_back(piece *self, const qc_liveness *live) {
    qc_region_builder *builder = self->builder;
    qc_unit *unit = builder->unit;
    qc_llvm values[QC_CELL_COUNT] = {0};
    self->has_effect = true;
    for (unsigned cell = 0; cell < QC_CELL_COUNT; cell++)
        if (is_written_back(self, live, cell))
            values[cell] = qc_fit(unit, qc_value_of(&self->emitter, self->segment->whole[cell]), unit->i32);
    for (unsigned cell = 0; cell < QC_CELL_COUNT; cell++)
        if (values[cell])
            qc_put(unit, qc_spread(unit, values[cell], cell < QC_CELL_SGPR ? self->segment->terms->lanes : 0),
                   qc_slot_of(builder, cell));
    const qc_vertex *last = last_of(self);
    if (last->facts->next_mode != last->site->mode)
        qc_put(unit, qc_i32(unit, last->facts->next_mode),
               qc_offset(unit, builder->backing.wave, offsetof(qc_wave, mode)));
}

/* Leaves the builder at the segment's last instruction, and returns what that wrote to PC, or NULL. */
static qc_llvm emit_segment(qc_region_builder *builder, const qc_vertex *first) {
    qc_unit *unit = builder->unit;
    qc_arena *arena = qc_arena_new();
    piece self = {.builder = builder,
                  .segment = qc_segment_new(arena, builder->graph->code),
                  .has_effect = builder->owes_signal};
    join(&self, first);
    qc_liveness live = qc_live_after(last_of(&self));
    qc_term pc = new_pc(&self);
    find_nan_checks(&self);
    share_range_checks(&self);
    find_needed(&self, &live, pc);
    self.emitter = qc_new_emitter(arena, &builder->backing, self.segment->terms);
    for (unsigned i = 0; i < self.count; i++)
        emit_instruction(&self, i);
    settle_checks(&self);
    qc_llvm address = pc ? qc_value_of(&self.emitter, pc) : NULL;
    write_back(&self, &live);
    qc_count_steps(builder, self.count - (last_of(&self)->facts->event != QC_DONE));
    if (self.retry) {
        qc_label here = qc_here(unit);
        qc_continue_at(unit, self.retry);
        builder->at = first;
        qc_leave_before(builder, QC_REGION_RETRY);
        builder->at = last_of(&self);
        qc_continue_at(unit, here);
    }
    qc_arena_free(arena);
    return address;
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

static void emit_call(qc_region_builder *builder, const qc_vertex *vertex) {
    qc_unit *unit = builder->unit;
    qc_llvm bytes =
        LLVMConstStringInContext2(unit->context, (const char *)&vertex->site->decoded.parts[0].instruction,
                                  sizeof(qc_instruction), true);
    qc_llvm instruction = LLVMAddGlobal(unit->module, LLVMTypeOf(bytes), "");
    LLVMSetInitializer(instruction, bytes);
    LLVMSetGlobalConstant(instruction, true);
    LLVMSetLinkage(instruction, LLVMPrivateLinkage);
    LLVMSetAlignment(instruction, _Alignof(qc_instruction));
    qc_llvm handler = handler_for(unit, vertex->site->variants[0]);
    qc_llvm status = LLVMBuildCall2(unit->builder, qc_handler_type(unit), handler,
                                    (qc_llvm[]){builder->backing.wave, instruction}, 2, "");
    builder->at = vertex;
    builder->ahead = 0;
    qc_require(unit, qc_test_with(unit, LLVMIntEQ, status, QC_DONE), fault_label(builder));
    qc_count_steps(builder, 1);
}

void qc_emit_block(qc_region_builder *builder, const qc_vertex *head) {
    for (const qc_vertex *vertex = head;; vertex = builder->at->next) {
        qc_llvm pc = NULL;
        if (vertex->facts->kind == QC_SITE_CALLED)
            emit_call(builder, vertex);
        else
            pc = emit_segment(builder, vertex);
        if (!continues_block(builder->at)) {
            qc_follow_flow(builder, pc);
            return;
        }
    }
}
