/* Symbolic values, and the conversions between their types. */
#include "lower/run.h"

qc_value qc_typed(qc_type type, qc_wide bits) {
    return (qc_value){.type = type, .bits = bits};
}

qc_value qc_term_value(const qc_run *run, qc_type_kind kind, qc_term term) {
    return qc_typed(qc_integer_type(kind, qc_width(run->terms, term)), qc_wide_of(run->terms, term));
}

qc_value qc_integer(qc_run *run, int64_t number) {
    return qc_term_value(run, QC_TYPE_SIGNED, qc_constant(run->terms, 32, (uint64_t)number));
}

qc_value qc_zero_of(qc_run *run, qc_type type) {
    return qc_typed(type, qc_wide_constant(run->terms, type.width, 0));
}

static bool is_number(qc_type type) {
    return qc_type_is_integer(type) || qc_type_is_float(type);
}

qc_value qc_number(qc_run *run, qc_value value) {
    if (is_number(value.type))
        return value;
    return qc_reject(run, "a number is needed here, and this is %s", qc_type_name(run->arena, value.type));
}

qc_term qc_truth(qc_run *run, qc_value value) {
    value = qc_number(run, value);
    if (value.type.width == 1)
        return value.bits.low;
    return qc_apply_binary(run, QC_OPERATOR_NOT_EQUAL, value, qc_zero_of(run, value.type)).bits.low;
}

qc_term qc_as_index(qc_run *run, qc_value value) {
    qc_terms *terms = run->terms;
    if (!qc_type_is_integer(value.type))
        value =
            qc_reject(run, "an integer is needed here, and this is %s", qc_type_name(run->arena, value.type));
    if (value.type.width <= 32)
        return qc_resize(terms, value.bits.low, 32, value.type.kind == QC_TYPE_SIGNED);
    qc_wide high = qc_wide_extract(terms, value.bits, 32, value.type.width - 32U);
    qc_term fits = qc_wide_compare(terms, QC_EQUAL, high, qc_wide_constant(terms, high.width, 0));
    qc_term low = qc_wide_field(terms, value.bits, 0, 32);
    return qc_select(terms, fits, low, qc_constant(terms, 32, UINT32_MAX));
}

int64_t qc_known(qc_run *run, qc_value value, const char *what) {
    uint64_t bits;
    if (!qc_is_constant(run->terms, qc_as_index(run, value), &bits)) {
        qc_reject(run, "%s must not depend on the instruction's inputs", what);
        return 1;
    }
    if (run->failed || value.type.width <= 32)
        return qc_signed(bits, 32);
    qc_wide low = qc_wide_extract(run->terms, value.bits, 0, 32);
    qc_wide whole = qc_wide_resize(run->terms, low, value.type.width, true);
    if (qc_is(run->terms, qc_wide_compare(run->terms, QC_EQUAL, whole, value.bits), 1))
        return qc_signed(qc_node_of(run->terms, low.low)->value, 32);
    qc_reject(run, "%s does not fit in 32 bits", what);
    return 1;
}

unsigned qc_known_width(qc_run *run, int64_t width) {
    if (width >= 1 && width <= QC_WIDEST_TYPE)
        return (unsigned)width;
    qc_reject(run, "a width of %lld bits is outside the limits of 1 and %d", (long long)width,
              QC_WIDEST_TYPE);
    return 1;
}

static qc_value convert_float(qc_run *run, qc_value value, qc_type type) {
    if (value.origin)
        value = *value.origin;
    if (qc_type_equal(value.type, type))
        return value;
    if (run->checking)
        return qc_unknown(run, type, NULL);
    bool widens = type.width > value.type.width && type.fraction >= value.type.fraction &&
                  type.width - type.fraction >= value.type.width - value.type.fraction;
    const qc_value arguments[] = {qc_zero_of(run, type), value};
    qc_value result =
        qc_number(run, qc_call_hook(run, widens ? "float_widen" : "float_convert", arguments, 2));
    result = qc_typed(type, qc_wide_extract(run->terms, result.bits, 0, type.width));
    if (widens) {
        result.origin = qc_copy(run->arena, &value, sizeof value);
        result.flushed = value.flushed;
    }
    return result;
}

qc_value qc_convert(qc_run *run, qc_value value, qc_type type) {
    value.shapeless = false;
    if (qc_type_equal(value.type, type))
        return value;
    value = qc_number(run, value);
    if (!is_number(type))
        return qc_reject(run, "a number cannot become %s", qc_type_name(run->arena, type));
    if (value.undefined && type.width > value.type.width)
        return qc_unknown(run, type, value.undefined);
    if (value.type.kind == QC_TYPE_FLOAT && type.kind == QC_TYPE_FLOAT)
        return convert_float(run, value, type);
    qc_value result =
        qc_typed(type, qc_wide_resize(run->terms, value.bits, type.width, value.type.kind == QC_TYPE_SIGNED));
    if (qc_type_is_integer(value.type) && qc_type_is_integer(type))
        result.exact = value.exact;
    return result;
}

qc_value qc_convert_by_value(qc_run *run, qc_value value, qc_type type) {
    value = qc_number(run, value);
    if (qc_type_is_integer(value.type) && qc_type_is_integer(type))
        return qc_typed(type, qc_convert(run, value, type).bits);
    return qc_call_hook(run, "convert_value", (const qc_value[]){qc_zero_of(run, type), value}, 2);
}

qc_value qc_flushed(qc_run *run, qc_value value) {
    if (value.flushed || run->checking || !qc_type_is_float(value.type))
        return value;
    if (value.origin)
        return qc_convert(run, qc_flushed(run, *value.origin), value.type);
    qc_value result = qc_convert(run, qc_call_hook(run, "flush_input", &value, 1), value.type);
    result.flushed = true;
    return result;
}

qc_wide qc_exact(qc_run *run, qc_value value, unsigned least_width) {
    qc_wide exact = value.exact ? *value.exact : value.bits;
    bool is_signed = value.exact || value.type.kind == QC_TYPE_SIGNED;
    unsigned width = exact.width + !is_signed;
    return qc_wide_resize(run->terms, exact, width > least_width ? width : least_width, is_signed);
}

qc_value qc_with_exact(qc_run *run, qc_value value, qc_wide exact) {
    value.exact = qc_copy(run->arena, &exact, sizeof exact);
    return value;
}

static qc_value merge_arrays(qc_run *run, qc_term condition, qc_value then, qc_value otherwise) {
    if (then.elements == otherwise.elements)
        return then;
    qc_value *elements = QC_NEW_ARRAY(run->arena, qc_value, then.type.count);
    for (unsigned i = 0; i < then.type.count; i++)
        elements[i] = qc_merge_values(run, condition, then.elements[i], otherwise.elements[i]);
    then.elements = elements;
    return then;
}

static qc_value merge_numbers(qc_run *run, qc_term condition, qc_value then, qc_value otherwise) {
    qc_type type = qc_type_common(then.type, otherwise.type);
    bool shapeless = then.shapeless || otherwise.shapeless;
    then = qc_convert(run, then, type);
    otherwise = qc_convert(run, otherwise, type);
    qc_value result = qc_typed(type, qc_wide_select(run->terms, condition, then.bits, otherwise.bits));
    result.shapeless = shapeless;
    result.flushed = then.flushed && otherwise.flushed;
    result.undefined = otherwise.undefined ? then.undefined : NULL;
    if (type.kind == QC_TYPE_FLOAT) {
        if (then.origin && otherwise.origin && qc_type_equal(then.origin->type, otherwise.origin->type)) {
            qc_value origin = merge_numbers(run, condition, *then.origin, *otherwise.origin);
            result.origin = qc_copy(run->arena, &origin, sizeof origin);
        }
        return result;
    }
    if (!then.exact && !otherwise.exact)
        return result;
    qc_wide first = qc_exact(run, then, qc_exact(run, otherwise, 1).width);
    return qc_with_exact(run, result,
                         qc_wide_select(run->terms, condition, first, qc_exact(run, otherwise, first.width)));
}

qc_value qc_merge_values(qc_run *run, qc_term condition, qc_value then, qc_value otherwise) {
    if (is_number(then.type) && is_number(otherwise.type))
        return merge_numbers(run, condition, then, otherwise);
    if (then.type.kind == QC_TYPE_NONE || otherwise.type.kind == QC_TYPE_NONE)
        return then.type.kind == QC_TYPE_NONE ? otherwise : then;
    if (then.type.count && qc_type_equal(then.type, otherwise.type))
        return merge_arrays(run, condition, then, otherwise);
    if (then.type.kind == QC_TYPE_FUNCTION && otherwise.type.kind == QC_TYPE_FUNCTION &&
        then.function == otherwise.function)
        return then;
    return qc_reject(run, "one arm gives %s and the other %s, which cannot be chosen between",
                     qc_type_name(run->arena, then.type), qc_type_name(run->arena, otherwise.type));
}
