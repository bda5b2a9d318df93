/* Float operations. Rounding to nearest is LLVM's plain arithmetic. Any other mode is the same arithmetic
 * between two changes of the host's rounding, with operands and result passed through memory so that LLVM can
 * neither fold it nor move it out. Where the CPU can, a known mode is carried in the instruction instead.
 *
 * Halves are computed as singles. For add, multiply, divide and square root, rounding twice then gives the
 * same result as rounding once. For fma and for doubles, the first rounding is made to odd, which does. */
#include "codegen/operations.h"

#include "base/guard.h"
#include "codegen/reals.h"
#include "ir/build.h"
#include "ir/magnitude.h"

typedef struct {
    qc_unit *unit;
    qc_operation operation;
    unsigned width, from; /* of the result, and of the operands */
    unsigned count;       /* of operands, without the mode */
    qc_llvm operands[3];  /* singles or doubles, or signed integers */
} computation;

static qc_llvm as_real(qc_unit *unit, qc_llvm bits, unsigned width) {
    return width == 16 ? qc_real_from_half(unit, bits)
                       : qc_cast(unit, LLVMBitCast, bits, qc_real_type(unit, width));
}

static qc_llvm as_bits(qc_unit *unit, qc_llvm real) {
    return qc_cast(unit, LLVMBitCast, real,
                   qc_element_of(real) == qc_real_type(unit, 64) ? unit->i64 : unit->i32);
}

static qc_llvm real_like(qc_unit *unit, qc_llvm value, double number) {
    return qc_spread(unit, LLVMConstReal(qc_element_of(value), number), qc_lanes_of(value));
}

static qc_llvm magnitude(qc_unit *unit, qc_llvm real) {
    return qc_intrinsic_on(unit, "llvm.fabs", &real, 1);
}

/* Of the two singles around an inexact result, the odd one. */
static qc_llvm to_odd(qc_unit *unit, qc_llvm single, qc_llvm inexact, qc_llvm too_large) {
    qc_llvm bits = as_bits(unit, single);
    qc_llvm lower = qc_apply(unit, LLVMSub, bits, qc_fit(unit, too_large, unit->i32));
    return as_real(unit, qc_choose(unit, inexact, qc_apply_with(unit, LLVMOr, lower, 1), bits), 32);
}

static qc_llvm double_to_odd(qc_unit *unit, qc_llvm real) {
    qc_llvm single = qc_real_cast(unit, LLVMFPTrunc, real, qc_real_type(unit, 32));
    qc_llvm back = qc_real_cast(unit, LLVMFPExt, single, qc_real_type(unit, 64));
    return to_odd(unit, single, qc_real_compare(unit, LLVMRealONE, back, real),
                  qc_real_compare(unit, LLVMRealOGT, magnitude(unit, back), magnitude(unit, real)));
}

/* The product is exact, and Knuth's two-sum gives the error of a sum that was rounded to nearest. Two
 * roundings in one direction need no help. */
static qc_llvm half_fma(qc_unit *unit, const qc_llvm *operands, qc_llvm mode) {
    qc_llvm product = qc_real_apply(unit, LLVMFMul, operands[0], operands[1]), addend = operands[2];
    qc_llvm sum = qc_real_apply(unit, LLVMFAdd, product, addend),
            part = qc_real_apply(unit, LLVMFSub, sum, product);
    qc_llvm error = qc_real_apply(
        unit, LLVMFAdd, qc_real_apply(unit, LLVMFSub, product, qc_real_apply(unit, LLVMFSub, sum, part)),
        qc_real_apply(unit, LLVMFSub, addend, part));
    qc_llvm signs = qc_apply(unit, LLVMXor, as_bits(unit, sum), as_bits(unit, error));
    qc_llvm odd = to_odd(unit, sum, qc_real_compare(unit, LLVMRealONE, error, real_like(unit, error, 0)),
                         qc_test_with(unit, LLVMIntSLT, signs, 0));
    return qc_choose(unit, qc_test_with(unit, LLVMIntEQ, mode, QC_ROUND_NEAREST), odd, sum);
}

static qc_llvm convert(const computation *task, qc_llvm real) {
    qc_unit *unit = task->unit;
    bool is_double = qc_element_of(real) == qc_real_type(unit, 64);
    if (task->width == 64)
        return qc_real_cast(unit, LLVMFPExt, real, qc_real_type(unit, 64));
    if (task->width == 16 && is_double)
        return double_to_odd(unit, real);
    return qc_real_cast(unit, LLVMFPTrunc, real, qc_real_type(unit, 32));
}

/* A single or a double, when the host rounds by `mode`. */
static qc_llvm compute(const computation *task, qc_llvm *operands, qc_llvm mode) {
    qc_unit *unit = task->unit;
    switch (task->operation) {
    case QC_FLOAT_ADD: return qc_real_apply(unit, LLVMFAdd, operands[0], operands[1]);
    case QC_FLOAT_MULTIPLY: return qc_real_apply(unit, LLVMFMul, operands[0], operands[1]);
    case QC_FLOAT_DIVIDE: return qc_real_apply(unit, LLVMFDiv, operands[0], operands[1]);
    case QC_FLOAT_FMA:
        return task->width == 16 ? half_fma(unit, operands, mode) : qc_real_fma(unit, operands);
    case QC_FLOAT_SQRT: return qc_real_sqrt(unit, operands[0]);
    case QC_FLOAT_INTEGRAL: return qc_real_integral(unit, operands[0], QC_ROUND_AS_SET);
    case QC_FLOAT_CONVERT: return convert(task, operands[0]);
    case QC_FLOAT_FROM_SIGNED:
        return qc_real_cast(unit, LLVMSIToFP, operands[0], qc_real_type(unit, task->width == 64 ? 64 : 32));
    case QC_FLOAT_FROM_UNSIGNED:
        return qc_real_cast(unit, LLVMUIToFP, operands[0], qc_real_type(unit, task->width == 64 ? 64 : 32));
    default: qc_internal_error("an operation was emitted as one that rounds, which it is not");
    }
}

static qc_llvm result_bits(const computation *task, qc_llvm real, unsigned mode) {
    return task->width == 16 ? qc_real_to_half(task->unit, real, mode) : as_bits(task->unit, real);
}

static qc_llvm between_switches(computation task, qc_llvm mode) {
    qc_unit *unit = task.unit;
    if (task.operation == QC_FLOAT_FROM_UNSIGNED) {
        /* LLVM converts by adding constants, which would give -0 when rounding down. */
        task.operands[0] = qc_real_cast(unit, LLVMUIToFP, task.operands[0], qc_real_type(unit, 64));
        task.operation = QC_FLOAT_CONVERT;
    }
    unsigned lanes = qc_lanes_of(task.operands[0]), slot = 8 * (lanes ? lanes : 1);
    qc_llvm room = qc_local(unit, LLVMArrayType2(qc_shaped(unit->i64, lanes), task.count + 1));
    for (unsigned i = 0; i < task.count; i++)
        qc_put(unit, task.operands[i], qc_offset(unit, room, (i + 1) * slot));
    unit->cpu->environment->begin_rounding(unit, room, mode);
    for (unsigned i = 0; i < task.count; i++)
        task.operands[i] =
            qc_emit_load(unit, LLVMTypeOf(task.operands[i]), qc_offset(unit, room, (i + 1) * slot));
    qc_llvm result = result_bits(&task, compute(&task, task.operands, mode), QC_ROUND_AS_SET);
    qc_put(unit, result, qc_offset(unit, room, slot));
    unit->cpu->environment->end_rounding(unit, room, mode);
    return qc_emit_load(unit, LLVMTypeOf(result), qc_offset(unit, room, slot));
}

/* In a function of its own, since LLVM would move other arithmetic in between the switches. */
static qc_llvm under_set_mode(computation task, qc_llvm mode) {
    qc_unit *unit = task.unit;
    unsigned lanes = qc_lanes_of(task.operands[0]);
    qc_llvm arguments[QC_MOST_OPERANDS] = {mode};
    LLVMTypeRef types[QC_MOST_OPERANDS] = {unit->i32};
    for (unsigned i = 0; i < task.count; i++) {
        arguments[i + 1] = task.operands[i];
        types[i + 1] = LLVMTypeOf(task.operands[i]);
    }
    LLVMTypeRef type =
        LLVMFunctionType(qc_shaped(qc_holder(unit, task.width), lanes), types, task.count + 1, false);
    const char *name = qc_format(unit->arena, "%s.%u.%u.%u", qc_operations[task.operation].name, task.width,
                                 task.from, lanes);
    qc_llvm function = qc_unit_function(unit, name, type);
    if (LLVMIsDeclaration(function)) {
        qc_label resume = qc_here(unit);
        LLVMSetLinkage(function, LLVMInternalLinkage);
        qc_unit_add_attribute(unit, function, "noinline");
        qc_continue_at(unit, LLVMAppendBasicBlockInContext(unit->context, function, ""));
        for (unsigned i = 0; i < task.count; i++)
            task.operands[i] = LLVMGetParam(function, i + 1);
        LLVMBuildRet(unit->builder, between_switches(task, LLVMGetParam(function, 0)));
        qc_continue_at(unit, resume);
    }
    return LLVMBuildCall2(unit->builder, type, function, arguments, task.count + 1, "");
}

static qc_llvm with_fixed_mode(computation task, unsigned mode) {
    qc_unit *unit = task.unit;
    if (task.operation == QC_FLOAT_INTEGRAL)
        return result_bits(&task, qc_real_integral(unit, task.operands[0], mode), QC_ROUND_NEAREST);
    /* A conversion to a half rounds in its last step alone. */
    if (mode == QC_ROUND_NEAREST || (task.width == 16 && task.from != 16))
        return result_bits(&task, compute(&task, task.operands, qc_i32(unit, mode)), mode);
    qc_llvm real = task.width == 16 ? NULL : qc_real_rounded(unit, task.operation, task.operands, mode);
    if (real)
        return as_bits(unit, real);
    return under_set_mode(task, qc_i32(unit, mode));
}

static qc_llvm rounded(computation task, qc_llvm mode) {
    qc_unit *unit = task.unit;
    bool converts = task.operation == QC_FLOAT_CONVERT || task.operation == QC_FLOAT_FROM_SIGNED ||
                    task.operation == QC_FLOAT_FROM_UNSIGNED;
    if (converts && task.width > task.from)
        return with_fixed_mode(task, QC_ROUND_NEAREST);
    if (!qc_lanes_of(mode))
        return LLVMIsAConstantInt(mode) ? with_fixed_mode(task, (unsigned)LLVMConstIntGetZExtValue(mode))
                                        : under_set_mode(task, mode);
    qc_llvm result = with_fixed_mode(task, QC_ROUND_NEAREST);
    for (unsigned other = QC_ROUND_UP; other <= QC_ROUND_TO_ZERO; other++)
        result =
            qc_choose(unit, qc_test_with(unit, LLVMIntEQ, mode, other), with_fixed_mode(task, other), result);
    return result;
}

/* LLVM would scalarise its saturating conversions. */
static qc_llvm to_integer(qc_unit *unit, qc_llvm real, bool is_signed) {
    qc_llvm least = real_like(unit, real, is_signed ? -0x1p31 : 0),
            limit = real_like(unit, real, is_signed ? 0x1p31 : 0x1p32);
    qc_llvm raised = qc_choose(unit, qc_real_compare(unit, LLVMRealOGT, real, least), real, least);
    qc_llvm number = qc_real_cast(unit, is_signed ? LLVMFPToSI : LLVMFPToUI, raised, unit->i32);
    number = qc_choose(unit, qc_real_compare(unit, LLVMRealOGE, real, limit),
                       qc_i32(unit, is_signed ? INT32_MAX : UINT32_MAX), number);
    return is_signed
               ? qc_choose(unit, qc_real_compare(unit, LLVMRealUNO, real, real), qc_i32(unit, 0), number)
               : number;
}

static qc_llvm is_nan(qc_unit *unit, qc_llvm bits, unsigned width) {
    if (width == 16)
        return qc_test_with(unit, LLVMIntSGT, qc_apply_with(unit, LLVMAnd, bits, 0x7fff), 0x7c00);
    qc_llvm real = as_real(unit, bits, width);
    return qc_real_compare(unit, LLVMRealUNO, real, real);
}

qc_llvm qc_emit_default_nan(qc_unit *unit, qc_llvm bits, unsigned width) {
    uint64_t nan = width == 16 ? 0xfe00 : width == 32 ? 0xffc00000 : 0xfff8000000000000;
    return qc_choose(unit, is_nan(unit, bits, width), qc_like(unit, bits, nan), bits);
}

qc_llvm qc_emit_float(qc_unit *unit, const qc_terms *terms, const qc_node *node, const qc_llvm *operands) {
    const qc_operation_info *info = &qc_operations[node->operation];
    qc_operation operation = node->operation;
    bool rounds = info->flags & QC_ROUNDS;
    computation task = {
        unit, operation, node->width, qc_width(terms, node->operands[0]), info->operand_count - rounds, {0}};
    if (operation == QC_FLOAT_IS_NAN)
        return is_nan(unit, operands[0], task.from);
    bool from_integer = operation == QC_FLOAT_FROM_SIGNED || operation == QC_FLOAT_FROM_UNSIGNED;
    for (unsigned i = 0; i < task.count; i++)
        task.operands[i] = from_integer ? operands[i] : as_real(unit, operands[i], task.from);
    qc_match_shapes(unit, task.operands, task.count);
    if (rounds)
        return rounded(task, operands[task.count]);
    if (operation == QC_FLOAT_TO_SIGNED && qc_largest_magnitude(terms, node->operands[0]) < 0x1p31)
        return qc_real_cast(unit, LLVMFPToSI, task.operands[0], unit->i32);
    if (operation == QC_FLOAT_TO_SIGNED || operation == QC_FLOAT_TO_UNSIGNED)
        return to_integer(unit, task.operands[0], operation == QC_FLOAT_TO_SIGNED);
    return qc_real_compare(unit, operation == QC_FLOAT_EQUAL ? LLVMRealOEQ : LLVMRealOLT, task.operands[0],
                           task.operands[1]);
}

/* A large body gains more from LLVM's own arithmetic than its callers lose by setting the environment. */
static bool has_quiet_body(const qc_terms *terms, qc_term body) {
    enum { LARGEST_QUIET_BODY = 600 };
    qc_arena *scratch = qc_arena_new();
    qc_term_list used = qc_reachable(scratch, terms, &body, 1);
    bool is_quiet = used.count <= LARGEST_QUIET_BODY;
    for (size_t i = 0; is_quiet && i < used.count; i++)
        is_quiet = qc_has_quiet_form(terms, qc_node_of(terms, used.items[i]));
    qc_arena_free(scratch);
    return is_quiet;
}

bool qc_has_quiet_form(const qc_terms *terms, const qc_node *node) {
    const qc_operation_info *info = &qc_operations[node->operation];
    uint64_t mode = QC_ROUND_NEAREST;
    if (node->operation == QC_CALL)
        return has_quiet_body(terms, (qc_term)node->value);
    if (!(info->flags & QC_ROUNDS))
        return node->operation != QC_DIVIDE && node->operation != QC_REMAINDER;
    return qc_is_constant(terms, node->operands[info->operand_count - 1], &mode) &&
           (mode == QC_ROUND_NEAREST || node->operation == QC_FLOAT_INTEGRAL ||
            (node->operation == QC_FLOAT_CONVERT && node->width == 16));
}
