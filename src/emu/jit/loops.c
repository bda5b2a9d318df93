/* Between segments, registers are in the wave. An innermost loop moves those that it writes into locals,
 * which LLVM keeps in the host's registers.
 *
 * To retry a round, such a loop would have to keep each register's old value beside its new one. A loop with
 * no effects does not: the wave still holds what it had at the loop's start, so after a failed check the loop
 * runs again from there, and stops before the round that failed. */
#include "emu/jit/builder.h"

#include "emu/jit/liveness.h"
#include "emu/jit/runtime.h"
#include "emu/jit/shapes.h"

static LLVMTypeRef cell_type(const qc_region_builder *builder, unsigned cell) {
    return qc_shaped(builder->unit->i32, qc_is_vgpr_cell(cell) ? builder->graph->code->machine->lanes : 0);
}

static qc_llvm slot_in_wave(const qc_region_builder *builder, unsigned cell) {
    return qc_offset(builder->unit, builder->backing.wave, qc_cell_offset(cell));
}

static qc_llvm local_at(const qc_region_builder *builder, qc_llvm *local, LLVMTypeRef type) {
    if (!*local)
        *local = qc_local(builder->unit, type);
    return *local;
}

static qc_llvm slot_in_loop(qc_region_builder *builder, unsigned cell) {
    return local_at(builder, &builder->locals[cell], cell_type(builder, cell));
}

qc_llvm qc_slot_of(qc_region_builder *builder, unsigned cell) {
    const qc_loop *loop = builder->at->loop;
    if (qc_is_paired(&builder->graph->pairs, cell))
        return qc_row_of_pair(&builder->pairs, cell);
    return loop && qc_has_cell(&loop->writes, cell) ? slot_in_loop(builder, cell)
                                                    : slot_in_wave(builder, cell);
}

qc_llvm qc_uniform_value(const qc_region_builder *builder, unsigned vgpr) {
    const qc_loop *loop = builder->at->loop;
    if (!loop || !qc_has_cell(&loop->uniforms, vgpr))
        return NULL;
    return qc_emit_load(builder->unit, builder->unit->i32, builder->uniforms[vgpr]);
}

static void copy(const qc_region_builder *builder, LLVMTypeRef type, qc_llvm from, qc_llvm to) {
    qc_put(builder->unit, qc_emit_load(builder->unit, type, from), to);
}

void qc_unload_loop(qc_region_builder *builder, const qc_loop *loop, const qc_vertex *next) {
    for (unsigned cell = 0; loop && cell < QC_REGION_CELLS; cell++)
        if (qc_has_cell(&loop->writes, cell) && qc_is_live(next, cell))
            copy(builder, cell_type(builder, cell), slot_in_loop(builder, cell), slot_in_wave(builder, cell));
}

static void load_loop(qc_region_builder *builder, const qc_loop *loop) {
    for (unsigned cell = 0; loop && cell < QC_REGION_CELLS; cell++)
        if (qc_has_cell(&loop->writes, cell))
            copy(builder, cell_type(builder, cell), slot_in_wave(builder, cell), slot_in_loop(builder, cell));
}

void qc_enter_head(qc_region_builder *builder, const qc_loop *from, const qc_vertex *head) {
    const qc_loop *to = head->loop;
    if (from != to)
        qc_unload_loop(builder, from, head);
    qc_require_shapes(builder, from == to ? from : NULL, head);
    if (from != to && to && to->replayed_from) {
        qc_jump(builder->unit, builder->replays[head->number].entry);
        return;
    }
    if (from != to)
        load_loop(builder, to);
    qc_jump(builder->unit, builder->labels[head->number]);
}

/* ---- Loops that are replayed ---- */

static void require_uniforms(qc_region_builder *builder, const qc_loop *loop, qc_label otherwise) {
    qc_unit *unit = builder->unit;
    for (unsigned vgpr = 0; vgpr < QC_VGPR_COUNT; vgpr++) {
        if (!qc_has_cell(&loop->uniforms, vgpr))
            continue;
        qc_llvm first = qc_emit_load(unit, unit->i32, slot_in_wave(builder, vgpr));
        qc_llvm all = qc_emit_load(unit, cell_type(builder, vgpr), slot_in_wave(builder, vgpr));
        qc_llvm differs = qc_any(unit, qc_test(unit, LLVMIntNE, all, first));
        qc_require(unit, qc_test_with(unit, LLVMIntEQ, differs, 0), otherwise);
        qc_put(unit, first, local_at(builder, &builder->uniforms[vgpr], unit->i32));
    }
}

void qc_prepare_replay(qc_region_builder *builder, const qc_vertex *head) {
    qc_unit *unit = builder->unit;
    qc_label here = qc_here(unit), start = qc_new_label(unit), given_up = qc_new_label(unit);
    qc_llvm first_clock = qc_local(unit, unit->i64);
    qc_loop_replay *replay = &builder->replays[head->number];
    replay->entry = qc_new_label(unit);
    replay->again = qc_new_label(unit);
    replay->limit = qc_local(unit, unit->i64);
    replay->status = qc_local(unit, unit->i32);

    qc_continue_at(unit, replay->entry);
    require_uniforms(builder, head->loop, given_up);
    copy(builder, unit->i64, builder->clock, first_clock);
    copy(builder, unit->i64, qc_offset(unit, builder->context, offsetof(qc_region_context, limit)),
         replay->limit);
    qc_put(unit, qc_i32(unit, QC_REGION_JUMPED_BACK), replay->status);
    qc_jump(unit, start);

    qc_continue_at(unit, replay->again);
    qc_llvm now = qc_emit_load(unit, unit->i64, builder->clock),
            before = qc_emit_load(unit, unit->i64, first_clock);
    qc_require(unit, qc_test(unit, LLVMIntNE, now, before), given_up);
    qc_put(unit, now, replay->limit);
    qc_put(unit, before, builder->clock);
    qc_put(unit, qc_i32(unit, QC_REGION_RETRY), replay->status);
    qc_jump(unit, start);

    qc_continue_at(unit, start);
    load_loop(builder, head->loop);
    qc_jump(unit, builder->labels[head->number]);

    qc_continue_at(unit, given_up);
    qc_leave_at(builder, head->site->offset, qc_i32(unit, QC_REGION_RETRY));
    qc_continue_at(unit, here);
}
