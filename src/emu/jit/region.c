/* The function of a region, and the flow of control between its blocks. */
#include "emu/jit/builder.h"

#include <assert.h>
#include <inttypes.h>
#include <string.h>

#include "emu/jit/cuts.h"
#include "emu/jit/runtime.h"

static qc_llvm in_wave(const qc_region_builder *builder, size_t offset) {
    return qc_offset(builder->unit, builder->backing.wave, offset);
}

/* ---- Leaving ---- */

static qc_llvm read_context(const qc_region_builder *builder, size_t offset) {
    return qc_emit_load(builder->unit, builder->unit->i64,
                        qc_offset(builder->unit, builder->context, offset));
}

static qc_llvm address_of(const qc_region_builder *builder, uint64_t offset) {
    qc_llvm code = read_context(builder, offsetof(qc_region_context, address));
    return qc_apply_with(builder->unit, LLVMAdd, code, offset);
}

static qc_llvm read_clock(const qc_region_builder *builder) {
    return qc_emit_load(builder->unit, builder->unit->i64, builder->clock);
}

void qc_count_steps(const qc_region_builder *builder, unsigned count) {
    qc_put(builder->unit, qc_apply_with(builder->unit, LLVMAdd, read_clock(builder), count), builder->clock);
}

static void record_exit(const qc_region_builder *builder, qc_llvm pc, qc_llvm status) {
    qc_put(builder->unit, pc, in_wave(builder, offsetof(qc_wave, pc)));
    qc_put(builder->unit, read_clock(builder), in_wave(builder, offsetof(qc_wave, clock)));
    qc_put(builder->unit, status, builder->status);
}

static void leave(const qc_region_builder *builder, qc_llvm pc, qc_llvm status) {
    record_exit(builder, pc, status);
    qc_jump(builder->unit, builder->exit);
}

/* Gives a head an entry point, at which the VGPRs have the builder's shapes. Returns its number. */
static unsigned add_entry(qc_region_builder *builder, const qc_vertex *head) {
    qc_unit *unit = builder->unit;
    qc_label here = qc_here(unit), start = qc_new_label(unit);
    LLVMAddCase(builder->entries, qc_i32(unit, builder->entry_count), start);
    qc_continue_at(unit, start);
    qc_enter_head(builder, NULL, head);
    qc_continue_at(unit, here);
    return builder->entry_count++;
}

/* The current instruction gives an event. After a barrier, a sweep comes back by an entry point of its own.
 */
static void stop_at_event(qc_region_builder *builder, qc_status event) {
    qc_unit *unit = builder->unit;
    const qc_vertex *next = builder->at->next;
    bool goes_on = event == QC_BARRIER && next && next->is_entry;
    record_exit(builder, address_of(builder, builder->at->site->offset), qc_i32(unit, event));
    if (!builder->sweeps || (!goes_on && event != QC_END_PROGRAM)) {
        qc_jump(unit, builder->exit);
        return;
    }
    qc_put(unit, qc_i32(unit, goes_on ? add_entry(builder, next) : QC_STOP_AT_END), builder->stop);
    qc_jump(unit, builder->end_of_turn);
}

void qc_leave_at(const qc_region_builder *builder, uint64_t offset, qc_llvm status) {
    leave(builder, address_of(builder, offset), status);
}

void qc_leave_to_retry(qc_region_builder *builder) {
    const qc_vertex *at = builder->at;
    if (builder->undone_signal) {
        at = builder->undone_signal;
        qc_put(builder->unit, qc_apply_with(builder->unit, LLVMSub, read_clock(builder), 1), builder->clock);
    }
    if (at->loop && at->loop->replayed_from == at) {
        qc_jump(builder->unit, builder->replays[at->number].again);
        return;
    }
    qc_unload_loop(builder, at->loop, at);
    qc_leave_at(builder, at->site->offset, qc_i32(builder->unit, QC_REGION_RETRY));
}

void qc_leave_faulted(qc_backing *backing, qc_llvm status) {
    const qc_region_builder *builder = (qc_region_builder *)backing;
    qc_count_steps(builder, builder->ahead);
    leave(builder, address_of(builder, builder->at->site->offset), status);
}

/* ---- Edges ---- */

/* `to` is the vertex at `offset`, if the graph has one. */
static void go_to(qc_region_builder *builder, const qc_vertex *to, uint64_t offset) {
    qc_unit *unit = builder->unit;
    const qc_vertex *from = builder->at;
    bool back = (int64_t)offset <= (int64_t)from->site->offset;
    qc_llvm status = qc_i32(unit, back ? QC_REGION_JUMPED_BACK : QC_DONE);
    if (to && to->included) {
        qc_label paused = back ? qc_new_label(unit) : NULL;
        qc_llvm limit = qc_offset(unit, builder->context, offsetof(qc_region_context, limit));
        if (from->loop && from->loop->replayed_from == to) {
            limit = builder->replays[to->number].limit;
            status = qc_emit_load(unit, unit->i32, builder->replays[to->number].status);
        }
        if (back)
            qc_require(unit,
                       qc_test(unit, LLVMIntULT, read_clock(builder), qc_emit_load(unit, unit->i64, limit)),
                       paused);
        qc_enter_head(builder, from->loop, to);
        if (!back)
            return;
        qc_continue_at(unit, paused);
    }
    qc_unload_loop(builder, from->loop, to);
    qc_leave_at(builder, offset, status);
}

/* The odds guide LLVM's choice of what to spill. */
static qc_odds odds_of_target(const qc_vertex *at) {
    bool to_target = at->target && at->target->included, to_next = at->next && at->next->included;
    if (to_target == to_next)
        return QC_EITHER;
    return to_target ? QC_LIKELY : QC_UNLIKELY;
}

/* Whether straight code that cannot see the barrier leads from a signal to its wait. Only its first `retried`
 * instructions may leave the region. */
static bool soon_waits(const qc_vertex *signal, unsigned retried) {
    unsigned count = 0;
    for (const qc_vertex *at = signal->next; at && at->included; at = at->next) {
        const qc_facts *facts = at->facts;
        if ((at->is_head && at != signal->next) || at->loop || facts->kind != QC_SITE_JOINED ||
            facts->stores || facts->reads_state)
            return false;
        if (++count > retried && (facts->loads || facts->has_rare_case))
            return false;
        if (facts->flow != QC_FLOW_NEXT)
            return facts->flow == QC_FLOW_BARRIER && facts->event == QC_BARRIER_WAIT;
    }
    return false;
}

/* The length of the segment after a signal, if its retry can start again from the signal; or 0. */
static unsigned retried_with(const qc_graph *graph, const qc_vertex *signal) {
    const qc_vertex *next = signal->next;
    if (graph->tracking || !next || !next->included || next->facts->kind != QC_SITE_JOINED ||
        memcmp(&signal->facts->writes, &(qc_cells){0}, sizeof(qc_cells)) != 0)
        return 0;
    return qc_segment_length(next, false);
}

/* A signal that is soon followed by its wait is put off until then, so that the pair leaves the region only
 * once. No other wave would have run between the two. */
static void meet_barrier(qc_region_builder *builder) {
    const qc_vertex *at = builder->at;
    bool is_signal = at->facts->event == QC_BARRIER_SIGNAL;
    unsigned retried = is_signal ? retried_with(builder->graph, at) : 0;
    if (is_signal && soon_waits(at, retried)) {
        qc_count_steps(builder, 1);
        builder->owes_signal = true;
        builder->undone_signal = retried ? at : NULL;
        qc_emit_block(builder, at->next);
        return;
    }
    qc_status event = builder->owes_signal ? QC_BARRIER : at->facts->event;
    builder->owes_signal = false;
    stop_at_event(builder, event);
}

void qc_follow_flow(qc_region_builder *builder, qc_llvm pc) {
    qc_unit *unit = builder->unit;
    const qc_vertex *at = builder->at;
    uint64_t next = at->site->offset + at->site->decoded.size, target = (uint64_t)at->site->decoded.target;
    switch (at->facts->flow) {
    case QC_FLOW_NEXT: go_to(builder, at->next, next); return;
    case QC_FLOW_JUMP: go_to(builder, at->target, target); return;
    case QC_FLOW_BRANCH: {
        qc_label taken = qc_new_label(unit), passed = qc_new_label(unit);
        qc_llvm is_target = qc_test_with(unit, LLVMIntEQ, qc_fit(unit, pc, unit->i32),
                                         builder->graph->code->address + target);
        qc_branch(unit, is_target, odds_of_target(at), taken, passed);
        qc_continue_at(unit, taken);
        go_to(builder, at->target, target);
        qc_continue_at(unit, passed);
        go_to(builder, at->next, next);
        return;
    }
    case QC_FLOW_COMPUTED: {
        qc_llvm back = qc_test(unit, LLVMIntULE, pc, address_of(builder, at->site->offset));
        leave(builder, pc, qc_choose(unit, back, qc_i32(unit, QC_REGION_JUMPED_BACK), qc_i32(unit, QC_DONE)));
        return;
    }
    case QC_FLOW_BARRIER: meet_barrier(builder); return;
    case QC_FLOW_END: stop_at_event(builder, at->facts->event); return;
    }
}

/* ---- The function ---- */

static qc_llvm read_vgpr(qc_region_builder *builder, unsigned vgpr, LLVMTypeRef element, qc_lane_span span) {
    qc_unit *unit = builder->unit;
    qc_llvm uniform = qc_uniform_value(builder, vgpr), row = qc_slot_of(builder, vgpr);
    assert(!builder->has_run_strips);
    if (uniform)
        return uniform;
    return qc_emit_load(unit, qc_shaped(element, span.count),
                        span.first ? qc_index(unit, element, row, span.first) : row);
}

static qc_llvm read_input(qc_backing *backing, const qc_node *input, qc_lane_span span) {
    qc_region_builder *builder = (qc_region_builder *)backing;
    qc_unit *unit = builder->unit;
    qc_location location = qc_input_location(input);
    unsigned word = qc_input_word(input), cell = qc_cell_at(location, word);
    LLVMTypeRef holder = qc_holder(unit, input->width);
    if (location == QC_AT_VGPR)
        return read_vgpr(builder, word, holder, span);
    qc_llvm value = NULL;
    if (location == QC_AT_PC)
        value = qc_apply_with(unit, LLVMLShr, address_of(builder, builder->segment_offset), 32 * word);
    else if (cell < QC_REGION_CELLS)
        value = qc_emit_load(unit, unit->i32, qc_slot_of(builder, cell));
    else
        value = qc_emit_load(unit, unit->i32, in_wave(builder, qc_cell_offset(cell)));
    return qc_fit(unit, value, holder);
}

/* A sweep does not keep the counts of the barrier. */
static bool may_sweep(const qc_graph *graph) {
    for (size_t i = 0; i < graph->vertices.count; i++)
        if (graph->vertices.items[i]->included && graph->vertices.items[i]->facts->reads_barriers)
            return false;
    return true;
}

/* Each turn of a wave starts in the block that this begins. */
static void begin_turns(qc_region_builder *builder, qc_llvm wave, qc_llvm entry) {
    qc_unit *unit = builder->unit;
    qc_put(unit, qc_emit_load(unit, unit->i64, qc_offset(unit, wave, offsetof(qc_wave, clock))),
           builder->clock);
    qc_label turn = qc_new_label(unit), before = qc_jump(unit, turn);
    qc_continue_at(unit, turn);
    builder->backing.wave = qc_merge(unit, &wave, &before, 1);
    builder->entry = qc_merge(unit, &entry, &before, 1);
    qc_join_pairs(&builder->pairs, builder->backing.wave);
}

static void emit_exits(qc_region_builder *builder) {
    qc_unit *unit = builder->unit;
    qc_label done = qc_new_label(unit);
    qc_continue_at(unit, builder->end_of_turn);
    qc_split_pairs(&builder->pairs, builder->backing.wave);
    qc_emit_next_turn(builder, qc_emit_load(unit, unit->i32, builder->stop), done);
    qc_continue_at(unit, builder->exit);
    qc_split_pairs(&builder->pairs, builder->backing.wave);
    qc_jump(unit, done);
    qc_continue_at(unit, done);
    qc_put(unit, builder->backing.wave,
           qc_offset(unit, builder->context, offsetof(qc_region_context, sweep.current)));
    LLVMBuildRet(unit->builder, qc_emit_load(unit, unit->i32, builder->status));
}

static void emit_entries(qc_region_builder *builder) {
    qc_unit *unit = builder->unit;
    qc_label never = qc_new_label(unit);
    builder->entries = LLVMBuildSwitch(unit->builder, builder->entry, never, 0);
    qc_continue_at(unit, never);
    LLVMBuildUnreachable(unit->builder);
    for (size_t i = 0; i < builder->graph->vertices.count; i++)
        if (builder->graph->vertices.items[i]->is_entry)
            add_entry(builder, builder->graph->vertices.items[i]);
}

static void take_shapes(qc_region_builder *builder, const qc_vertex *head) {
    memset(builder->shapes, 0, sizeof builder->shapes);
    for (unsigned i = 0; i < head->shape_count; i++)
        builder->shapes[head->shapes[i].vgpr] = head->shapes[i].shape;
}

bool qc_add_region(qc_unit *unit, const char *symbol, const qc_graph *graph, qc_diagnostics *diagnostics) {
    LLVMTypeRef parameters[] = {unit->pointer, unit->pointer, unit->i32};
    qc_llvm function = qc_unit_function(unit, symbol, LLVMFunctionType(unit->i32, parameters, 3, false));
    qc_region_builder builder = {
        .backing = {.unit = unit, .owns_local_memory = true, .read = read_input, .fault = qc_leave_faulted},
        .unit = unit,
        .graph = graph,
        .context = LLVMGetParam(function, 1),

        .replays = QC_NEW_ARRAY(unit->arena, qc_loop_replay, graph->vertices.count),
        .sweeps = may_sweep(graph),
        .labels = QC_NEW_ARRAY(unit->arena, qc_label, graph->vertices.count)};
    qc_continue_at(unit, LLVMAppendBasicBlockInContext(unit->context, function, ""));
    builder.backing.transfer = qc_offset(unit, builder.context, offsetof(qc_region_context, transfer));
    builder.clock = qc_local(unit, unit->i64);
    for (size_t i = 0; i < graph->vertices.count; i++)
        if (graph->vertices.items[i]->included && graph->vertices.items[i]->is_head)
            builder.labels[i] = qc_new_label(unit);
    builder.status = qc_local(unit, unit->i32);
    builder.stop = qc_local(unit, unit->i32);
    builder.exit = qc_new_label(unit);
    builder.end_of_turn = qc_new_label(unit);
    builder.pairs = qc_new_pair_rows(unit, graph);
    begin_turns(&builder, LLVMGetParam(function, 0), LLVMGetParam(function, 2));
    for (size_t i = 0; i < graph->vertices.count; i++) {
        const qc_vertex *vertex = graph->vertices.items[i];
        if (vertex->loop && vertex->loop->replayed_from == vertex)
            qc_prepare_replay(&builder, vertex);
    }
    emit_entries(&builder);
    emit_exits(&builder);
    for (size_t i = 0; i < graph->vertices.count; i++) {
        if (!builder.labels[i])
            continue;
        qc_continue_at(unit, builder.labels[i]);
        take_shapes(&builder, graph->vertices.items[i]);
        qc_emit_block(&builder, graph->vertices.items[i]);
    }
    if (builder.unsafe_retry)
        return qc_error(diagnostics,
                        "internal error: the compiled code could retry after an effect, at offset 0x%" PRIx64,
                        builder.unsafe_retry->offset);
    return true;
}
