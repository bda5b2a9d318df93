/* Where a result would be rounded twice, the first rounding is to odd, which leaves the second exact. */
#include "prove/llvm/format.h"

#include <string.h>

static const qc_ll_type single = {.kind = QC_LL_FLOAT, .width = 32};

qc_float_format qc_ll_format(qc_ll_type type) {
    if (type.kind != QC_LL_BFLOAT)
        return qc_float_format_of(type.width);
    return (qc_float_format){.fraction_bits = 7,
                             .exponent_bits = 8,
                             .bias = 127,
                             .sign = 0x8000,
                             .infinity = 0x7f80,
                             .default_nan = 0xffc0};
}

qc_term qc_ll_double(qc_terms *terms, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    return qc_constant(terms, 64, bits);
}

static qc_term power_of_two(qc_terms *terms, qc_ll_type type, long power) {
    qc_float_format format = qc_ll_format(type);
    return qc_constant(terms, type.width, (uint64_t)(format.bias + power) << format.fraction_bits);
}

qc_term qc_ll_magnitude(qc_terms *terms, qc_term a) {
    return qc_extract(terms, a, 0, qc_width(terms, a) - 1);
}

qc_term qc_ll_negated(qc_terms *terms, qc_term a) {
    return qc_binary_with(terms, QC_XOR, a, (uint64_t)1 << (qc_width(terms, a) - 1));
}

qc_term qc_ll_with_sign(qc_terms *terms, qc_term a, qc_term sign) {
    return qc_binary(terms, QC_CONCATENATE, sign, qc_ll_magnitude(terms, a));
}

qc_term qc_ll_quieted(qc_terms *terms, qc_ll_type type, qc_term a) {
    return qc_binary_with(terms, QC_OR, a, (uint64_t)1 << (qc_ll_format(type).fraction_bits - 1));
}

/* ---- Classes ---- */

static qc_term as_ieee(qc_terms *terms, qc_ll_type type, qc_term a) {
    return type.kind == QC_LL_BFLOAT ? qc_binary(terms, QC_CONCATENATE, a, qc_constant(terms, 16, 0)) : a;
}

qc_term qc_ll_is_nan(qc_terms *terms, qc_ll_type type, qc_term a) {
    return qc_unary(terms, QC_FLOAT_IS_NAN, as_ieee(terms, type, a));
}

qc_term qc_ll_is_signalling(qc_terms *terms, qc_ll_type type, qc_term a) {
    qc_term is_quiet = qc_extract(terms, a, qc_ll_format(type).fraction_bits - 1, 1);
    return qc_and(terms, qc_ll_is_nan(terms, type, a), qc_not(terms, is_quiet));
}

qc_term qc_ll_is_infinite(qc_terms *terms, qc_ll_type type, qc_term a) {
    return qc_binary_with(terms, QC_EQUAL, qc_ll_magnitude(terms, a), qc_ll_format(type).infinity);
}

qc_term qc_ll_is_finite(qc_terms *terms, qc_ll_type type, qc_term a) {
    return qc_binary_with(terms, QC_BELOW, qc_ll_magnitude(terms, a), qc_ll_format(type).infinity);
}

qc_term qc_ll_is_below_normal(qc_terms *terms, qc_ll_type type, qc_term a) {
    qc_float_format format = qc_ll_format(type);
    return qc_ll_is_zero(terms, qc_extract(terms, a, format.fraction_bits, format.exponent_bits));
}

qc_term qc_ll_is_float_zero(qc_terms *terms, qc_term a) {
    return qc_ll_is_zero(terms, qc_ll_magnitude(terms, a));
}

qc_term qc_ll_is_denormal(qc_terms *terms, qc_ll_type type, qc_term a) {
    return qc_and(terms, qc_ll_is_below_normal(terms, type, a), qc_not(terms, qc_ll_is_float_zero(terms, a)));
}

/* The bits run from the two NaNs, through minus infinity, up to plus infinity. */
qc_term qc_ll_is_in_class(qc_terms *terms, qc_ll_type type, qc_term a, qc_term mask) {
    qc_term bit[10], by_size[4];
    for (unsigned i = 0; i < QC_COUNT(bit); i++)
        bit[i] = qc_extract(terms, mask, i, 1);
    for (unsigned i = 0; i < QC_COUNT(by_size); i++)
        by_size[i] = qc_select(terms, qc_ll_top_bit(terms, a), bit[5 - i], bit[6 + i]);
    qc_term result = qc_select(terms, qc_ll_is_float_zero(terms, a), by_size[0], by_size[1]);
    result = qc_select(terms, qc_ll_is_below_normal(terms, type, a), result, by_size[2]);
    result = qc_select(terms, qc_ll_is_infinite(terms, type, a), by_size[3], result);
    qc_term of_nan = qc_select(terms, qc_ll_is_signalling(terms, type, a), bit[0], bit[1]);
    return qc_select(terms, qc_ll_is_nan(terms, type, a), of_nan, result);
}

qc_term qc_ll_compare(qc_terms *terms, qc_operation operation, qc_ll_type type, qc_term a, qc_term b) {
    return qc_binary(terms, operation, as_ieee(terms, type, a), as_ieee(terms, type, b));
}

/* ---- Arithmetic ---- */

qc_term qc_ll_compute(qc_terms *terms, qc_operation operation, unsigned width, const qc_term *operands,
                      unsigned rounding) {
    qc_node node = {.operation = operation, .width = (unsigned char)width};
    unsigned last = qc_operations[operation].operand_count - 1;
    memcpy(node.operands, operands, last * sizeof *operands);
    node.operands[last] = qc_constant(terms, 2, rounding);
    return qc_make(terms, node);
}

static qc_term compute_to_odd(qc_terms *terms, qc_operation operation, const qc_term *operands) {
    qc_term down = qc_ll_compute(terms, operation, 32, operands, QC_ROUND_DOWN);
    qc_term up = qc_ll_compute(terms, operation, 32, operands, QC_ROUND_UP);
    return qc_select(terms, qc_extract(terms, down, 0, 1), down, up);
}

static qc_term to_bfloat(qc_terms *terms, qc_term a) {
    qc_term last_bit = qc_resize(terms, qc_extract(terms, a, 16, 1), 32, false);
    qc_term rounded = qc_binary_with(terms, QC_ADD, qc_binary(terms, QC_ADD, a, last_bit), 0x7fff);
    return qc_select(terms, qc_ll_is_nan(terms, single, a), qc_constant(terms, 16, 0xffc0),
                     qc_extract(terms, rounded, 16, 16));
}

/* A float has more than twice the digits of a bfloat, so only a fused operation can suffer from two
 * roundings. */
qc_term qc_ll_arithmetic(qc_terms *terms, qc_operation operation, qc_ll_type type, const qc_term *operands) {
    if (type.kind != QC_LL_BFLOAT)
        return qc_ll_compute(terms, operation, type.width, operands, QC_ROUND_NEAREST);
    qc_term wide[QC_MOST_OPERANDS] = {0};
    for (unsigned i = 0; i + 1 < qc_operations[operation].operand_count; i++)
        wide[i] = as_ieee(terms, type, operands[i]);
    if (operation == QC_FLOAT_FMA)
        return to_bfloat(terms, compute_to_odd(terms, operation, wide));
    return to_bfloat(terms, qc_ll_compute(terms, operation, 32, wide, QC_ROUND_NEAREST));
}

qc_term qc_ll_integral(qc_terms *terms, qc_ll_type type, qc_term a, unsigned rounding) {
    qc_term wide = as_ieee(terms, type, a);
    qc_term result = qc_ll_compute(terms, QC_FLOAT_INTEGRAL, qc_width(terms, wide), &wide, rounding);
    return type.kind == QC_LL_BFLOAT ? to_bfloat(terms, result) : result;
}

static qc_term clamp(qc_terms *terms, qc_term a, long least, long most) {
    qc_term low = qc_constant(terms, qc_width(terms, a), (uint64_t)least);
    qc_term high = qc_constant(terms, qc_width(terms, a), (uint64_t)most);
    return qc_select(terms, qc_binary(terms, QC_LESS, a, low), low,
                     qc_select(terms, qc_binary(terms, QC_LESS, high, a), high, a));
}

static qc_term times_power(qc_terms *terms, qc_ll_type type, qc_term a, qc_term power) {
    qc_float_format format = qc_ll_format(type);
    qc_term field = qc_binary_with(terms, QC_ADD, power, (uint64_t)format.bias);
    field = qc_resize(terms, field, type.width, false);
    qc_term factor = qc_binary_with(terms, QC_SHIFT_LEFT, field, format.fraction_bits);
    return qc_ll_arithmetic(terms, QC_FLOAT_MULTIPLY, type, (qc_term[]){a, factor});
}

/* A large power takes up to three steps. One that goes down stops a whole significand short of the denormals,
 * so it rounds only if the last step then gives zero. */
static qc_term scale_in_steps(qc_terms *terms, qc_ll_type type, qc_term a, qc_term power) {
    qc_float_format format = qc_ll_format(type);
    long lowest = 1 - format.bias;
    qc_term highest = qc_constant(terms, 32, (uint64_t)format.bias);
    qc_term down = qc_constant(terms, 32, (uint64_t)(lowest + format.fraction_bits + 1));
    qc_term stepped = a, rest = power, is_large = qc_constant(terms, 1, 0);
    for (unsigned i = 0; i < 2; i++) {
        qc_term is_low = qc_binary_with(terms, QC_LESS, rest, (uint64_t)lowest);
        qc_term is_high = qc_binary(terms, QC_LESS, highest, rest);
        if (i == 0)
            is_large = qc_or(terms, is_low, is_high);
        qc_term step =
            qc_select(terms, is_high, highest, qc_select(terms, is_low, down, qc_constant(terms, 32, 0)));
        stepped = times_power(terms, type, stepped, step);
        rest = qc_binary(terms, QC_SUBTRACT, rest, step);
    }
    return times_power(terms, type, qc_select(terms, is_large, stepped, a),
                       qc_select(terms, is_large, clamp(terms, rest, lowest, format.bias), power));
}

qc_term qc_ll_scale(qc_terms *terms, qc_ll_type type, qc_term a, qc_term power) {
    if (qc_width(terms, power) > 32)
        power = clamp(terms, power, INT16_MIN, INT16_MAX);
    power = qc_resize(terms, power, 32, true);
    if (type.width > 16)
        return scale_in_steps(terms, type, a, power);
    /* The product is exact in a wider type. */
    const qc_ll_type wide = {.kind = QC_LL_FLOAT, .width = type.kind == QC_LL_BFLOAT ? 64 : 32};
    long most = type.kind == QC_LL_BFLOAT ? 512 : 64;
    qc_term widened = qc_ll_widen(terms, type, a, wide.width);
    return qc_ll_convert(terms, wide, type,
                         times_power(terms, wide, widened, clamp(terms, power, -most, most)));
}

/* ---- Conversions ---- */

qc_term qc_ll_widen(qc_terms *terms, qc_ll_type type, qc_term a, unsigned width) {
    a = as_ieee(terms, type, a);
    return qc_width(terms, a) == width ? a
                                       : qc_ll_compute(terms, QC_FLOAT_CONVERT, width, &a, QC_ROUND_NEAREST);
}

qc_term qc_ll_convert(qc_terms *terms, qc_ll_type from, qc_ll_type to, qc_term a) {
    if (to.width > from.width)
        return qc_ll_widen(terms, from, a, to.width);
    if (to.kind != QC_LL_BFLOAT)
        return qc_ll_compute(terms, QC_FLOAT_CONVERT, to.width, &a, QC_ROUND_NEAREST);
    return to_bfloat(terms, from.width == 32 ? a : compute_to_odd(terms, QC_FLOAT_CONVERT, &a));
}

/* Of 64 bits, the 32 from the leading one down are converted, with the rest as a sticky bit. */
static qc_term single_from_long(qc_terms *terms, qc_term a, bool to_odd) {
    qc_term high = qc_extract(terms, a, 32, 32), zeros = qc_unary(terms, QC_LEADING_ZEROS, high);
    qc_term shifted = qc_binary(terms, QC_SHIFT_LEFT, a, qc_resize(terms, zeros, 64, false));
    qc_term sticky = qc_not(terms, qc_ll_is_zero(terms, qc_extract(terms, shifted, 0, 32)));
    qc_term top = qc_or(terms, qc_extract(terms, shifted, 32, 32), qc_resize(terms, sticky, 32, false));
    qc_term rounded = to_odd ? compute_to_odd(terms, QC_FLOAT_FROM_UNSIGNED, &top)
                             : qc_ll_compute(terms, QC_FLOAT_FROM_UNSIGNED, 32, &top, QC_ROUND_NEAREST);
    return times_power(terms, single, rounded,
                       qc_binary(terms, QC_SUBTRACT, qc_constant(terms, 32, 32), zeros));
}

static qc_term double_from_long(qc_terms *terms, qc_ll_type type, qc_term a, bool is_signed) {
    qc_term high = qc_extract(terms, a, 32, 32), low = qc_extract(terms, a, 0, 32);
    high = qc_ll_compute(terms, is_signed ? QC_FLOAT_FROM_SIGNED : QC_FLOAT_FROM_UNSIGNED, 64, &high,
                         QC_ROUND_NEAREST);
    low = qc_ll_compute(terms, QC_FLOAT_FROM_UNSIGNED, 64, &low, QC_ROUND_NEAREST);
    high = times_power(terms, type, high, qc_constant(terms, 32, 32));
    return qc_ll_arithmetic(terms, QC_FLOAT_ADD, type, (qc_term[]){high, low});
}

/* A half overflows long before a float has to round, so that goes through float. */
qc_term qc_ll_from_integer(qc_terms *terms, qc_ll_type type, qc_term a, bool is_signed) {
    unsigned width = qc_width(terms, a);
    bool to_odd = type.kind == QC_LL_BFLOAT && width > 24;
    qc_term result;
    if (width <= 32) {
        qc_operation operation = is_signed ? QC_FLOAT_FROM_SIGNED : QC_FLOAT_FROM_UNSIGNED;
        a = qc_resize(terms, a, 32, is_signed);
        if (type.kind == QC_LL_FLOAT && (type.width > 16 || width <= 16))
            return qc_ll_compute(terms, operation, type.width, &a, QC_ROUND_NEAREST);
        result = to_odd ? compute_to_odd(terms, operation, &a)
                        : qc_ll_compute(terms, operation, 32, &a, QC_ROUND_NEAREST);
    } else if (type.width == 64) {
        return double_from_long(terms, type, qc_resize(terms, a, 64, is_signed), is_signed);
    } else {
        a = qc_resize(terms, a, 64, is_signed);
        qc_term sign = is_signed ? qc_ll_top_bit(terms, a) : qc_constant(terms, 1, 0);
        a = qc_select(terms, sign, qc_binary(terms, QC_SUBTRACT, qc_constant(terms, 64, 0), a), a);
        result = single_from_long(terms, a, to_odd);
        result = is_signed ? qc_ll_with_sign(terms, result, sign) : result;
    }
    return type.width == 16 ? qc_ll_convert(terms, single, type, result) : result;
}

/* The whole part of a magnitude below 2 to the 64. */
static qc_term whole_part(qc_terms *terms, qc_ll_type type, qc_term a) {
    qc_float_format format = qc_ll_format(type);
    qc_term fraction = qc_extract(terms, a, 0, format.fraction_bits);
    qc_term significand = qc_binary(terms, QC_CONCATENATE, qc_constant(terms, 1, 1), fraction);
    significand =
        qc_binary(terms, QC_CONCATENATE, significand, qc_constant(terms, 63 - format.fraction_bits, 0));
    qc_term exponent =
        qc_resize(terms, qc_extract(terms, a, format.fraction_bits, format.exponent_bits), 64, false);
    qc_term shift =
        qc_binary(terms, QC_SUBTRACT, qc_constant(terms, 64, (uint64_t)format.bias + 63), exponent);
    return qc_binary(terms, QC_SHIFT_RIGHT, significand, shift);
}

/* The magnitude from which a number's whole part is below the least integer of a width. */
static uint64_t least_too_low(qc_terms *terms, qc_ll_type type, unsigned width, bool is_signed) {
    unsigned power = is_signed ? width - 1 : 0, fraction_bits = qc_ll_format(type).fraction_bits;
    uint64_t bound = qc_node_of(terms, power_of_two(terms, type, power))->value;
    if (!is_signed)
        return bound;
    return bound + (power < fraction_bits ? (uint64_t)1 << (fraction_bits - power) : 1);
}

qc_ll_truncation qc_ll_to_integer(qc_terms *terms, qc_ll_type type, qc_term a, unsigned width,
                                  bool is_signed) {
    qc_ll_truncation result = {.nan = qc_ll_is_nan(terms, type, a)};
    if (type.width == 16) {
        a = qc_ll_widen(terms, type, a, 32);
        type = single;
    }
    qc_term sign = qc_ll_top_bit(terms, a), magnitude = qc_ll_magnitude(terms, a);
    qc_term limit = qc_ll_magnitude(terms, power_of_two(terms, type, width - is_signed));
    qc_term low_fits =
        qc_binary_with(terms, QC_BELOW, magnitude, least_too_low(terms, type, width, is_signed));
    result.too_low = qc_and(terms, sign, qc_not(terms, low_fits));
    result.too_high = qc_not(terms, qc_or(terms, sign, qc_binary(terms, QC_BELOW, magnitude, limit)));
    if (width <= 32) {
        result.bits = qc_unary(terms, is_signed ? QC_FLOAT_TO_SIGNED : QC_FLOAT_TO_UNSIGNED, a);
    } else {
        qc_term whole = whole_part(terms, type, a);
        result.bits =
            qc_select(terms, sign, qc_binary(terms, QC_SUBTRACT, qc_constant(terms, 64, 0), whole), whole);
    }
    result.bits = qc_resize(terms, result.bits, width, false);
    return result;
}
