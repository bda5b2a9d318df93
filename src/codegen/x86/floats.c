/* x86's floating-point environment, which is the register MXCSR, and AVX-512's quiet instructions. Both need
 * inline assembly, since LLVM's plain arithmetic has no way to ask for them. */
#include "codegen/x86/x86.h"

#include <assert.h>
#include <string.h>

#include "codegen/reals.h"
#include "qcode/wave.h"

enum { DEFAULT_MXCSR = 0x1f80, MXCSR_FLAGS = 0x3f, MXCSR_ROUNDING_SHIFT = 13 };
/* x86's numbers for rounding, and those of the IR's four modes in two bits each. */
enum { NEAREST, DOWN, UP, TO_ZERO, BY_MXCSR };
enum { X86_MODES = NEAREST | UP << 2 | DOWN << 4 | TO_ZERO << 6 };

static unsigned x86_mode(unsigned mode) {
    return mode == QC_ROUND_AS_SET ? BY_MXCSR : (unsigned)X86_MODES >> (2 * mode) & 3;
}

static qc_llvm call_assembly(qc_unit *unit, const char *text, const char *constraints, bool has_effects,
                             LLVMTypeRef result, qc_llvm *arguments, unsigned count) {
    LLVMTypeRef type = qc_type_of_call(result, arguments, count);
    qc_llvm code = LLVMGetInlineAsm(type, text, strlen(text), constraints, strlen(constraints), has_effects,
                                    false, LLVMInlineAsmDialectATT, false);
    return LLVMBuildCall2(unit->builder, type, code, arguments, count, "");
}

/* Assembly with side effects. Nothing that touches memory moves across it. */
static qc_llvm in_order(qc_unit *unit, const char *text, const char *constraints, LLVMTypeRef result,
                        qc_llvm *arguments, unsigned count) {
    const char *all = qc_format(unit->arena, "%s,~{memory},~{flags}", constraints);
    return call_assembly(unit, text, all, true, result, arguments, count);
}

/* ---- MXCSR ---- */

static qc_llvm enter(qc_unit *unit) {
    qc_llvm saved = qc_local(unit, LLVMArrayType2(unit->i32, 2));
    in_order(unit, "vstmxcsr ($0)", "r", unit->nothing, &saved, 1);
    qc_llvm controls =
        qc_apply_with(unit, LLVMAnd, qc_emit_load(unit, unit->i32, saved), ~(uint64_t)MXCSR_FLAGS);
    qc_label change = qc_new_label(unit), done = qc_new_label(unit);
    qc_branch(unit, qc_test_with(unit, LLVMIntEQ, controls, DEFAULT_MXCSR), QC_LIKELY, done, change);
    qc_continue_at(unit, change);
    qc_put(unit, qc_i32(unit, DEFAULT_MXCSR), qc_offset(unit, saved, 4));
    in_order(unit, "vldmxcsr 4($0)", "r", unit->nothing, &saved, 1);
    qc_jump(unit, done);
    qc_continue_at(unit, done);
    return saved;
}

static qc_llvm leave(qc_unit *unit, qc_llvm saved, qc_llvm result) {
    return in_order(unit, "vldmxcsr ($1)", "=r,r,0", unit->i32, (qc_llvm[]){saved, result}, 2);
}

/* Loading MXCSR is slow, so it is skipped if the mode is nearest. */
static void load_mxcsr(qc_unit *unit, qc_llvm room, qc_llvm mode, qc_llvm mxcsr) {
    qc_put(unit, mxcsr, room);
    in_order(unit, "testl $1, $1; jz 1f; vldmxcsr ($0); 1:", "r,r", unit->nothing, (qc_llvm[]){room, mode},
             2);
}

static void begin_rounding(qc_unit *unit, qc_llvm room, qc_llvm mode) {
    qc_llvm bits = qc_apply(unit, LLVMLShr, qc_i32(unit, X86_MODES), qc_apply_with(unit, LLVMShl, mode, 1));
    bits = qc_apply_with(unit, LLVMShl, qc_apply_with(unit, LLVMAnd, bits, 3), MXCSR_ROUNDING_SHIFT);
    load_mxcsr(unit, room, mode, qc_apply_with(unit, LLVMOr, bits, DEFAULT_MXCSR));
}

static void end_rounding(qc_unit *unit, qc_llvm room, qc_llvm mode) {
    load_mxcsr(unit, room, mode, qc_i32(unit, DEFAULT_MXCSR));
}

const qc_float_environment qc_x86_environment = {enter, leave, begin_rounding, end_rounding};

/* ---- Halves ---- */

static qc_llvm first_element(qc_unit *unit, qc_llvm vector) {
    return LLVMBuildExtractElement(unit->builder, vector, qc_i32(unit, 0), "");
}

qc_llvm qc_x86_to_half(qc_unit *unit, qc_llvm single, unsigned mode) {
    unsigned lanes = qc_lanes_of(single);
    unsigned group = lanes ? unit->cpu->lanes : 8, count = lanes ? lanes / group : 1;
    qc_llvm parts[QC_MAX_LANES / 8] = {0};
    for (unsigned i = 0; i < count; i++) {
        qc_llvm arguments[] = {qc_spread(unit, qc_slice(unit, single, i * group, group), group),
                               qc_i32(unit, x86_mode(mode)), LLVMConstNull(qc_shaped(unit->i16, 16)),
                               LLVMConstAllOnes(unit->i16)};
        if (group == 8)
            parts[i] = qc_intrinsic(unit, "llvm.x86.vcvtps2ph.256", NULL, 0, arguments, 2);
        else
            parts[i] = qc_intrinsic(unit, "llvm.x86.avx512.mask.vcvtps2ph.512", NULL, 0, arguments, 4);
    }
    qc_llvm halves = qc_join(unit, parts, count);
    return lanes ? halves : first_element(unit, halves);
}

/* ---- AVX-512's quiet instructions ---- */

static bool is_double(const qc_unit *unit, LLVMTypeRef element) {
    return element == qc_real_type(unit, 64);
}

static const char *suffix(const qc_unit *unit, qc_llvm real) {
    return is_double(unit, qc_element_of(real)) ? "pd" : "ps";
}

/* Runs an instruction on each host vector of the operands. `text` names the result $0 and the operands from
 * $1. With three operands, the first is also the result. */
static qc_llvm quietly(qc_unit *unit, const char *text, LLVMTypeRef element, const qc_llvm *operands,
                       unsigned count) {
    static const char *const registers[] = {"=v,v", "=v,v,v", "=v,0,v,v"};
    const char *constraints = element == unit->i1 ? "=k,v,v" : registers[count - 1];
    bool has_doubles = is_double(unit, element) || is_double(unit, qc_element_of(operands[0]));
    unsigned lanes = qc_lanes_of(operands[0]), group = has_doubles ? 8 : 16;
    unsigned part_count = lanes ? lanes / group : 1;
    unsigned no_memory = LLVMGetEnumAttributeKindForName("memory", strlen("memory"));
    qc_llvm parts[QC_MAX_LANES / 8] = {0}, arguments[3];
    for (unsigned part = 0; part < part_count; part++) {
        for (unsigned i = 0; i < count; i++)
            arguments[i] = qc_spread(unit, qc_slice(unit, operands[i], part * group, group), group);
        parts[part] =
            call_assembly(unit, text, constraints, false, qc_shaped(element, group), arguments, count);
        LLVMAddCallSiteAttribute(parts[part], (LLVMAttributeIndex)LLVMAttributeFunctionIndex,
                                 LLVMCreateEnumAttribute(unit->context, no_memory, 0));
    }
    qc_llvm result = qc_join(unit, parts, part_count);
    return lanes ? result : first_element(unit, result);
}

/* An arithmetic instruction on one, two or three operands, with its rounding in the instruction. */
static qc_llvm with_rounding(qc_unit *unit, const char *name, const qc_llvm *operands, unsigned count,
                             unsigned mode) {
    static const char *const roundings[] = {
        [QC_ROUND_NEAREST] = "rn", [QC_ROUND_UP] = "ru", [QC_ROUND_DOWN] = "rd", [QC_ROUND_TO_ZERO] = "rz"};
    static const char *const sources[] = {"$1", "$2, $1", "$3, $2"};
    assert(mode < QC_COUNT(roundings));
    const char *text = qc_format(unit->arena, "v%s%s {%s-sae}, %s, $0", name, suffix(unit, operands[0]),
                                 roundings[mode], sources[count - 1]);
    return quietly(unit, text, qc_element_of(operands[0]), operands, count);
}

static qc_llvm quiet_apply(qc_unit *unit, LLVMOpcode opcode, qc_llvm a, qc_llvm b, unsigned mode) {
    static const char *const names[] = {
        [LLVMFAdd] = "add", [LLVMFSub] = "sub", [LLVMFMul] = "mul", [LLVMFDiv] = "div"};
    assert(opcode < QC_COUNT(names) && names[opcode]);
    return with_rounding(unit, names[opcode], (qc_llvm[]){a, b}, 2, mode);
}

static qc_llvm quiet_fma(qc_unit *unit, const qc_llvm *operands, unsigned mode) {
    return with_rounding(unit, "fmadd213", operands, 3, mode);
}

static qc_llvm quiet_sqrt(qc_unit *unit, qc_llvm real, unsigned mode) {
    return with_rounding(unit, "sqrt", &real, 1, mode);
}

static qc_llvm quiet_integral(qc_unit *unit, qc_llvm real, unsigned mode) {
    const char *text =
        qc_format(unit->arena, "vrndscale%s $$%u, {sae}, $1, $0", suffix(unit, real), x86_mode(mode));
    return quietly(unit, text, qc_element_of(real), &real, 1);
}

static qc_llvm quiet_compare(qc_unit *unit, LLVMRealPredicate predicate, qc_llvm a, qc_llvm b) {
    static const char *const names[] = {[LLVMRealOEQ] = "eq",     [LLVMRealOGT] = "gt",
                                        [LLVMRealOGE] = "ge",     [LLVMRealOLT] = "lt",
                                        [LLVMRealONE] = "neq_oq", [LLVMRealUNO] = "unord"};
    const char *text =
        qc_format(unit->arena, "vcmp%s%s {sae}, $2, $1, $0", names[predicate], suffix(unit, a));
    return quietly(unit, text, unit->i1, (qc_llvm[]){a, b}, 2);
}

static const char *cast_instruction(qc_unit *unit, LLVMOpcode opcode, qc_llvm value) {
    switch (opcode) {
    case LLVMFPExt: return "vcvtps2pd {sae}, $1, $0";
    case LLVMFPTrunc: return "vcvtpd2ps {rn-sae}, $1, $0";
    case LLVMSIToFP: return "vcvtdq2ps {rn-sae}, $1, $0";
    case LLVMUIToFP: return "vcvtudq2ps {rn-sae}, $1, $0";
    case LLVMFPToUI: return qc_format(unit->arena, "vcvtt%s2udq {sae}, $1, $0", suffix(unit, value));
    default: return qc_format(unit->arena, "vcvtt%s2dq {sae}, $1, $0", suffix(unit, value));
    }
}

static qc_llvm quiet_cast(qc_unit *unit, LLVMOpcode opcode, qc_llvm value, LLVMTypeRef element) {
    /* A double holds every 32-bit integer, so the plain instruction is quiet already. */
    if ((opcode == LLVMSIToFP || opcode == LLVMUIToFP) && is_double(unit, element))
        return qc_cast(unit, opcode, value, element);
    return quietly(unit, cast_instruction(unit, opcode, value), element, &value, 1);
}

static qc_llvm quiet_to_half(qc_unit *unit, qc_llvm single, unsigned mode) {
    const char *text = qc_format(unit->arena, "vcvtps2ph $$%u, {sae}, $1, $0", x86_mode(mode));
    return quietly(unit, text, unit->i16, &single, 1);
}

static qc_llvm quiet_from_half(qc_unit *unit, qc_llvm bits) {
    return quietly(unit, "vcvtph2ps {sae}, $1, $0", qc_real_type(unit, 32), &bits, 1);
}

/* Twice the least denormal is 0 if either inputs or results are flushed. This is far quicker than reading
 * MXCSR. */
static qc_llvm keeps_denormals(qc_unit *unit) {
    qc_llvm least = LLVMConstBitCast(qc_i32(unit, 1), qc_real_type(unit, 32));
    qc_llvm sum = in_order(unit, "vaddss {rn-sae}, $1, $1, $0", "=v,v", LLVMTypeOf(least), &least, 1);
    return qc_test_with(unit, LLVMIntNE, qc_cast(unit, LLVMBitCast, sum, unit->i32), 0);
}

const qc_quiet_floats qc_avx512_quiet_floats = {
    .apply = quiet_apply,
    .fma = quiet_fma,
    .sqrt = quiet_sqrt,
    .integral = quiet_integral,
    .compare = quiet_compare,
    .cast = quiet_cast,
    .to_half = quiet_to_half,
    .from_half = quiet_from_half,
    .keeps_denormals = keeps_denormals,
};
