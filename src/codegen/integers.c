/* Integer operations and permutes. LLVM leaves long shifts and division by zero undefined, so each is guarded
 * unless the known bits rule the case out. */
#include "codegen/operations.h"

#include "base/guard.h"
#include "codegen/host.h"
#include "qcode/wave.h"

static unsigned held_width(qc_llvm value) {
    return LLVMGetIntTypeWidth(qc_element_of(value));
}

/* Puts the low `width` bits of a value in their holder. */
static qc_llvm cut(qc_unit *unit, qc_llvm value, unsigned width) {
    value = qc_fit(unit, value, qc_holder(unit, width));
    return width < held_width(value) ? qc_apply_with(unit, LLVMAnd, value, qc_mask(width)) : value;
}

static qc_llvm shifted(qc_unit *unit, LLVMOpcode opcode, qc_llvm value, uint64_t amount) {
    return amount ? qc_apply_with(unit, opcode, value, amount) : value;
}

/* Copies bit `width` - 1 into the rest of the holder. */
static qc_llvm with_sign(qc_unit *unit, qc_llvm value, unsigned width) {
    unsigned spare = held_width(value) - width;
    return shifted(unit, LLVMAShr, shifted(unit, LLVMShl, value, spare), spare);
}

static qc_llvm shift(qc_unit *unit, LLVMOpcode opcode, qc_llvm value, qc_llvm amount, const qc_node *bounds) {
    unsigned held = held_width(value);
    if ((~bounds->zeros & qc_mask(bounds->width)) < held)
        return qc_apply(unit, opcode, value, amount);
    /* In this form LLVM sees that the host's vector shift needs no guard. */
    if (opcode == LLVMAShr)
        return qc_apply(
            unit, opcode, value,
            qc_intrinsic_on(unit, "llvm.umin", (qc_llvm[]){amount, qc_like(unit, amount, held - 1)}, 2));
    qc_llvm fits = qc_test_with(unit, LLVMIntULT, amount, held);
    return qc_choose(unit, fits, qc_apply(unit, opcode, value, amount), qc_like(unit, value, 0));
}

static qc_llvm divide(qc_unit *unit, qc_llvm a, qc_llvm b, bool remainder) {
    qc_llvm by_zero = qc_test_with(unit, LLVMIntEQ, b, 0);
    qc_llvm divisor = qc_choose(unit, by_zero, qc_like(unit, b, 1), b), result = NULL;
    if (held_width(a) == 32 && !LLVMIsConstant(b) && (qc_lanes_of(a) || qc_lanes_of(b))) {
        /* The host has no vector division of integers. A double's quotient truncates to the right one. */
        LLVMTypeRef real = LLVMDoubleTypeInContext(unit->context);
        qc_llvm ratio = qc_apply(unit, LLVMFDiv, qc_cast(unit, LLVMUIToFP, a, real),
                                 qc_cast(unit, LLVMUIToFP, divisor, real));
        result = qc_cast(unit, LLVMFPToUI, ratio, unit->i32);
        if (remainder)
            result = qc_apply(unit, LLVMSub, a, qc_apply(unit, LLVMMul, result, divisor));
    } else {
        result = qc_apply(unit, remainder ? LLVMURem : LLVMUDiv, a, divisor);
    }
    return qc_choose(unit, by_zero, remainder ? a : qc_like(unit, a, UINT64_MAX), result);
}

/* Operations whose operands have the result's width. Bits above it may be left set. */
static qc_llvm arithmetic(qc_unit *unit, const qc_terms *terms, const qc_node *node, qc_llvm a, qc_llvm b) {
    const qc_node *second = qc_node_of(terms, node->operands[1]);
    unsigned spare = held_width(a) - node->width;
    qc_operation operation = node->operation;
    if (operation == QC_ADD || operation == QC_SUBTRACT || operation == QC_MULTIPLY)
        return qc_apply(unit,
                        operation == QC_ADD        ? LLVMAdd
                        : operation == QC_SUBTRACT ? LLVMSub
                                                   : LLVMMul,
                        a, b);
    if (operation == QC_DIVIDE || operation == QC_REMAINDER)
        return divide(unit, a, b, operation == QC_REMAINDER);
    if (operation == QC_SHIFT_LEFT || operation == QC_SHIFT_RIGHT)
        return shift(unit, operation == QC_SHIFT_LEFT ? LLVMShl : LLVMLShr, a, b, second);
    if (operation == QC_SHIFT_SIGNED)
        return shift(unit, LLVMAShr, with_sign(unit, a, node->width), b, second);
    if (operation == QC_COUNT_ONES)
        return qc_intrinsic_on(unit, "llvm.ctpop", &a, 1);
    if (operation == QC_REVERSE)
        return shifted(unit, LLVMLShr, qc_intrinsic_on(unit, "llvm.bitreverse", &a, 1), spare);
    qc_llvm zeros = qc_intrinsic_on(unit, "llvm.ctlz", (qc_llvm[]){a, LLVMConstNull(unit->i1)}, 2);
    return qc_apply_with(unit, LLVMSub, zeros, spare);
}

/* The table is repeated up to the length that the host's permutes take. */
static qc_llvm look_up(qc_unit *unit, const qc_terms *terms, qc_term table, qc_llvm index) {
    qc_term entries[QC_MOST_ARGUMENTS];
    qc_llvm words[QC_MOST_ARGUMENTS];
    unsigned count = qc_arguments_of(terms, table, entries), length = count < 16 ? 16 : count;
    for (unsigned i = 0; i < length; i++)
        words[i] = qc_i32(unit, qc_node_of(terms, entries[i & (count - 1)])->value);
    qc_llvm source = LLVMConstVector(words, length);
    if (qc_lanes_of(index))
        return unit->cpu->look_up(unit, source, index);
    qc_llvm stored = qc_constant_data(unit, source);
    return qc_emit_load(unit, unit->i32, qc_index(unit, unit->i32, stored, index));
}

/* A word that was cut from 64-bit elements is better left in them. */
static bool is_vector_of_words(const qc_terms *terms, qc_term term, qc_llvm value) {
    const qc_node *node = qc_node_of(terms, term);
    return node->width == 32 && qc_lanes_of(value) && node->operation != QC_EXTRACT;
}

qc_llvm qc_emit_integer(qc_unit *unit, const qc_terms *terms, const qc_node *node, const qc_llvm *operands) {
    qc_llvm a = operands[0], b = operands[1];
    unsigned width = node->width, from = qc_width(terms, node->operands[0]);
    LLVMTypeRef holder = qc_holder(unit, width);
    switch (node->operation) {
    case QC_NOT: return qc_apply_with(unit, LLVMXor, a, qc_mask(width));
    case QC_AND: return qc_apply(unit, LLVMAnd, a, b);
    case QC_OR: return qc_apply(unit, LLVMOr, a, b);
    case QC_XOR: return qc_apply(unit, LLVMXor, a, b);
    case QC_ADD:
    case QC_SUBTRACT:
    case QC_MULTIPLY:
    case QC_DIVIDE:
    case QC_REMAINDER:
    case QC_SHIFT_LEFT:
    case QC_SHIFT_RIGHT:
    case QC_SHIFT_SIGNED:
    case QC_COUNT_ONES:
    case QC_LEADING_ZEROS:
    case QC_REVERSE:
        holder = width == 1 ? unit->i32 : holder;
        b = b ? qc_fit(unit, b, holder) : NULL;
        return cut(unit, arithmetic(unit, terms, node, qc_fit(unit, a, holder), b), width);
    case QC_EQUAL: return qc_test(unit, LLVMIntEQ, a, b);
    case QC_BELOW: return qc_test(unit, LLVMIntULT, a, b);
    case QC_LESS:
        return qc_test(unit, LLVMIntSLT, shifted(unit, LLVMShl, a, held_width(a) - from),
                       shifted(unit, LLVMShl, b, held_width(a) - from));
    case QC_SELECT: return qc_choose(unit, a, b, operands[2]);
    case QC_RARELY: return a;
    case QC_EXTRACT:
        if (width == 1)
            return qc_test_with(unit, LLVMIntNE, qc_apply_with(unit, LLVMAnd, a, (uint64_t)1 << node->value),
                                0);
        return cut(unit, shifted(unit, LLVMLShr, a, node->value), width);
    case QC_CONCATENATE:
        if (width == 64 && is_vector_of_words(terms, node->operands[0], a) &&
            is_vector_of_words(terms, node->operands[1], b))
            return qc_pair_words(unit, a, b);
        return qc_apply(unit, LLVMOr, shifted(unit, LLVMShl, qc_fit(unit, a, holder), width - from),
                        qc_fit(unit, b, holder));
    case QC_ZERO_EXTEND: return qc_fit(unit, a, holder);
    case QC_SIGN_EXTEND: return cut(unit, qc_cast(unit, LLVMSExt, with_sign(unit, a, from), holder), width);
    case QC_LOOKUP:
        return qc_fit(unit, look_up(unit, terms, (qc_term)node->value, qc_fit(unit, a, unit->i32)), holder);
    default: qc_internal_error("an operation was emitted as an integer one, which it is not");
    }
}

/* ---- Permutes ---- */

qc_llvm qc_emit_permute_stored(qc_unit *unit, LLVMTypeRef element, qc_llvm source, unsigned lanes,
                               qc_llvm index) {
    if (!qc_lanes_of(index))
        return qc_emit_load(unit, element, qc_index(unit, element, source, index));
    if (unit->cpu->permute_words && element == unit->i32)
        return unit->cpu->permute_words(unit, qc_emit_load(unit, qc_shaped(element, lanes), source), index);
    return qc_gather(unit, element, qc_index(unit, element, source, index), LLVMConstAllOnes(unit->i1));
}

qc_llvm qc_emit_permute(qc_unit *unit, qc_llvm source, qc_llvm index) {
    unsigned picks[QC_MAX_LANES], lanes = qc_lanes_of(source);
    LLVMTypeRef element = qc_element_of(source);
    if (!lanes)
        return source;
    if (element == unit->i1)
        return qc_test_with(unit, LLVMIntNE, qc_emit_permute(unit, qc_fit(unit, source, unit->i32), index),
                            0);
    if (!qc_lanes_of(index))
        return LLVMBuildExtractElement(unit->builder, source, index, "");
    if (qc_constant_lanes(index, picks))
        return qc_shuffle(unit, source, NULL, picks, qc_lanes_of(index));
    if (unit->cpu->permute_words && element == unit->i32)
        return unit->cpu->permute_words(unit, source, index);
    qc_llvm room = qc_local(unit, LLVMTypeOf(source));
    qc_put(unit, source, room);
    return qc_emit_permute_stored(unit, element, room, lanes, index);
}
