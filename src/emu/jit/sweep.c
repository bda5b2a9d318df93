/* The end of a wave's turn in a region that sweeps a group: see qc_wave_sweep in runtime.h. */
#include "emu/jit/builder.h"

#include "emu/jit/runtime.h"

static qc_llvm member(const qc_region_builder *builder, size_t offset) {
    return qc_offset(builder->unit, builder->context, offsetof(qc_region_context, sweep) + offset);
}

static qc_llvm read_member(const qc_region_builder *builder, LLVMTypeRef type, size_t offset) {
    return qc_emit_load(builder->unit, type, member(builder, offset));
}

static qc_llvm is_wave(const qc_region_builder *builder, qc_llvm wave) {
    return qc_test(builder->unit, LLVMIntEQ, builder->backing.wave, wave);
}

/* Starts a wave's turn, unless its clock is too far on. `passed` is 1 if it must first pass a barrier. */
static void start_turn(const qc_region_builder *builder, qc_llvm wave, qc_llvm entry, qc_llvm passed,
                       qc_label refused) {
    qc_unit *unit = builder->unit;
    qc_llvm clock = qc_emit_load(unit, unit->i64, qc_offset(unit, wave, offsetof(qc_wave, clock)));
    clock = qc_apply(unit, LLVMAdd, clock, passed);
    qc_llvm last_start = read_member(builder, unit->i64, offsetof(qc_wave_sweep, last_start));
    qc_require(unit, qc_test(unit, LLVMIntULT, clock, last_start), refused);
    qc_put(unit, passed, member(builder, offsetof(qc_wave_sweep, passed)));
    qc_put(unit, qc_apply_with(unit, LLVMAdd, clock, QC_TURN),
           qc_offset(unit, builder->context, offsetof(qc_region_context, limit)));
    qc_put(unit, clock, builder->clock);
    qc_label here = qc_jump(unit, LLVMGetInstructionParent(builder->backing.wave));
    LLVMAddIncoming(builder->backing.wave, &wave, &here, 1);
    LLVMAddIncoming(builder->entry, &entry, &here, 1);
}

void qc_emit_next_turn(const qc_region_builder *builder, qc_llvm stop, qc_label refused) {
    qc_unit *unit = builder->unit;
    qc_llvm first = read_member(builder, unit->pointer, offsetof(qc_wave_sweep, first));
    qc_llvm expected = read_member(builder, unit->i32, offsetof(qc_wave_sweep, stop));
    expected = qc_choose(unit, is_wave(builder, first), stop, expected);
    qc_put(unit, expected, member(builder, offsetof(qc_wave_sweep, stop)));
    qc_require(unit, qc_test(unit, LLVMIntEQ, stop, expected), refused);

    qc_label onward = qc_new_label(unit), around = qc_new_label(unit);
    qc_llvm last = read_member(builder, unit->pointer, offsetof(qc_wave_sweep, last));
    qc_branch(unit, is_wave(builder, last), QC_EITHER, around, onward);
    qc_continue_at(unit, onward);
    qc_llvm stride = read_member(builder, unit->i64, offsetof(qc_wave_sweep, stride));
    start_turn(builder, qc_index(unit, unit->i8, builder->backing.wave, stride), builder->entry,
               read_member(builder, unit->i64, offsetof(qc_wave_sweep, passed)), refused);
    qc_continue_at(unit, around);
    qc_require(unit, qc_test_with(unit, LLVMIntNE, stop, QC_STOP_AT_END), refused);
    start_turn(builder, first, stop, qc_i64(unit, 1), refused);
}
