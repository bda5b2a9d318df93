/* The unary and binary operators. Float arithmetic is the prelude's, which adds MODE and the NaN rules. */
#include "lower/run.h"

static const qc_type f32 = {QC_TYPE_FLOAT, 32, 23, 0};

static qc_value truth(const qc_run *run, qc_term bit) {
    return qc_term_value(run, QC_TYPE_UNSIGNED, bit);
}

static qc_type promoted(const qc_run *run, qc_type type) {
    return run->options->no_promotion && run->frame->own_text ? type : qc_type_promoted(type);
}

static qc_value negate_float(qc_run *run, qc_value value) {
    value.bits.low =
        qc_binary_with(run->terms, QC_XOR, value.bits.low, (uint64_t)1 << (value.type.width - 1));
    if (value.origin) {
        qc_value origin = negate_float(run, *value.origin);
        value.origin = qc_copy(run->arena, &origin, sizeof origin);
    }
    return value;
}

qc_value qc_apply_unary(qc_run *run, qc_operator operation, qc_value operand) {
    operand = qc_number(run, operand);
    if (operation == QC_OPERATOR_LOGICAL_NOT)
        return truth(run, qc_not(run->terms, qc_truth(run, operand)));
    if (operation == QC_OPERATOR_PLUS)
        return operand;
    if (operation == QC_OPERATOR_MINUS)
        return qc_type_is_float(operand.type)
                   ? negate_float(run, operand)
                   : qc_apply_binary(run, operation, qc_zero_of(run, operand.type), operand);
    if (qc_type_is_float(operand.type))
        return qc_reject(run, "'~' needs an integer, and this is %s", qc_type_name(run->arena, operand.type));
    qc_value result = qc_typed(operand.type, qc_wide_not(run->terms, operand.bits));
    result.shapeless = operand.shapeless;
    return result;
}

/* Builds any comparison from an equality and a strict order, which for floats are both false on a NaN. */
static qc_term compare(qc_run *run, qc_operator operation, qc_value left, qc_value right) {
    qc_terms *terms = run->terms;
    bool is_float = left.type.kind == QC_TYPE_FLOAT;
    switch (operation) {
    case QC_OPERATOR_EQUAL:
        return is_float ? qc_binary(terms, QC_FLOAT_EQUAL, left.bits.low, right.bits.low)
                        : qc_wide_compare(terms, QC_EQUAL, left.bits, right.bits);
    case QC_OPERATOR_LESS:
        return is_float ? qc_binary(terms, QC_FLOAT_LESS, left.bits.low, right.bits.low)
                        : qc_wide_compare(terms, left.type.kind == QC_TYPE_SIGNED ? QC_LESS : QC_BELOW,
                                          left.bits, right.bits);
    case QC_OPERATOR_NOT_EQUAL: return qc_not(terms, compare(run, QC_OPERATOR_EQUAL, left, right));
    case QC_OPERATOR_GREATER: return compare(run, QC_OPERATOR_LESS, right, left);
    case QC_OPERATOR_GREATER_EQUAL: return compare(run, QC_OPERATOR_LESS_EQUAL, right, left);
    default: break;
    }
    bool or_equal = operation == QC_OPERATOR_LESS_EQUAL;
    if (!is_float)
        return qc_not(terms, compare(run, or_equal ? QC_OPERATOR_GREATER : QC_OPERATOR_EQUAL, left, right));
    qc_term less = compare(run, QC_OPERATOR_LESS, left, right);
    return qc_or(terms, less, compare(run, or_equal ? QC_OPERATOR_EQUAL : QC_OPERATOR_GREATER, left, right));
}

static bool is_ieee(qc_type type) {
    return type.width >= 16 && type.fraction >= 10;
}

qc_value qc_narrow_constant(qc_run *run, qc_value value, qc_type type) {
    qc_terms *terms = run->terms;
    if (!qc_wide_is_constant(terms, value.bits) || !is_ieee(type) || !is_ieee(value.type) ||
        type.width >= value.type.width)
        return value;
    qc_node node = {.operation = QC_FLOAT_CONVERT,
                    .width = (unsigned char)type.width,
                    .operands = {value.bits.low, qc_constant(terms, 2, QC_ROUND_NEAREST)}};
    qc_term narrow = qc_make(terms, node);
    node.width = (unsigned char)value.type.width;
    node.operands[0] = narrow;
    return qc_make(terms, node) == value.bits.low ? qc_typed(type, qc_wide_of(terms, narrow)) : value;
}

/* Widened floats are compared at their own width, which a solver finds far easier. */
static qc_term compare_floats(qc_run *run, qc_operator operation, qc_value left, qc_value right) {
    left = left.origin ? *left.origin : left;
    right = right.origin ? *right.origin : right;
    right = qc_narrow_constant(run, right, left.type);
    left = qc_narrow_constant(run, left, right.type);
    qc_type type = qc_type_common(left.type, right.type);
    type = is_ieee(type) ? type : f32;
    left = qc_convert(run, left, type);
    return compare(run, operation, left, qc_convert(run, right, type));
}

static qc_value as_float(qc_run *run, qc_value value, qc_type type) {
    if (qc_type_is_float(value.type))
        return qc_flushed(run, value);
    const qc_value arguments[] = {qc_zero_of(run, is_ieee(type) ? type : f32), value};
    return qc_call_hook(run, "float_from_integer", arguments, 2);
}

static qc_value apply_to_floats(qc_run *run, qc_operator operation, qc_value left, qc_value right) {
    const char *hook = operation == QC_OPERATOR_PLUS     ? "float_add"
                       : operation == QC_OPERATOR_MINUS  ? "float_subtract"
                       : operation == QC_OPERATOR_TIMES  ? "float_multiply"
                       : operation == QC_OPERATOR_DIVIDE ? "float_divide"
                                                         : NULL;
    if (!hook && !qc_operator_is(operation, QC_IS_COMPARISON))
        return qc_reject(run, "'%s' needs integers, not floats", qc_operator_spelling(operation));
    qc_type type = qc_type_common(left.type, right.type);
    if (run->checking)
        return qc_unknown(run, hook ? type : qc_integer_type(QC_TYPE_UNSIGNED, 1), NULL);
    left = as_float(run, left, type);
    right = as_float(run, right, type);
    if (run->failed)
        return left;
    if (!hook)
        return truth(run, compare_floats(run, operation, left, right));
    qc_value arguments[2];
    arguments[0] = qc_convert(run, left, is_ieee(type) ? type : f32);
    arguments[1] = qc_convert(run, right, arguments[0].type);
    return qc_convert(run, qc_call_hook(run, hook, arguments, 2), type);
}

static qc_term negate_if(qc_terms *terms, qc_term condition, qc_term value) {
    qc_term zero = qc_constant(terms, qc_width(terms, value), 0);
    return qc_select(terms, condition, qc_binary(terms, QC_SUBTRACT, zero, value), value);
}

/* A signed quotient is rounded toward zero, and a remainder has the dividend's sign. */
static qc_value divide(qc_run *run, qc_operation operation, qc_value left, qc_value right) {
    qc_terms *terms = run->terms;
    unsigned width = left.type.width;
    if (width > 64)
        return qc_reject(run, "division is limited to 64 bits, and this has %u", width);
    qc_term a = left.bits.low, b = right.bits.low, never = qc_constant(terms, 1, 0);
    qc_term a_negative = left.type.kind == QC_TYPE_SIGNED ? qc_extract(terms, a, width - 1, 1) : never;
    qc_term b_negative = left.type.kind == QC_TYPE_SIGNED ? qc_extract(terms, b, width - 1, 1) : never;
    a = negate_if(terms, a_negative, a);
    qc_term result = qc_binary(terms, operation, a, negate_if(terms, b_negative, b));
    qc_term negative = operation == QC_DIVIDE ? qc_binary(terms, QC_XOR, a_negative, b_negative) : a_negative;
    return qc_typed(left.type, qc_wide_of(terms, negate_if(terms, negative, result)));
}

static bool notes_wraps(const qc_run *run, qc_type type) {
    return run->options->audits && run->frame->own_text && !run->checking && type.width <= 64;
}

static void note_wrap(qc_run *run, qc_wide exact, qc_wide kept) {
    qc_term wraps = qc_not(run->terms, qc_wide_compare(run->terms, QC_EQUAL, exact, kept));
    qc_add_note(
        run,
        (qc_note){.kind = QC_NOTE_WRAP, .place = run->place, .term = qc_and(run->terms, run->path, wraps)});
}

static qc_wide doubled_in_width(qc_run *run, qc_value value, qc_type type) {
    return qc_wide_resize(run->terms, qc_convert(run, value, type).bits, 2U * type.width,
                          type.kind == QC_TYPE_SIGNED);
}

static bool has_extra_precision(const qc_run *run) {
    return run->subject->isa->features.extra_precision;
}

static qc_value arithmetic(qc_run *run, qc_operation operation, qc_value left, qc_value right, qc_type type) {
    qc_wide a = qc_convert(run, left, type).bits;
    qc_value result =
        qc_typed(type, qc_wide_binary(run->terms, operation, a, qc_convert(run, right, type).bits));
    if (notes_wraps(run, type)) {
        qc_wide first = doubled_in_width(run, left, type);
        qc_wide exact = qc_wide_binary(run->terms, operation, first, doubled_in_width(run, right, type));
        note_wrap(run, exact, doubled_in_width(run, result, type));
    }
    if ((!run->saturates && !has_extra_precision(run)) || run->frame->code == QC_CODE_CORPUS)
        return result;
    unsigned first = qc_exact(run, left, 1).width, second = qc_exact(run, right, 1).width;
    unsigned width = operation == QC_MULTIPLY ? first + second : (first > second ? first : second) + 1;
    a = qc_exact(run, left, qc_known_width(run, width));
    return run->failed ? result
                       : qc_with_exact(run, result,
                                       qc_wide_binary(run->terms, operation, a, qc_exact(run, right, width)));
}

static qc_value shift(qc_run *run, bool leftward, qc_value value, qc_value amount) {
    value = qc_convert(run, value, promoted(run, value.type));
    qc_operation operation = leftward                            ? QC_SHIFT_LEFT
                             : value.type.kind == QC_TYPE_SIGNED ? QC_SHIFT_SIGNED
                                                                 : QC_SHIFT_RIGHT;
    qc_term by = qc_as_index(run, amount);
    if (qc_node_of(run->terms, by)->ones >= value.type.width && !qc_is(run->terms, run->path, 0))
        qc_warn(run, (qc_warning){.kind = QC_WARNING_SHIFT_RANGE, .width = value.type.width},
                qc_format(run->arena, "this shifts past the %u bits of its value", value.type.width));
    if (!leftward && value.exact && has_extra_precision(run)) {
        qc_wide exact =
            qc_wide_shift(run->terms, QC_SHIFT_SIGNED, qc_exact(run, value, value.type.width), by);
        return qc_with_exact(
            run, qc_typed(value.type, qc_wide_extract(run->terms, exact, 0, value.type.width)), exact);
    }
    qc_value result = qc_typed(value.type, qc_wide_shift(run->terms, operation, value.bits, by));
    if (leftward && notes_wraps(run, value.type)) {
        qc_wide exact = qc_wide_shift(run->terms, operation, doubled_in_width(run, value, value.type), by);
        note_wrap(run, exact, doubled_in_width(run, result, value.type));
    }
    return result;
}

static qc_value apply_to_integers(qc_run *run, qc_operator operation, qc_value left, qc_value right) {
    qc_type type = qc_type_common(left.type, right.type), wide = promoted(run, type);
    switch (operation) {
    case QC_OPERATOR_PLUS: return arithmetic(run, QC_ADD, left, right, wide);
    case QC_OPERATOR_MINUS: return arithmetic(run, QC_SUBTRACT, left, right, wide);
    case QC_OPERATOR_TIMES: return arithmetic(run, QC_MULTIPLY, left, right, wide);
    case QC_OPERATOR_DIVIDE:
    case QC_OPERATOR_REMAINDER:
        left = qc_convert(run, left, wide);
        return divide(run, operation == QC_OPERATOR_DIVIDE ? QC_DIVIDE : QC_REMAINDER, left,
                      qc_convert(run, right, wide));
    case QC_OPERATOR_SHIFT_LEFT:
    case QC_OPERATOR_SHIFT_RIGHT: return shift(run, operation == QC_OPERATOR_SHIFT_LEFT, left, right);
    default: break;
    }
    left = qc_convert(run, left, type);
    right = qc_convert(run, right, type);
    if (qc_operator_is(operation, QC_IS_COMPARISON))
        return truth(run, compare(run, operation, left, right));
    qc_operation bitwise = operation == QC_OPERATOR_AND  ? QC_AND
                           : operation == QC_OPERATOR_OR ? QC_OR
                                                         : QC_XOR;
    return qc_typed(type, qc_wide_binary(run->terms, bitwise, left.bits, right.bits));
}

qc_value qc_apply_binary(qc_run *run, qc_operator operation, qc_value left, qc_value right) {
    /* `x == DENORM` asks a test about x. */
    if (right.type.kind == QC_TYPE_FUNCTION &&
        (operation == QC_OPERATOR_EQUAL || operation == QC_OPERATOR_NOT_EQUAL)) {
        qc_term holds = qc_truth(run, qc_call_function(run, right, &left, 1));
        return truth(run, operation == QC_OPERATOR_EQUAL ? holds : qc_not(run->terms, holds));
    }
    left = qc_number(run, left);
    right = qc_number(run, right);
    if (operation == QC_OPERATOR_POWER)
        return qc_call_hook(run, "pow", (const qc_value[]){left, right}, 2);
    bool has_float = qc_type_is_float(left.type) || qc_type_is_float(right.type);
    qc_value result = has_float ? apply_to_floats(run, operation, left, right)
                                : apply_to_integers(run, operation, left, right);
    if (!qc_operator_is(operation, QC_IS_COMPARISON))
        result.shapeless = left.shapeless || (right.shapeless && !qc_operator_is(operation, QC_IS_SHIFT));
    return result;
}
