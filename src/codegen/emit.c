/* The order of a program's effects, and the loops of the looped form. A loop sees one host vector of lanes at
 * a time, so whatever another lane reads must be in memory beforehand: terms are staged in as many loops as
 * their cross-lane operations are deep. */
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

qc_llvm qc_mask_of(qc_emitter *emitter, qc_term term) {
    qc_unit *unit = emitter->unit;
    unsigned lanes = emitter->terms->lanes;
    const qc_node *node = qc_node_of(emitter->terms, term);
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
        return qc_choose(unit, bits, qc_i64(unit, qc_mask(lanes)), qc_i64(unit, 0));
    return qc_fit(unit, qc_pack_bits(unit, bits), unit->i64);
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
    qc_branch(unit, qc_test_with(unit, LLVMIntNE, next, emitter->terms->lanes), QC_EITHER,
              LLVMGetInstructionParent(first), after);
    qc_continue_at(unit, after);
    qc_unbind(emitter, begun);
    emitter->span = (qc_lane_span){emitter->terms->lanes, NULL};
}

static bool lacks_row(const qc_emitter *emitter, qc_term term) {
    return qc_node_of(emitter->terms, term)->varying && !emitter->rows[term];
}

/* Gives each term that needs a row the number of the loop, from 1, that fills it. Returns the last. */
static unsigned plan_loops(const qc_emitter *emitter, qc_term_list order, unsigned *loops) {
    unsigned *earliest = QC_NEW_ARRAY(emitter->arena, unsigned, emitter->terms->nodes.count), last = 1;
    for (size_t i = 0; i < order.count; i++) {
        qc_term term = order.items[i];
        const qc_node *node = qc_node_of(emitter->terms, term);
        earliest[term] = 1;
        if (emitter->rows[term] || emitter->emitted[term].raw)
            continue;
        qc_term source = node->operands[0];
        if (qc_has_flag(node->operation, QC_CROSSES) && lacks_row(emitter, source)) {
            loops[source] = earliest[source];
            earliest[term] = earliest[source] + 1;
        }
        for (unsigned j = 0; j < QC_MOST_OPERANDS; j++)
            if (earliest[node->operands[j]] > earliest[term])
                earliest[term] = earliest[node->operands[j]];
        last = earliest[term] > last ? earliest[term] : last;
    }
    return last;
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
        if (needed[order.items[i]] && !emitter->rows[order.items[i]] &&
            !qc_has_flag(node->operation, QC_CROSSES))
            for (unsigned j = 0; j < QC_MOST_OPERANDS; j++)
                needed[node->operands[j]] = true;
    }
    /* A leaf costs nothing until it is used, and would only take a register. */
    for (size_t i = 0; i < order.count; i++) {
        const qc_node *node = qc_node_of(emitter->terms, order.items[i]);
        bool is_load = emitter->rows[order.items[i]] || node->operation == QC_READ_LANE || !node->operands[0];
        if (needed[order.items[i]] && !is_load)
            QC_PUSH(emitter->arena, &kept, order.items[i]);
    }
    return kept;
}

static void fill_rows(qc_emitter *emitter, qc_term_list filled) {
    if (!filled.count)
        return;
    size_t begun = begin_lanes(emitter), next = 0;
    const qc_term_list ordered =
        emitter->backing->is_rare ? terms_in_loop(emitter, filled) : (qc_term_list){0};
    for (size_t i = 0; i < filled.count; i++) {
        qc_term term = filled.items[i];
        for (; next < ordered.count && ordered.items[next] <= term; next++)
            qc_emit_term(emitter, ordered.items[next]);
        qc_llvm row = qc_new_row(emitter, term);
        qc_put_row(emitter, term, row, emitter->span, qc_value_of(emitter, term));
        emitter->rows[term] = row;
    }
    end_lanes(emitter, begun);
}

static void stage_in_loops(qc_emitter *emitter, const qc_term *roots, size_t count) {
    qc_term_list order = qc_reachable(emitter->arena, emitter->terms, roots, count);
    unsigned *loops = QC_NEW_ARRAY(emitter->arena, unsigned, emitter->terms->nodes.count);
    unsigned last = plan_loops(emitter, order, loops);
    for (size_t i = 0; i < count; i++)
        if (lacks_row(emitter, roots[i]) && !loops[roots[i]])
            loops[roots[i]] = last;
    for (unsigned loop = 1; loop <= last; loop++) {
        qc_term_list filled = {0};
        for (size_t i = 0; i < order.count; i++)
            if (loops[order.items[i]] == loop)
                QC_PUSH(emitter->arena, &filled, order.items[i]);
        fill_rows(emitter, filled);
    }
}

void qc_stage(qc_emitter *emitter, const qc_term *roots, size_t count) {
    if (emitter->backing->looped)
        stage_in_loops(emitter, roots, count);
    for (size_t i = 0; i < count; i++)
        if (roots[i] && !emitter->rows[roots[i]])
            qc_value_of(emitter, roots[i]);
}

/* Guards come last, so that their masks are not carried across the branches of the values. */
static void stage_writes(qc_emitter *emitter, const qc_program *program) {
    size_t count = program->writes.count;
    qc_term *roots = QC_NEW_ARRAY(emitter->arena, qc_term, 2 * count + 1);
    for (size_t i = 0; i < count; i++) {
        roots[i] = program->writes.items[i].value;
        roots[count + i] = program->writes.items[i].guard;
    }
    roots[2 * count] = emitter->backing->is_rare;
    qc_stage(emitter, roots, 2 * count + 1);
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
        qc_llvm guard = qc_value_of(emitter, write->guard);
        qc_llvm value = qc_fit(emitter->unit, qc_value_of(emitter, write->value), emitter->unit->i32);
        emitter->backing->write(emitter->backing, write, guard, value, emitter->span);
    }
    end_lanes(emitter, begun);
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
    stage_writes(&emitter, &program);
    if (backing->is_rare)
        leave_if_rare(&emitter);
    qc_emit_deferred_stores(&emitter, &program);
    make_writes(&emitter, &program);
    qc_arena_free(arena);
}
