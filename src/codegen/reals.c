/* The quiet forms are inline assembly, a host vector at a time, since LLVM's plain arithmetic has no way to
 * ask for them. */
#include "codegen/reals.h"

#include <assert.h>
#include <string.h>

#include "qcode/wave.h"

LLVMTypeRef qc_real_type(const qc_unit *unit, unsigned width) {
    return width == 16   ? LLVMHalfTypeInContext(unit->context)
           : width == 32 ? LLVMFloatTypeInContext(unit->context)
                         : LLVMDoubleTypeInContext(unit->context);
}

static bool is_double(const qc_unit *unit, LLVMTypeRef element) {
    return element == qc_real_type(unit, 64);
}

static const char *suffix(const qc_unit *unit, qc_llvm real) {
    return is_double(unit, qc_element_of(real)) ? "pd" : "ps";
}

/* `text` names the result $0 and the operands from $1. With three operands, the first is also the result. */
static qc_llvm quietly(qc_unit *unit, const char *text, LLVMTypeRef element, const qc_llvm *operands,
                       unsigned count) {
    unsigned lanes = qc_lanes_of(operands[0]);
    unsigned group = is_double(unit, element) || is_double(unit, qc_element_of(operands[0])) ? 8 : 16;
    unsigned part_count = lanes ? lanes / group : 1;
    const char *constraints = element == unit->i1 ? "=k,v,v"
                              : count == 1        ? "=v,v"
                              : count == 2        ? "=v,v,v"
                                                  : "=v,0,v,v";
    LLVMTypeRef taken = qc_shaped(qc_element_of(operands[0]), group);
    LLVMTypeRef type =
        LLVMFunctionType(qc_shaped(element, group), (LLVMTypeRef[]){taken, taken, taken}, count, false);
    qc_llvm code = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints), false, false,
                                    LLVMInlineAsmDialectATT, false);
    qc_llvm parts[QC_MAX_LANES / 8] = {0}, arguments[3];
    for (unsigned part = 0; part < part_count; part++) {
        for (unsigned i = 0; i < count; i++)
            arguments[i] = qc_spread(unit, qc_slice(unit, operands[i], part * group, group), group);
        parts[part] = LLVMBuildCall2(unit->builder, type, code, arguments, count, "");
        unsigned no_memory = LLVMGetEnumAttributeKindForName("memory", strlen("memory"));
        LLVMAddCallSiteAttribute(parts[part], (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                 LLVMCreateEnumAttribute(unit->context, no_memory, 0));
    }
    qc_llvm result = qc_join(unit, parts, part_count);
    return lanes ? result : LLVMBuildExtractElement(unit->builder, result, qc_i32(unit, 0), "");
}

/* An arithmetic instruction on one, two or three operands, with its rounding in the instruction. */
static qc_llvm with_rounding(qc_unit *unit, const char *name, const qc_llvm *operands, unsigned count,
                             qc_host_mode mode) {
    static const char *const roundings[] = {"rn", "rd", "ru", "rz"};
    static const char *const sources[] = {"$1", "$2, $1", "$3, $2"};
    assert(unit->avx512 && mode < QC_COUNT(roundings));
    const char *text = qc_format(unit->arena, "v%s%s {%s-sae}, %s, $0", name, suffix(unit, operands[0]),
                                 roundings[mode], sources[count - 1]);
    return quietly(unit, text, qc_element_of(operands[0]), operands, count);
}

qc_llvm qc_real_rounded(qc_unit *unit, qc_operation operation, const qc_llvm *operands, qc_host_mode mode) {
    static const char *const names[] = {[QC_FLOAT_ADD] = "add",
                                        [QC_FLOAT_MULTIPLY] = "mul",
                                        [QC_FLOAT_DIVIDE] = "div",
                                        [QC_FLOAT_FMA] = "fmadd213",
                                        [QC_FLOAT_SQRT] = "sqrt"};
    assert(operation < QC_COUNT(names) && names[operation]);
    return with_rounding(unit, names[operation], operands, qc_operations[operation].operand_count - 1, mode);
}

qc_llvm qc_real_apply(qc_unit *unit, LLVMOpcode opcode, qc_llvm a, qc_llvm b) {
    if (!unit->quiet_floats)
        return qc_apply(unit, opcode, a, b);
    const char *name = opcode == LLVMFAdd   ? "add"
                       : opcode == LLVMFSub ? "sub"
                       : opcode == LLVMFMul ? "mul"
                                            : "div";
    return with_rounding(unit, name, (qc_llvm[]){a, b}, 2, QC_HOST_NEAREST);
}

qc_llvm qc_real_fma(qc_unit *unit, qc_llvm *operands) {
    if (!unit->quiet_floats)
        return qc_intrinsic_on(unit, "llvm.fma", operands, 3);
    return qc_real_rounded(unit, QC_FLOAT_FMA, operands, QC_HOST_NEAREST);
}

qc_llvm qc_real_sqrt(qc_unit *unit, qc_llvm real) {
    if (!unit->quiet_floats)
        return qc_intrinsic_on(unit, "llvm.sqrt", &real, 1);
    return qc_real_rounded(unit, QC_FLOAT_SQRT, &real, QC_HOST_NEAREST);
}

qc_llvm qc_real_compare(qc_unit *unit, LLVMRealPredicate predicate, qc_llvm a, qc_llvm b) {
    static const char *const names[] = {[LLVMRealOEQ] = "eq",     [LLVMRealOGT] = "gt",
                                        [LLVMRealOGE] = "ge",     [LLVMRealOLT] = "lt",
                                        [LLVMRealONE] = "neq_oq", [LLVMRealUNO] = "unord"};
    if (!unit->quiet_floats)
        return LLVMBuildFCmp(unit->builder, predicate, a, b, "");
    return quietly(unit,
                   qc_format(unit->arena, "vcmp%s%s {sae}, $2, $1, $0", names[predicate], suffix(unit, a)),
                   unit->i1, (qc_llvm[]){a, b}, 2);
}

qc_llvm qc_real_cast(qc_unit *unit, LLVMOpcode opcode, qc_llvm value, LLVMTypeRef element) {
    bool from_integer = opcode == LLVMSIToFP || opcode == LLVMUIToFP;
    if (!unit->quiet_floats || element == qc_element_of(value) || (from_integer && is_double(unit, element)))
        return qc_cast(unit, opcode, value, element);
    const char *integer = opcode == LLVMUIToFP || opcode == LLVMFPToUI ? "udq" : "dq";
    const char *text = opcode == LLVMFPExt     ? "vcvtps2pd {sae}, $1, $0"
                       : opcode == LLVMFPTrunc ? "vcvtpd2ps {rn-sae}, $1, $0"
                       : from_integer
                           ? qc_format(unit->arena, "vcvt%s2ps {rn-sae}, $1, $0", integer)
                           : qc_format(unit->arena, "vcvtt%s2%s {sae}, $1, $0", suffix(unit, value), integer);
    return quietly(unit, text, element, &value, 1);
}

qc_llvm qc_real_integral(qc_unit *unit, qc_llvm real, qc_host_mode mode) {
    static const char *const names[] = {"llvm.roundeven", "llvm.floor", "llvm.ceil", "llvm.trunc",
                                        "llvm.nearbyint"};
    if (!unit->quiet_floats)
        return qc_intrinsic_on(unit, names[mode], &real, 1);
    return quietly(unit, qc_format(unit->arena, "vrndscale%s $$%u, {sae}, $1, $0", suffix(unit, real), mode),
                   qc_element_of(real), &real, 1);
}

qc_llvm qc_real_to_half(qc_unit *unit, qc_llvm single, qc_host_mode mode) {
    if (unit->quiet_floats) {
        const char *text = qc_format(unit->arena, "vcvtps2ph $$%u, {sae}, $1, $0", mode);
        return qc_fit(unit, quietly(unit, text, unit->i16, &single, 1), unit->i32);
    }
    unsigned lanes = qc_lanes_of(single), group = lanes ? unit->native_lanes : 8;
    unsigned count = lanes ? lanes / group : 1;
    qc_llvm parts[QC_MAX_LANES / 8] = {0};
    for (unsigned i = 0; i < count; i++) {
        qc_llvm arguments[] = {qc_spread(unit, qc_slice(unit, single, i * group, group), group),
                               qc_i32(unit, mode), LLVMConstNull(qc_shaped(unit->i16, 16)),
                               LLVMConstAllOnes(unit->i16)};
        parts[i] = group == 8
                       ? qc_intrinsic(unit, "llvm.x86.vcvtps2ph.256", NULL, 0, arguments, 2)
                       : qc_intrinsic(unit, "llvm.x86.avx512.mask.vcvtps2ph.512", NULL, 0, arguments, 4);
    }
    qc_llvm halves = qc_join(unit, parts, count);
    return qc_fit(unit, lanes ? halves : LLVMBuildExtractElement(unit->builder, halves, qc_i32(unit, 0), ""),
                  unit->i32);
}

qc_llvm qc_real_from_half(qc_unit *unit, qc_llvm bits) {
    bits = qc_fit(unit, bits, unit->i16);
    if (unit->quiet_floats)
        return quietly(unit, "vcvtph2ps {sae}, $1, $0", qc_real_type(unit, 32), &bits, 1);
    return qc_cast(unit, LLVMFPExt, qc_cast(unit, LLVMBitCast, bits, qc_real_type(unit, 16)),
                   qc_real_type(unit, 32));
}

/* Twice the least denormal is 0 if either inputs or results are flushed. */
qc_llvm qc_real_keeps_denormals(qc_unit *unit) {
    qc_llvm least = LLVMConstBitCast(qc_i32(unit, 1), qc_real_type(unit, 32));
    qc_llvm sum = qc_assembly(unit, "vaddss {rn-sae}, $1, $1, $0", "=v,v", LLVMTypeOf(least), &least, 1);
    return qc_test_with(unit, LLVMIntNE, qc_cast(unit, LLVMBitCast, sum, unit->i32), 0);
}
