/* Floats stay bit-vectors between operations, since Z3's floats have one NaN and would lose payloads. Only
 * the arithmetic itself enters the float theory, or an unknown function, and a NaN comes out as the default
 * one. Comparisons and conversions to integers are formulas on the bits. */

#include "base/guard.h"
#include "ir/float_format.h"
#include "smt/encode.h"

static Z3_ast magnitude(Z3_context z3, Z3_ast a, unsigned width) {
    return Z3_mk_extract(z3, width - 2, 0, a);
}

static Z3_ast is_negative(Z3_context z3, Z3_ast a, unsigned width) {
    return qc_z3_truth(z3, Z3_mk_extract(z3, width - 1, width - 1, a));
}

static Z3_ast is_nan(Z3_context z3, Z3_ast a, unsigned width) {
    return Z3_mk_bvugt(z3, magnitude(z3, a, width),
                       qc_z3_number(z3, width - 1, qc_float_format_of(width).infinity));
}

static Z3_ast compare(Z3_context z3, qc_operation operation, Z3_ast a, Z3_ast b, unsigned width) {
    Z3_ast ordered = Z3_mk_not(z3, qc_z3_or(z3, is_nan(z3, a, width), is_nan(z3, b, width)));
    Z3_ast zeros = Z3_mk_eq(z3, magnitude(z3, Z3_mk_bvor(z3, a, b), width), qc_z3_number(z3, width - 1, 0));
    if (operation == QC_FLOAT_EQUAL)
        return qc_z3_and(z3, ordered, qc_z3_or(z3, zeros, Z3_mk_eq(z3, a, b)));
    /* With a sign bit on either side, the order of the bits is the reverse of the order of the numbers. */
    Z3_ast less = Z3_mk_ite(z3, qc_z3_or(z3, is_negative(z3, a, width), is_negative(z3, b, width)),
                            Z3_mk_bvult(z3, b, a), Z3_mk_bvult(z3, a, b));
    return qc_z3_and(z3, ordered, qc_z3_and(z3, Z3_mk_not(z3, zeros), less));
}

static Z3_ast to_integer(Z3_context z3, Z3_ast a, unsigned width, bool is_signed) {
    qc_float_format format = qc_float_format_of(width);
    Z3_ast exponent = qc_z3_resize(z3, Z3_mk_extract(z3, width - 2, format.fraction_bits, a), 32);
    /* The top 32 bits of the significand are the value at an exponent of 31. */
    Z3_ast significand =
        Z3_mk_concat(z3, qc_z3_number(z3, 1, 1), Z3_mk_extract(z3, format.fraction_bits - 1, 0, a));
    Z3_ast top = Z3_mk_extract(z3, format.fraction_bits + 32, format.fraction_bits + 1,
                               Z3_mk_concat(z3, significand, qc_z3_number(z3, 32, 0)));
    uint64_t highest = (uint64_t)format.bias + 31, too_large = width == 16 ? 31 : highest + !is_signed;
    Z3_ast whole = Z3_mk_bvlshr(z3, top, Z3_mk_bvsub(z3, qc_z3_number(z3, 32, highest), exponent));
    Z3_ast saturates = Z3_mk_bvuge(z3, exponent, qc_z3_number(z3, 32, too_large)),
           zero = qc_z3_number(z3, 32, 0);
    Z3_ast positive =
        Z3_mk_ite(z3, saturates, qc_z3_number(z3, 32, is_signed ? INT32_MAX : UINT32_MAX), whole);
    Z3_ast negative =
        is_signed ? Z3_mk_ite(z3, saturates, qc_z3_number(z3, 32, 1U << 31), Z3_mk_bvneg(z3, whole)) : zero;
    return Z3_mk_ite(z3, is_nan(z3, a, width), zero,
                     Z3_mk_ite(z3, is_negative(z3, a, width), negative, positive));
}

static bool takes_floats(qc_operation operation) {
    return operation != QC_FLOAT_FROM_SIGNED && operation != QC_FLOAT_FROM_UNSIGNED;
}

static Z3_ast default_nan(Z3_context z3, unsigned width) {
    return qc_z3_number(z3, width, qc_float_format_of(width).default_nan);
}

/* Widening only moves bits, once a denormal's leading one has been found. */
static Z3_ast widen(Z3_context z3, Z3_ast a, unsigned width, unsigned wide_width) {
    qc_float_format from = qc_float_format_of(width), to = qc_float_format_of(wide_width);
    Z3_ast bits = qc_z3_resize(z3, magnitude(z3, a, width), wide_width - 1), result = bits;
    for (unsigned lead = 0; lead <= from.fraction_bits; lead++) {
        /* The leading one lands in the exponent field, and adds one to it. */
        uint64_t field = (uint64_t)(to.bias - from.bias) - (from.fraction_bits - lead);
        Z3_ast moved = Z3_mk_bvshl(z3, bits, qc_z3_number(z3, wide_width - 1, to.fraction_bits - lead));
        result = Z3_mk_ite(
            z3, Z3_mk_bvuge(z3, bits, qc_z3_number(z3, wide_width - 1, (uint64_t)1 << lead)),
            Z3_mk_bvadd(z3, moved, qc_z3_number(z3, wide_width - 1, field << to.fraction_bits)), result);
    }
    result = Z3_mk_ite(z3, Z3_mk_eq(z3, bits, qc_z3_number(z3, wide_width - 1, from.infinity)),
                       qc_z3_number(z3, wide_width - 1, to.infinity), result);
    return Z3_mk_ite(z3, is_nan(z3, a, width), default_nan(z3, wide_width),
                     Z3_mk_concat(z3, Z3_mk_extract(z3, width - 1, width - 1, a), result));
}

/* A function that commutes is a function of the smaller and the larger operand. */
static Z3_ast abstract(qc_encoder *encoder, const qc_node *node, Z3_ast *x) {
    Z3_context z3 = encoder->z3;
    const qc_operation_info *info = &qc_operations[node->operation];
    Z3_ast nan = Z3_mk_false(z3);
    for (unsigned i = 0; takes_floats(node->operation) && i + 1 < info->operand_count; i++)
        nan = qc_z3_or(z3, nan, is_nan(z3, x[i], qc_width(encoder->terms, node->operands[0])));
    if (info->flags & QC_COMMUTES) {
        Z3_ast a = x[0], b = x[1], in_order = Z3_mk_bvult(z3, a, b);
        x[0] = Z3_mk_ite(z3, in_order, a, b);
        x[1] = Z3_mk_ite(z3, in_order, b, a);
    }
    encoder->abstracted = true;
    Z3_ast result = qc_z3_unknown(encoder, info->name, node->width, x, info->operand_count);
    return Z3_mk_ite(z3, qc_z3_or(z3, nan, is_nan(z3, result, node->width)), default_nan(z3, node->width),
                     result);
}

static Z3_sort float_sort(Z3_context z3, unsigned width) {
    qc_float_format format = qc_float_format_of(width);
    return Z3_mk_fpa_sort(z3, format.exponent_bits, format.fraction_bits + 1);
}

/* A mode that is not constant is a variable that its bits define. */
static Z3_ast rounding_mode(qc_encoder *encoder, Z3_ast bits) {
    Z3_context z3 = encoder->z3;
    const Z3_ast modes[] = {Z3_mk_fpa_rne(z3), Z3_mk_fpa_rtp(z3), Z3_mk_fpa_rtn(z3), Z3_mk_fpa_rtz(z3)};
    uint64_t constant;
    if (qc_z3_value(z3, encoder->empty, bits, false, &constant))
        return modes[constant];
    const char *name = qc_format(encoder->arena, "rounding.%u", Z3_get_ast_id(z3, bits));
    Z3_ast mode = Z3_mk_const(z3, Z3_mk_string_symbol(z3, name), Z3_mk_fpa_rounding_mode_sort(z3));
    for (unsigned i = 0; i < QC_COUNT(modes); i++)
        QC_PUSH(encoder->arena, &encoder->definitions,
                Z3_mk_implies(z3, Z3_mk_eq(z3, bits, qc_z3_number(z3, 2, i)), Z3_mk_eq(z3, mode, modes[i])));
    return mode;
}

/* Z3 4.8.12 crashes when it makes a circuit of fp.fma. In a format of twice the precision the product is
 * exact, and a sum that is rounded to odd there can be rounded again without harm. */
static Z3_ast fused(Z3_context z3, unsigned width, const Z3_ast *x, Z3_ast mode) {
    qc_float_format format = qc_float_format_of(width);
    Z3_sort sort = Z3_mk_fpa_sort(z3, format.exponent_bits + 2, 2 * (format.fraction_bits + 1));
    Z3_ast wide[3];
    for (unsigned i = 0; i < QC_COUNT(wide); i++)
        wide[i] = Z3_mk_fpa_to_fp_float(z3, Z3_mk_fpa_rtz(z3), x[i], sort);
    Z3_ast product = Z3_mk_fpa_mul(z3, Z3_mk_fpa_rtz(z3), wide[0], wide[1]);
    Z3_ast up = Z3_mk_fpa_add(z3, Z3_mk_fpa_rtp(z3), product, wide[2]);
    Z3_ast down = Z3_mk_fpa_add(z3, Z3_mk_fpa_rtn(z3), product, wide[2]);
    Z3_ast odd = qc_z3_truth(z3, Z3_mk_extract(z3, 0, 0, Z3_mk_fpa_to_ieee_bv(z3, down)));
    /* Rounding down twice is right too, and gives a zero sum its sign. */
    Z3_ast sum = Z3_mk_ite(z3, qc_z3_or(z3, Z3_mk_eq(z3, mode, Z3_mk_fpa_rtn(z3)), odd), down, up);
    return Z3_mk_fpa_to_fp_float(z3, mode, sum, float_sort(z3, width));
}

static Z3_ast arithmetic(const qc_encoder *encoder, const qc_node *node, const Z3_ast *x, Z3_ast mode) {
    Z3_context z3 = encoder->z3;
    Z3_sort sort = float_sort(z3, node->width);
    switch (node->operation) {
    case QC_FLOAT_ADD: return Z3_mk_fpa_add(z3, mode, x[0], x[1]);
    case QC_FLOAT_MULTIPLY: return Z3_mk_fpa_mul(z3, mode, x[0], x[1]);
    case QC_FLOAT_DIVIDE: return Z3_mk_fpa_div(z3, mode, x[0], x[1]);
    case QC_FLOAT_FMA:
        return encoder->portable ? Z3_mk_fpa_fma(z3, mode, x[0], x[1], x[2])
                                 : fused(z3, node->width, x, mode);
    case QC_FLOAT_SQRT: return Z3_mk_fpa_sqrt(z3, mode, x[0]);
    case QC_FLOAT_INTEGRAL: return Z3_mk_fpa_round_to_integral(z3, mode, x[0]);
    case QC_FLOAT_CONVERT: return Z3_mk_fpa_to_fp_float(z3, mode, x[0], sort);
    case QC_FLOAT_FROM_SIGNED: return Z3_mk_fpa_to_fp_signed(z3, mode, x[0], sort);
    case QC_FLOAT_FROM_UNSIGNED: return Z3_mk_fpa_to_fp_unsigned(z3, mode, x[0], sort);
    default: qc_internal_error("an operation was encoded as one that rounds, which it is not");
    }
}

/* The standard has no operator for the bits of a float, so there a variable is defined to be them. */
static Z3_ast bits_of(qc_encoder *encoder, Z3_ast number, unsigned width) {
    Z3_context z3 = encoder->z3;
    if (!encoder->portable)
        return Z3_mk_fpa_to_ieee_bv(z3, number);
    const char *name = qc_format(encoder->arena, "bits.%zu", encoder->definitions.count);
    Z3_ast bits = qc_z3_unknown(encoder, name, width, NULL, 0);
    QC_PUSH(encoder->arena, &encoder->definitions,
            Z3_mk_eq(z3, Z3_mk_fpa_to_fp_bv(z3, bits, float_sort(z3, width)), number));
    return bits;
}

static Z3_ast exact(qc_encoder *encoder, const qc_node *node, Z3_ast *x) {
    Z3_context z3 = encoder->z3;
    unsigned last = qc_operations[node->operation].operand_count - 1;
    for (unsigned i = 0; takes_floats(node->operation) && i < last; i++)
        x[i] = Z3_mk_fpa_to_fp_bv(z3, x[i], float_sort(z3, qc_width(encoder->terms, node->operands[0])));
    encoder->uses_floats = true;
    Z3_ast result = arithmetic(encoder, node, x, rounding_mode(encoder, x[last]));
    return Z3_mk_ite(z3, Z3_mk_fpa_is_nan(z3, result), default_nan(z3, node->width),
                     bits_of(encoder, result, node->width));
}

Z3_ast qc_encode_float(qc_encoder *encoder, const qc_node *node, const Z3_ast *operands) {
    Z3_context z3 = encoder->z3;
    unsigned width = qc_width(encoder->terms, node->operands[0]),
             flags = qc_operations[node->operation].flags;
    Z3_ast x[QC_MOST_OPERANDS] = {operands[0], operands[1], operands[2], operands[3]};
    if (node->operation == QC_FLOAT_CONVERT && node->width > width)
        return widen(z3, x[0], width, node->width);
    if (flags & QC_ROUNDS)
        return encoder->options.abstract_floats ? abstract(encoder, node, x) : exact(encoder, node, x);
    if (node->operation == QC_FLOAT_IS_NAN)
        return is_nan(z3, x[0], width);
    if (node->width == 1)
        return compare(z3, node->operation, x[0], x[1], width);
    return to_integer(z3, x[0], width, node->operation == QC_FLOAT_TO_SIGNED);
}
