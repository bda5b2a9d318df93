/* The loop has an emitter of its own. What it needs of the whole wave crosses a border: a uniform term is
 * computed before the loop, and a vector that has been emitted already, such as a load, goes through a row of
 * memory. On the way out, a ballot is put together from the strips' bits.
 *
 * The checks are tested after the loop, which keeps its body straight. So a strip saves the registers that a
 * retry would read before it writes them, and a failed check copies them back. */
#include "emu/jit/strips.h"

#include "emu/jit/checks.h"
#include "ir/rules.h"

/* In host operations for one vector of lanes: the least work for which a loop pays, and what each vector that
 * goes through a row adds to that. */
enum { LEAST_WORK = 32, LEAST_DIVERGENT_WORK = 10, WORK_OF_ROW = 6, WORK_OF_CALL = 16 };
/* From this much work on, LLVM's time for the whole wave matters more than the loop's cost. */
enum { LONG_WORK = 400 };

typedef struct {
    qc_emitter *outer;
    qc_emitter inner;
    const qc_strip_plan *plan;
    qc_llvm active; /* as an i64 */
    qc_term_list ballots, kept;
    qc_llvm *ballot_bits, *kept_rows, *saved_rows; /* for each ballot, kept term and write */
} strip_loop;

/* ---- The border ---- */

/* Whether a strip computes a term, and does not get it from outside. */
static bool is_inside(const qc_emitter *outer, qc_term term) {
    const qc_node *node = qc_node_of(outer->terms, term);
    qc_operation operation = node->operation;
    if (operation == QC_ARGUMENTS)
        return true;
    if (!node->varying)
        return false;
    return operation == QC_INPUT || operation == QC_LANE_BIT || !outer->emitted[term].raw;
}

static bool *new_marks(const qc_emitter *emitter) {
    return QC_NEW_ARRAY(emitter->arena, bool, emitter->terms->nodes.count);
}

static void mark_operands(const qc_node *node, bool *marks) {
    for (unsigned i = 0; i < QC_MOST_OPERANDS; i++)
        marks[node->operands[i]] = true;
}

/* The cross-lane operations that the later uniform terms are made of, and that have not been emitted. */
static qc_term_list later_crossings(const qc_emitter *outer, const qc_strip_plan *plan) {
    qc_term_list found = {0};
    bool *marks = new_marks(outer);
    for (size_t i = 0; i < plan->later.count; i++)
        marks[plan->later.items[i]] = !qc_is_varying(outer->terms, plan->later.items[i]);
    for (qc_term term = (qc_term)outer->terms->nodes.count - 1; term > 0; term--) {
        const qc_node *node = qc_node_of(outer->terms, term);
        if (!marks[term] || outer->emitted[term].raw)
            continue;
        if (qc_has_flag(node->operation, QC_CROSSES))
            QC_PUSH(outer->arena, &found, term);
        else
            mark_operands(node, marks);
    }
    return found;
}

/* Whether a term is a ballot to which a strip with no active lane adds nothing. */
static bool is_active_ballot(const qc_emitter *outer, const qc_strip_plan *plan, qc_term term) {
    const qc_node *node = qc_node_of(outer->terms, term);
    return node->operation == QC_BALLOT && qc_implies(outer->terms, node->operands[0], plan->active);
}

/* A ballot's operand without the lane's bit of EXEC, which is cheaper to apply to the whole mask. */
static qc_term vote_of(const qc_terms *terms, const qc_strip_plan *plan, qc_term ballot) {
    qc_term vote = qc_node_of(terms, ballot)->operands[0];
    const qc_node *node = qc_node_of(terms, vote);
    if (node->operation == QC_AND && (node->operands[0] == plan->active || node->operands[1] == plan->active))
        return node->operands[node->operands[0] == plan->active];
    return vote;
}

static qc_term_list roots_of(const qc_emitter *outer, const qc_strip_plan *plan) {
    qc_term_list roots = {0}, crossings = later_crossings(outer, plan);
    for (size_t i = 0; i < plan->steps.count; i++)
        if (plan->steps.items[i].is_check)
            QC_PUSH(outer->arena, &roots, plan->steps.items[i].term);
    for (size_t i = 0; i < plan->writes.count; i++)
        QC_PUSH(outer->arena, &roots, plan->writes.items[i].value);
    for (size_t i = 0; i < plan->later.count; i++)
        if (is_inside(outer, plan->later.items[i]))
            QC_PUSH(outer->arena, &roots, plan->later.items[i]);
    for (size_t i = 0; i < crossings.count; i++)
        if (is_active_ballot(outer, plan, crossings.items[i]))
            QC_PUSH(outer->arena, &roots, vote_of(outer->terms, plan, crossings.items[i]));
    return roots;
}

/* Marks the terms that a strip computes, and those at the border. */
static bool *mark_used(const qc_emitter *outer, const qc_strip_plan *plan) {
    qc_term_list roots = roots_of(outer, plan);
    bool *marks = new_marks(outer);
    for (size_t i = 0; i < roots.count; i++)
        marks[roots.items[i]] = true;
    for (qc_term term = (qc_term)outer->terms->nodes.count - 1; term > 0; term--)
        if (marks[term] && is_inside(outer, term))
            mark_operands(qc_node_of(outer->terms, term), marks);
    return marks;
}

/* ---- The size of a strip ---- */

static unsigned vectors_of(const qc_terms *terms, qc_term term) {
    return qc_width(terms, term) > 32 ? 2 : 1;
}

/* The most host vectors that are alive at once for each vector of lanes, if terms are emitted in the order of
 * their handles. Inputs can be read where they are needed, and checks die at once. */
static unsigned pressure_of(const qc_emitter *outer, const qc_strip_plan *plan, const bool *used) {
    const qc_terms *terms = outer->terms;
    bool *alive = new_marks(outer);
    unsigned now = 0, most = 1;
    for (qc_term term = (qc_term)terms->nodes.count - 1; term > 0; term--) {
        if (!used[term] || !is_inside(outer, term))
            continue;
        now -= alive[term] ? vectors_of(terms, term) : 0;
        for (unsigned i = 0; i < QC_MOST_OPERANDS; i++) {
            qc_term operand = qc_node_of(terms, term)->operands[i];
            if (!operand || alive[operand] || operand == plan->active || !is_inside(outer, operand) ||
                qc_node_of(terms, operand)->operation == QC_INPUT)
                continue;
            alive[operand] = true;
            now += vectors_of(terms, operand);
        }
        most = now > most ? now : most;
    }
    return most;
}

/* Whether an operation can be done, at half the cost, for half as many lanes as a host vector has words. */
static bool takes_half_vectors(const qc_terms *terms, const qc_node *node) {
    if (!qc_has_flag(node->operation, QC_FLOAT))
        return !qc_has_flag(node->operation, QC_REFERS);
    qc_term last = node->operands[qc_operations[node->operation].operand_count - 1];
    return node->width != 16 &&
           (!qc_has_flag(node->operation, QC_ROUNDS) || qc_is(terms, last, QC_ROUND_NEAREST));
}

/* A host vector holds half as many doubles as words. */
static unsigned fewest_lanes(const qc_emitter *emitter, const bool *used) {
    const qc_terms *terms = emitter->terms;
    bool has_doubles = false;
    bool *is_rare = new_marks(emitter);
    for (qc_term term = (qc_term)terms->nodes.count - 1; term > 0; term--) {
        const qc_node *node = qc_node_of(terms, term);
        if (!used[term] || !node->varying || (is_rare[term] && node->operation == QC_CALL))
            continue;
        if (node->operation == QC_SELECT && qc_node_of(terms, node->operands[0])->operation == QC_RARELY)
            is_rare[node->operands[1]] = true;
        if (!takes_half_vectors(terms, node))
            return emitter->unit->cpu->lanes;
        has_doubles |= node->width == 64 && qc_has_flag(node->operation, QC_FLOAT);
    }
    return emitter->unit->cpu->lanes >> has_doubles;
}

unsigned qc_strip_lanes(const qc_emitter *emitter, const qc_strip_plan *plan) {
    const qc_terms *terms = emitter->terms;
    const qc_host_cpu *cpu = emitter->unit->cpu;
    const bool *used = mark_used(emitter, plan);
    unsigned work = 0, least = plan->diverges ? LEAST_DIVERGENT_WORK : LEAST_WORK;
    for (qc_term term = 1; term < terms->nodes.count; term++) {
        if (!used[term] || !qc_is_varying(terms, term))
            continue;
        if (qc_node_of(terms, term)->operation == QC_LOAD)
            least += WORK_OF_ROW;
        else
            work += qc_node_of(terms, term)->operation == QC_CALL ? WORK_OF_CALL : vectors_of(terms, term);
    }
    if (work < least)
        return 0;
    unsigned lanes = fewest_lanes(emitter, used);
    if (plan->diverges)
        return lanes;
    unsigned pressure = pressure_of(emitter, plan, used);
    unsigned most = work < LONG_WORK ? terms->lanes : terms->lanes / 2;
    while (lanes < most && 2 * lanes * pressure <= cpu->registers * cpu->lanes)
        lanes *= 2;
    return lanes < terms->lanes ? lanes : 0;
}

/* ---- Before the loop ---- */

/* Computing a uniform term may emit vectors for the whole wave, and so move the border. */
static void compute_uniform_terms(const strip_loop *self) {
    qc_emitter *outer = self->outer;
    qc_term_list crossings = later_crossings(outer, self->plan);
    for (size_t i = 0; i < crossings.count; i++)
        if (!is_active_ballot(outer, self->plan, crossings.items[i]))
            qc_value_of(outer, crossings.items[i]);
    const bool *used = mark_used(outer, self->plan);
    for (qc_term term = 1; term < outer->terms->nodes.count; term++)
        if (used[term] && !is_inside(outer, term))
            qc_value_of(outer, term);
}

static void cross_border(strip_loop *self, const bool *used) {
    qc_emitter *outer = self->outer;
    for (qc_term term = 1; term < outer->terms->nodes.count; term++) {
        if (!used[term] || is_inside(outer, term))
            continue;
        qc_llvm value = qc_value_of(outer, term);
        if (qc_lanes_of(value))
            self->inner.rows[term] = qc_row_of(outer, term);
        else
            qc_bind(&self->inner, term, value);
    }
}

static qc_llvm new_mask(qc_unit *unit) {
    qc_llvm mask = qc_local(unit, unit->i64);
    qc_put(unit, qc_i64(unit, 0), mask);
    return mask;
}

static void make_room(strip_loop *self, bool has_checks) {
    qc_emitter *outer = self->outer;
    qc_unit *unit = outer->unit;
    const qc_strip_plan *plan = self->plan;
    self->ballots = later_crossings(outer, plan);
    self->ballot_bits = QC_NEW_ARRAY(outer->arena, qc_llvm, self->ballots.count);
    for (size_t i = 0; i < self->ballots.count; i++)
        self->ballot_bits[i] = new_mask(unit);
    self->kept_rows = QC_NEW_ARRAY(outer->arena, qc_llvm, plan->later.count);
    for (size_t i = 0; i < plan->later.count; i++) {
        if (!is_inside(outer, plan->later.items[i]))
            continue;
        self->kept_rows[self->kept.count] = qc_new_row(outer, plan->later.items[i]);
        QC_PUSH(outer->arena, &self->kept, plan->later.items[i]);
    }
    self->saved_rows = QC_NEW_ARRAY(outer->arena, qc_llvm, plan->writes.count);
    for (size_t i = 0; i < plan->writes.count; i++)
        if (has_checks && plan->writes.items[i].is_restored)
            self->saved_rows[i] = qc_new_row(outer, plan->writes.items[i].value);
}

/* A mask with the first lane of each strip that has an active lane. */
static qc_llvm busy_strips(qc_unit *unit, qc_llvm active, unsigned lanes) {
    for (unsigned reach = 1; reach < lanes; reach *= 2)
        active = qc_apply(unit, LLVMOr, active, qc_apply_with(unit, LLVMLShr, active, reach));
    return qc_apply_with(unit, LLVMAnd, active, UINT64_MAX / qc_mask(lanes));
}

/* ---- The loop ---- */

static qc_lane_loop begin_strips(strip_loop *self, qc_llvm strips) {
    qc_unit *unit = self->outer->unit;
    qc_lane_loop loop = qc_begin_lane_loop(unit, strips);
    self->inner.span.first = qc_fit(unit, loop.lane, unit->i32);
    return loop;
}

static void copy_strip(qc_emitter *inner, qc_term like, qc_llvm from, qc_llvm to) {
    qc_put_row(inner, like, to, inner->span, qc_load_row(inner, like, from, inner->span));
}

/* Returns an i64 with a bit for each lane of the strip in which a check is set; or NULL if there is none. */
static qc_llvm take_steps(strip_loop *self, const bool *used) {
    qc_emitter *inner = &self->inner;
    const qc_strip_plan *plan = self->plan;
    qc_term_list all = {0};
    for (size_t i = 0; i < plan->steps.count; i++)
        if (plan->steps.items[i].is_check)
            QC_PUSH(inner->arena, &all, plan->steps.items[i].term);
    qc_checks *checks = qc_checks_new(inner, all, plan->active, false);
    for (size_t i = 0; i < plan->steps.count; i++) {
        qc_strip_step step = plan->steps.items[i];
        if (step.is_check)
            qc_add_check(checks, step.term);
        else if (used[step.term])
            qc_value_of(inner, step.term);
    }
    return qc_failing_in_strip(checks);
}

/* Adds the strip's bits, which are an integer, to a local with a bit for each lane of the wave. */
static void add_to_mask(const qc_emitter *inner, qc_llvm bits, qc_llvm mask) {
    qc_unit *unit = inner->unit;
    bits = qc_apply(unit, LLVMShl, qc_fit(unit, bits, unit->i64), qc_fit(unit, inner->span.first, unit->i64));
    qc_put(unit, qc_apply(unit, LLVMOr, qc_emit_load(unit, unit->i64, mask), bits), mask);
}

static void pass_out(strip_loop *self) {
    qc_emitter *inner = &self->inner;
    qc_unit *unit = inner->unit;
    for (size_t i = 0; i < self->ballots.count; i++) {
        qc_llvm bits = qc_value_of(inner, vote_of(inner->terms, self->plan, self->ballots.items[i]));
        add_to_mask(inner, qc_pack_bits(unit, qc_spread(unit, bits, inner->span.count)),
                    self->ballot_bits[i]);
    }
    for (size_t i = 0; i < self->kept.count; i++) {
        qc_term term = self->kept.items[i];
        qc_put_row(inner, term, self->kept_rows[i], inner->span, qc_value_of(inner, term));
    }
    for (size_t i = 0; i < self->plan->writes.count; i++)
        qc_value_of(inner, self->plan->writes.items[i].value);
}

static void write_strip(strip_loop *self) {
    qc_emitter *inner = &self->inner;
    for (size_t i = 0; i < self->plan->writes.count; i++) {
        qc_strip_write write = self->plan->writes.items[i];
        if (self->saved_rows[i])
            copy_strip(inner, write.value, write.row, self->saved_rows[i]);
        qc_put_row(inner, write.value, write.row, inner->span, qc_value_of(inner, write.value));
        /* Otherwise LLVM would make a masked store of a blend. */
        LLVMSetVolatile(LLVMGetLastInstruction(qc_here(inner->unit)), inner->unit->cpu->blends_stores);
    }
}

static void undo_if_failed(strip_loop *self, qc_llvm strips, qc_llvm failed, qc_label retry) {
    qc_unit *unit = self->outer->unit;
    qc_label undo = qc_new_label(unit);
    qc_require(unit, qc_test_with(unit, LLVMIntEQ, qc_apply(unit, LLVMAnd, failed, self->active), 0), undo);
    qc_label passed = qc_here(unit);
    qc_continue_at(unit, undo);
    qc_lane_loop loop = begin_strips(self, strips);
    for (size_t i = 0; i < self->plan->writes.count; i++) {
        qc_strip_write write = self->plan->writes.items[i];
        if (self->saved_rows[i])
            copy_strip(&self->inner, write.value, self->saved_rows[i], write.row);
    }
    qc_end_lane_loop(unit, loop);
    qc_jump(unit, retry);
    qc_continue_at(unit, passed);
}

static void bind_later_terms(const strip_loop *self) {
    qc_emitter *outer = self->outer;
    qc_unit *unit = outer->unit;
    for (size_t i = 0; i < self->ballots.count; i++) {
        qc_llvm bits =
            qc_apply(unit, LLVMAnd, qc_emit_load(unit, unit->i64, self->ballot_bits[i]), self->active);
        qc_bind(outer, self->ballots.items[i], qc_fit(unit, bits, qc_holder(unit, outer->terms->lanes)));
    }
    for (size_t i = 0; i < self->kept.count; i++) {
        qc_term term = self->kept.items[i];
        qc_bind(outer, term, qc_load_row(outer, term, self->kept_rows[i], outer->span));
    }
}

void qc_emit_strips(qc_emitter *emitter, const qc_strip_plan *plan, unsigned lanes, qc_label retry) {
    qc_unit *unit = emitter->unit;
    strip_loop self = {.outer = emitter,
                       .inner = qc_new_emitter(emitter->arena, emitter->backing, emitter->terms),
                       .plan = plan};
    self.inner.span.count = lanes;
    self.inner.hashes = emitter->hashes;
    self.active = qc_mask_of(emitter, plan->active);
    compute_uniform_terms(&self);
    const bool *used = mark_used(emitter, plan);
    cross_border(&self, used);
    make_room(&self, retry != NULL);

    qc_llvm strips = busy_strips(unit, self.active, lanes), failed = new_mask(unit);
    qc_lane_loop loop = begin_strips(&self, strips);
    qc_llvm failing = take_steps(&self, used);
    if (failing)
        add_to_mask(&self.inner, failing, failed);
    pass_out(&self);
    write_strip(&self);
    qc_end_lane_loop(unit, loop);
    if (failing)
        undo_if_failed(&self, strips, qc_emit_load(unit, unit->i64, failed), retry);
    bind_later_terms(&self);
}
