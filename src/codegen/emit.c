/* The order of a program's effects, and the loops of the looped form. A loop sees one host vector of lanes at
 * a time, so whatever another lane reads must be in memory beforehand: terms are staged in as many loops as
 * their cross-lane operations are deep. The last loop also makes the varying writes. */
#include "codegen/emitter.h"

#include "qcode/wave.h"

LLVMTypeRef qc_row_element(const qc_emitter *emitter, qc_term term) {
    return qc_width(emitter->terms, term) > 32 ? emitter->unit->i64 : emitter->unit->i32;
}

qc_llvm qc_new_row(qc_emitter *emitter, qc_term term) {
    return qc_local(emitter->unit, qc_shaped(qc_row_element(emitter, term), emitter->terms->lanes));
}

static qc_llvm place_in_row(qc_emitter *emitter, qc_term term, qc_llvm row, qc_lane_span span) {
    return span.first ? qc_index(emitter->unit, qc_row_element(emitter, term), row, span.first) : row;
}

qc_llvm qc_load_row(qc_emitter *emitter, qc_term term, qc_llvm row, qc_lane_span span) {
    qc_llvm value = qc_emit_load(emitter->unit, qc_shaped(qc_row_element(emitter, term), span.count),
                                 place_in_row(emitter, term, row, span));
    return qc_width(emitter->terms, term) == 1 ? qc_test_with(emitter->unit, LLVMIntNE, value, 0) : value;
}

void qc_put_row(qc_emitter *emitter, qc_term term, qc_llvm row, qc_lane_span span, qc_llvm value) {
    if (qc_width(emitter->terms, term) == 1)
        value = qc_cast(emitter->unit, LLVMSExt, value, emitter->unit->i32);
    qc_put(emitter->unit, qc_spread(emitter->unit, value, span.count),
           place_in_row(emitter, term, row, span));
}

qc_llvm qc_row_of(qc_emitter *emitter, qc_term term) {
    if (emitter->rows[term])
        return emitter->rows[term];
    qc_llvm row = qc_new_row(emitter, term);
    qc_put_row(emitter, term, row, (qc_lane_span){emitter->terms->lanes, NULL}, qc_value_of(emitter, term));
    return row;
}

qc_llvm qc_wave_lanes(const qc_emitter *emitter) {
    return emitter->backing->lanes ? emitter->backing->lanes : qc_i32(emitter->unit, emitter->terms->lanes);
}

/* An i64 with a bit for each lane. */
static qc_llvm all_lanes(const qc_emitter *emitter) {
    qc_unit *unit = emitter->unit;
    qc_llvm absent =
        qc_apply(unit, LLVMSub, qc_i64(unit, 64), qc_fit(unit, qc_wave_lanes(emitter), unit->i64));
    return qc_apply(unit, LLVMLShr, qc_i64(unit, UINT64_MAX), absent);
}

bool qc_is_staged_for(const qc_emitter *emitter, const qc_node *reader) {
    qc_term source = reader->operands[0];
    return emitter->rows[source] ||
           (reader->operation == QC_BALLOT && emitter->backing->looped && emitter->masks[source]);
}

qc_llvm qc_mask_of(qc_emitter *emitter, qc_term term) {
    qc_unit *unit = emitter->unit;
    unsigned lanes = emitter->terms->lanes;
    const qc_node *node = qc_node_of(emitter->terms, term);
    if (emitter->backing->looped && emitter->masks[term])
        return emitter->masks[term];
    if (node->operation == QC_LANE_BIT && !emitter->backing->looped)
        return qc_fit(unit, qc_value_of(emitter, node->operands[0]), unit->i64);
    /* A mask that is at hand is not unpacked only to be packed again. */
    if (node->operation == QC_AND && !emitter->backing->looped &&
        (qc_node_of(emitter->terms, node->operands[0])->operation == QC_LANE_BIT ||
         qc_node_of(emitter->terms, node->operands[1])->operation == QC_LANE_BIT)) {
        qc_llvm first = qc_mask_of(emitter, node->operands[0]);
        return qc_apply(unit, LLVMAnd, first, qc_mask_of(emitter, node->operands[1]));
    }
    qc_llvm bits = emitter->rows[term]
                       ? qc_load_row(emitter, term, emitter->rows[term], (qc_lane_span){lanes, NULL})
                       : qc_value_of(emitter, term);
    if (!qc_lanes_of(bits))
        return qc_choose(unit, bits, all_lanes(emitter), qc_i64(unit, 0));
    qc_llvm mask = qc_fit(unit, qc_pack_bits(unit, bits), unit->i64);
    return emitter->backing->lanes ? qc_apply(unit, LLVMAnd, mask, all_lanes(emitter)) : mask;
}

/* The code between this and end_lanes runs for every lane. They do nothing in the wide form. */
static size_t begin_lanes(qc_emitter *emitter) {
    qc_unit *unit = emitter->unit;
    if (emitter->backing->looped) {
        qc_label loop = qc_new_label(unit), before = qc_jump(unit, loop);
        qc_continue_at(unit, loop);
        emitter->span =
            (qc_lane_span){unit->cpu->lanes, qc_merge(unit, (qc_llvm[]){qc_i32(unit, 0)}, &before, 1)};
    }
    return emitter->bindings.count;
}

static void end_lanes(qc_emitter *emitter, size_t begun) {
    qc_unit *unit = emitter->unit;
    qc_llvm first = emitter->span.first;
    if (!first)
        return;
    qc_llvm next = qc_apply_with(unit, LLVMAdd, first, emitter->span.count);
    qc_label last = qc_here(unit), after = qc_new_label(unit);
    LLVMAddIncoming(first, &next, &last, 1);
    qc_branch(unit, qc_test(unit, LLVMIntNE, next, qc_wave_lanes(emitter)), QC_EITHER,
              LLVMGetInstructionParent(first), after);
    qc_continue_at(unit, after);
    qc_unbind(emitter, begun);
    emitter->span = (qc_lane_span){emitter->terms->lanes, NULL};
}

static bool lacks_row(const qc_emitter *emitter, qc_term term) {
    return qc_node_of(emitter->terms, term)->varying && !emitter->rows[term];
}

/* The loops that stage some terms. They are numbered from 1, and the arrays are by handle. */
typedef struct {
    qc_term_list order;
    unsigned *earliest; /* the first loop in which a term can be computed */
    unsigned *filling;  /* the loop that fills its row or its mask, or 0 */
    bool *has_row, *has_mask;
    unsigned last;
} loop_plan;

static void need_loop(loop_plan *plan, qc_term term) {
    if (plan->earliest[term] > plan->last)
        plan->last = plan->earliest[term];
}

/* Plans for the terms that are read across lanes. */
static loop_plan plan_loops(const qc_emitter *emitter, const qc_term *roots, size_t count) {
    qc_arena *arena = emitter->arena;
    size_t handles = emitter->terms->nodes.count;
    loop_plan plan = {.order = qc_reachable(arena, emitter->terms, roots, count),
                      .earliest = QC_NEW_ARRAY(arena, unsigned, handles),
                      .filling = QC_NEW_ARRAY(arena, unsigned, handles),
                      .has_row = QC_NEW_ARRAY(arena, bool, handles),
                      .has_mask = QC_NEW_ARRAY(arena, bool, handles)};
    unsigned *earliest = plan.earliest;
    for (size_t i = 0; i < plan.order.count; i++) {
        qc_term term = plan.order.items[i];
        const qc_node *node = qc_node_of(emitter->terms, term);
        earliest[term] = 1;
        if (emitter->rows[term] || emitter->emitted[term].raw)
            continue;
        qc_term source = node->operands[0];
        if (qc_has_flag(node->operation, QC_CROSSES) && qc_is_varying(emitter->terms, source) &&
            !qc_is_staged_for(emitter, node)) {
            plan.filling[source] = earliest[source];
            plan.has_mask[source] |= node->operation == QC_BALLOT;
            plan.has_row[source] |= node->operation != QC_BALLOT;
            need_loop(&plan, source);
            earliest[term] = earliest[source] + 1;
        }
        for (unsigned j = 0; j < QC_MOST_OPERANDS; j++)
            if (earliest[node->operands[j]] > earliest[term])
                earliest[term] = earliest[node->operands[j]];
    }
    return plan;
}

/* A single bit is a guard, whose mask will be wanted too. */
static void plan_rows(const qc_emitter *emitter, loop_plan *plan, const qc_term *roots, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (lacks_row(emitter, roots[i]))
            need_loop(plan, roots[i]);
    for (size_t i = 0; i < count; i++) {
        qc_term root = roots[i];
        if (!lacks_row(emitter, root))
            continue;
        plan->has_row[root] = true;
        plan->has_mask[root] = qc_width(emitter->terms, root) == 1;
        if (!plan->filling[root])
            plan->filling[root] = plan->last;
    }
}

/* The terms that a loop computes for some roots, which leaves out what only the rows of earlier loops need.
 */
static qc_term_list terms_in_loop(const qc_emitter *emitter, qc_term_list roots) {
    qc_term_list order = qc_reachable(emitter->arena, emitter->terms, roots.items, roots.count), kept = {0};
    bool *needed = QC_NEW_ARRAY(emitter->arena, bool, emitter->terms->nodes.count);
    for (size_t i = 0; i < roots.count; i++)
        needed[roots.items[i]] = true;
    for (size_t i = order.count; i-- > 0;) {
        const qc_node *node = qc_node_of(emitter->terms, order.items[i]);
        /* A read of other lanes emits its own operands, if it needs them. */
        if (!needed[order.items[i]] || emitter->rows[order.items[i]] ||
            qc_has_flag(node->operation, QC_CROSSES))
            continue;
        /* An expansion has settled its rare cases. Elsewhere they are emitted behind their branch. */
        bool skips_arm = !emitter->backing->is_rare && qc_branches(emitter, node);
        for (unsigned j = 0; j < QC_MOST_OPERANDS; j++)
            needed[node->operands[j]] |= !(skips_arm && j == 1);
    }
    for (size_t i = 0; i < order.count; i++)
        if (needed[order.items[i]])
            QC_PUSH(emitter->arena, &kept, order.items[i]);
    return kept;
}

/* LLVM would not move these out of the loop, since it cannot tell that the loop's stores leave their inputs
 * alone. */
static void hoist_uniform(qc_emitter *emitter, qc_term_list in_loop) {
    for (size_t i = 0; i < in_loop.count; i++)
        if (!qc_is_varying(emitter->terms, in_loop.items[i]))
            qc_emit_term(emitter, in_loop.items[i]);
}

/* Emits an expansion's terms from the place `*next` up to a handle. A leaf costs nothing until it is used,
 * and would only take a register. */
static void emit_in_order(qc_emitter *emitter, qc_term_list in_loop, size_t *next, qc_term last) {
    for (; *next < in_loop.count && in_loop.items[*next] <= last; ++*next) {
        qc_term term = in_loop.items[*next];
        const qc_node *node = qc_node_of(emitter->terms, term);
        if (!emitter->rows[term] && node->operation != QC_READ_LANE && node->operands[0])
            qc_emit_term(emitter, term);
    }
}

/* Adds this round's bits to a phi of those so far, as the last thing in the loop. Returns the sum. */
static qc_llvm gather_bits(qc_emitter *emitter, qc_llvm earlier, qc_llvm bits) {
    qc_unit *unit = emitter->unit;
    bits = qc_apply(unit, LLVMShl, bits, qc_fit(unit, emitter->span.first, unit->i64));
    qc_llvm sum = qc_apply(unit, LLVMOr, earlier, bits);
    qc_label last = qc_here(unit);
    LLVMAddIncoming(earlier, &sum, &last, 1);
    return sum;
}

static void make_write(qc_emitter *emitter, const qc_write *write) {
    qc_llvm guard = qc_value_of(emitter, write->guard);
    qc_llvm value = qc_fit(emitter->unit, qc_value_of(emitter, write->value), emitter->unit->i32);
    emitter->backing->write(emitter->backing, write, guard, value, emitter->span);
}

/* Guards come last, so that their masks are not carried across the branches of the values. */
static qc_term_list terms_of_writes(qc_arena *arena, const qc_program *program, bool only_varying) {
    qc_term_list roots = {0};
    for (size_t i = 0; i < program->writes.count; i++)
        if (program->writes.items[i].varying || !only_varying)
            QC_PUSH(arena, &roots, program->writes.items[i].value);
    for (size_t i = 0; i < program->writes.count; i++)
        if (program->writes.items[i].varying || !only_varying)
            QC_PUSH(arena, &roots, program->writes.items[i].guard);
    return roots;
}

/* For the current span. A destination may be a source too, so all is computed first. Guards come
 * before values, whose rare arms can then use what the two have in common, such as the route of DPP. */
static void make_varying_writes(qc_emitter *emitter, const qc_program *program) {
    for (size_t i = 0; i < program->writes.count; i++)
        if (program->writes.items[i].varying)
            qc_value_of(emitter, program->writes.items[i].guard);
    for (size_t i = 0; i < program->writes.count; i++)
        if (program->writes.items[i].varying)
            qc_value_of(emitter, program->writes.items[i].value);
    for (size_t i = 0; i < program->writes.count; i++)
        if (program->writes.items[i].varying)
            make_write(emitter, &program->writes.items[i]);
}

/* `writing` is NULL, or a program whose varying writes the loop makes. */
static void emit_loop(qc_emitter *emitter, const loop_plan *plan, unsigned number,
                      const qc_program *writing) {
    qc_unit *unit = emitter->unit;
    qc_term_list filled = {0}, roots = writing ? terms_of_writes(emitter->arena, writing, true) : filled;
    for (size_t i = 0; i < plan->order.count; i++)
        if (plan->filling[plan->order.items[i]] == number) {
            QC_PUSH(emitter->arena, &filled, plan->order.items[i]);
            QC_PUSH(emitter->arena, &roots, plan->order.items[i]);
        }
    if (!roots.count)
        return;
    const qc_term_list in_loop = terms_in_loop(emitter, roots);
    if (!emitter->backing->is_rare)
        hoist_uniform(emitter, in_loop);
    qc_label before = qc_here(unit);
    size_t begun = begin_lanes(emitter), next = 0;
    qc_llvm *earlier = QC_NEW_ARRAY(emitter->arena, qc_llvm, filled.count);
    qc_llvm *bits = QC_NEW_ARRAY(emitter->arena, qc_llvm, filled.count);
    for (size_t i = 0; i < filled.count; i++)
        if (plan->has_mask[filled.items[i]])
            earlier[i] = qc_merge(unit, (qc_llvm[]){qc_i64(unit, 0)}, &before, 1);
    for (size_t i = 0; i < filled.count; i++) {
        qc_term term = filled.items[i];
        if (emitter->backing->is_rare)
            emit_in_order(emitter, in_loop, &next, term);
        qc_llvm value = qc_spread(unit, qc_value_of(emitter, term), emitter->span.count);
        if (earlier[i])
            bits[i] = qc_fit(unit, qc_pack_bits(unit, value), unit->i64);
        if (plan->has_row[term]) {
            emitter->rows[term] = qc_new_row(emitter, term);
            qc_put_row(emitter, term, emitter->rows[term], emitter->span, value);
        }
    }
    if (writing)
        make_varying_writes(emitter, writing);
    for (size_t i = 0; i < filled.count; i++)
        if (earlier[i])
            emitter->masks[filled.items[i]] = gather_bits(emitter, earlier[i], bits[i]);
    end_lanes(emitter, begun);
}

void qc_stage(qc_emitter *emitter, const qc_term *roots, size_t count) {
    if (emitter->backing->looped) {
        loop_plan plan = plan_loops(emitter, roots, count);
        plan_rows(emitter, &plan, roots, count);
        for (unsigned number = 1; number <= plan.last; number++)
            emit_loop(emitter, &plan, number, NULL);
    }
    for (size_t i = 0; i < count; i++)
        if (roots[i] && !emitter->rows[roots[i]])
            qc_value_of(emitter, roots[i]);
}

/* ---- Writes ---- */

/* A lane's results go straight to its registers. What other lanes read of those is in rows by then, and the
 * uniform writes, which follow, read no VGPR but through rows and masks. */
static void write_from_loops(qc_emitter *emitter, const qc_program *program) {
    const qc_term_list all = terms_of_writes(emitter->arena, program, false);
    const qc_term_list varying = terms_of_writes(emitter->arena, program, true);
    loop_plan plan = plan_loops(emitter, all.items, all.count);
    for (size_t i = 0; i < varying.count; i++)
        need_loop(&plan, varying.items[i]);
    for (unsigned number = 1; number <= plan.last; number++)
        emit_loop(emitter, &plan, number, number == plan.last ? program : NULL);
    for (size_t i = 0; i < program->writes.count; i++)
        if (!program->writes.items[i].varying) {
            qc_value_of(emitter, program->writes.items[i].value);
            qc_value_of(emitter, program->writes.items[i].guard);
        }
    for (size_t i = 0; i < program->writes.count; i++)
        if (!program->writes.items[i].varying)
            make_write(emitter, &program->writes.items[i]);
}

static void leave_if_rare(qc_emitter *emitter) {
    qc_unit *unit = emitter->unit;
    qc_label rare = qc_new_label(unit), usual = qc_new_label(unit);
    qc_llvm lanes = qc_mask_of(emitter, emitter->backing->is_rare);
    qc_branch(unit, qc_test_with(unit, LLVMIntNE, lanes, 0), QC_UNLIKELY, rare, usual);
    qc_continue_at(unit, rare);
    emitter->backing->fault(emitter->backing, qc_i32(unit, QC_ILLEGAL_INSTRUCTION));
    qc_continue_at(unit, usual);
}

/* Each run of varying writes shares a loop. */
static void make_writes(qc_emitter *emitter, const qc_program *program) {
    size_t begun = 0;
    for (size_t i = 0; i < program->writes.count; i++) {
        const qc_write *write = &program->writes.items[i];
        if (!write->varying)
            end_lanes(emitter, begun);
        else if (!emitter->span.first)
            begun = begin_lanes(emitter);
        make_write(emitter, write);
    }
    end_lanes(emitter, begun);
}

/* Computes all that is written, for every lane, before it writes anything. */
static void write_at_once(qc_emitter *emitter, const qc_program *program) {
    qc_term_list roots = terms_of_writes(emitter->arena, program, false);
    QC_PUSH(emitter->arena, &roots, emitter->backing->is_rare);
    qc_stage(emitter, roots.items, roots.count);
    if (emitter->backing->is_rare)
        leave_if_rare(emitter);
    qc_emit_deferred_stores(emitter, program);
    make_writes(emitter, program);
}

static bool crosses_lanes(qc_arena *arena, const qc_program *program) {
    qc_term_list used = qc_program_terms(arena, program);
    for (size_t i = 0; i < used.count; i++) {
        qc_operation operation = qc_node_of(program->terms, used.items[i])->operation;
        if (qc_has_flag(operation, QC_CROSSES))
            return true;
    }
    return false;
}

void qc_emit_program(qc_backing *backing, const qc_program *given) {
    qc_arena *arena = qc_arena_new();
    qc_program program = *given;
    const qc_split_access *splits = NULL;
    if (program.accesses.count && !backing->looped)
        splits = qc_split_accesses(arena, &program);
    qc_emitter emitter = qc_new_emitter(arena, backing, program.terms);
    emitter.crosses_lanes = program.accesses.count && crosses_lanes(arena, &program);
    qc_emit_accesses(&emitter, &program, splits);
    if (backing->looped && !backing->is_rare && !qc_defers_stores(&program))
        write_from_loops(&emitter, &program);
    else
        write_at_once(&emitter, &program);
    qc_arena_free(arena);
}
