#include "codegen/reals.h"

LLVMTypeRef qc_real_type(const qc_unit *unit, unsigned width) {
    switch (width) {
    case 16: return LLVMHalfTypeInContext(unit->context);
    case 32: return LLVMFloatTypeInContext(unit->context);
    default: return LLVMDoubleTypeInContext(unit->context);
    }
}

qc_llvm qc_real_apply(qc_unit *unit, LLVMOpcode opcode, qc_llvm a, qc_llvm b) {
    if (unit->quiet_floats)
        return unit->cpu->quiet->apply(unit, opcode, a, b, QC_ROUND_NEAREST);
    return qc_apply(unit, opcode, a, b);
}

qc_llvm qc_real_fma(qc_unit *unit, qc_llvm *operands) {
    if (unit->quiet_floats)
        return unit->cpu->quiet->fma(unit, operands, QC_ROUND_NEAREST);
    return qc_intrinsic_on(unit, "llvm.fma", operands, 3);
}

qc_llvm qc_real_sqrt(qc_unit *unit, qc_llvm real) {
    if (unit->quiet_floats)
        return unit->cpu->quiet->sqrt(unit, real, QC_ROUND_NEAREST);
    return qc_intrinsic_on(unit, "llvm.sqrt", &real, 1);
}

qc_llvm qc_real_compare(qc_unit *unit, LLVMRealPredicate predicate, qc_llvm a, qc_llvm b) {
    if (unit->quiet_floats)
        return unit->cpu->quiet->compare(unit, predicate, a, b);
    return LLVMBuildFCmp(unit->builder, predicate, a, b, "");
}

qc_llvm qc_real_cast(qc_unit *unit, LLVMOpcode opcode, qc_llvm value, LLVMTypeRef element) {
    if (unit->quiet_floats && element != qc_element_of(value))
        return unit->cpu->quiet->cast(unit, opcode, value, element);
    return qc_cast(unit, opcode, value, element);
}

qc_llvm qc_real_rounded(qc_unit *unit, qc_operation operation, const qc_llvm *operands, unsigned mode) {
    const qc_quiet_floats *quiet = unit->cpu->quiet;
    if (!quiet)
        return NULL;
    switch (operation) {
    case QC_FLOAT_ADD: return quiet->apply(unit, LLVMFAdd, operands[0], operands[1], mode);
    case QC_FLOAT_MULTIPLY: return quiet->apply(unit, LLVMFMul, operands[0], operands[1], mode);
    case QC_FLOAT_DIVIDE: return quiet->apply(unit, LLVMFDiv, operands[0], operands[1], mode);
    case QC_FLOAT_FMA: return quiet->fma(unit, operands, mode);
    case QC_FLOAT_SQRT: return quiet->sqrt(unit, operands[0], mode);
    default: return NULL;
    }
}

qc_llvm qc_real_integral(qc_unit *unit, qc_llvm real, unsigned mode) {
    static const char *const names[] = {[QC_ROUND_NEAREST] = "llvm.roundeven",
                                        [QC_ROUND_UP] = "llvm.ceil",
                                        [QC_ROUND_DOWN] = "llvm.floor",
                                        [QC_ROUND_TO_ZERO] = "llvm.trunc",
                                        [QC_ROUND_AS_SET] = "llvm.nearbyint"};
    if (unit->quiet_floats)
        return unit->cpu->quiet->integral(unit, real, mode);
    return qc_intrinsic_on(unit, names[mode], &real, 1);
}

qc_llvm qc_real_to_half(qc_unit *unit, qc_llvm single, unsigned mode) {
    if (unit->quiet_floats)
        return qc_fit(unit, unit->cpu->quiet->to_half(unit, single, mode), unit->i32);
    return qc_fit(unit, unit->cpu->to_half(unit, single, mode), unit->i32);
}

qc_llvm qc_real_from_half(qc_unit *unit, qc_llvm bits) {
    bits = qc_fit(unit, bits, unit->i16);
    if (unit->quiet_floats)
        return unit->cpu->quiet->from_half(unit, bits);
    qc_llvm half = qc_cast(unit, LLVMBitCast, bits, qc_real_type(unit, 16));
    return qc_cast(unit, LLVMFPExt, half, qc_real_type(unit, 32));
}
