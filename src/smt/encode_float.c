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

/* ---- Abstract arithmetic ----
 * When a result is a NaN, and what its sign is, are formulas. Only its magnitude is an unknown function, of
 * the operands' magnitudes and of the direction in which that is rounded. So code that moves a sign about, as
 * compilers do, is still seen to be the same. */

/* An operand, taken apart. */
typedef struct {
    Z3_ast magnitude;
    Z3_ast negative, nan, infinite, zero; /* Booleans */
} parts;

typedef struct {
    qc_encoder *encoder;
    Z3_context z3;
    const qc_node *node;
    qc_float_format format; /* of the operands */
    parts x[3];
    Z3_ast mode;
} abstraction;

static Z3_ast has_magnitude(Z3_context z3, Z3_ast size, uint64_t bits) {
    return Z3_mk_eq(z3, size, qc_z3_number(z3, Z3_get_bv_sort_size(z3, Z3_get_sort(z3, size)), bits));
}

static parts take_apart(Z3_context z3, Z3_ast a, unsigned width) {
    Z3_ast size = magnitude(z3, a, width);
    return (parts){size, is_negative(z3, a, width), is_nan(z3, a, width),
                   has_magnitude(z3, size, qc_float_format_of(width).infinity), has_magnitude(z3, size, 0)};
}

/* Rounding a negative number up rounds its magnitude down. */
static Z3_ast mode_for(const abstraction *self, Z3_ast negative) {
    Z3_context z3 = self->z3;
    Z3_ast exchanged =
        Z3_mk_concat(z3, Z3_mk_extract(z3, 0, 0, self->mode), Z3_mk_extract(z3, 1, 1, self->mode));
    return Z3_mk_ite(z3, negative, exchanged, self->mode);
}

/* The magnitude of a number, which is never that of a NaN. */
static Z3_ast unknown_magnitude(const abstraction *self, const Z3_ast *arguments, unsigned count) {
    Z3_context z3 = self->z3;
    unsigned width = self->node->width;
    Z3_ast size =
        qc_z3_unknown(self->encoder, qc_operations[self->node->operation].name, width - 1, arguments, count);
    Z3_ast infinity = qc_z3_number(z3, width - 1, qc_float_format_of(width).infinity);
    return Z3_mk_ite(z3, Z3_mk_bvugt(z3, size, infinity), infinity, size);
}

static Z3_ast with_sign(Z3_context z3, Z3_ast negative, Z3_ast size) {
    return Z3_mk_concat(z3, qc_z3_bits(z3, negative), size);
}

/* The zero that two opposite numbers add up to. */
static Z3_ast cancelled(const abstraction *self) {
    Z3_context z3 = self->z3;
    return with_sign(z3, Z3_mk_eq(z3, self->mode, qc_z3_number(z3, 2, QC_ROUND_DOWN)),
                     qc_z3_number(z3, self->node->width - 1U, 0));
}

/* The magnitudes of the first two operands, the smaller first. */
static void sort_magnitudes(const abstraction *self, Z3_ast *sorted) {
    Z3_ast a = self->x[0].magnitude, b = self->x[1].magnitude, in_order = Z3_mk_bvult(self->z3, a, b);
    sorted[0] = Z3_mk_ite(self->z3, in_order, a, b);
    sorted[1] = Z3_mk_ite(self->z3, in_order, b, a);
}

/* Each of these gives the result if it is a number, and sets where operands that are numbers give none. */

static Z3_ast abstract_sum(const abstraction *self, Z3_ast *invalid) {
    Z3_context z3 = self->z3;
    const parts *a = &self->x[0], *b = &self->x[1];
    Z3_ast opposed = Z3_mk_xor(z3, a->negative, b->negative), arguments[4];
    Z3_ast negative = Z3_mk_ite(z3, Z3_mk_bvult(z3, a->magnitude, b->magnitude), b->negative, a->negative);
    sort_magnitudes(self, arguments);
    arguments[2] = qc_z3_bits(z3, opposed);
    arguments[3] = mode_for(self, negative);
    Z3_ast keeps_larger =
        qc_z3_or(z3, qc_z3_or(z3, a->zero, b->zero), qc_z3_or(z3, a->infinite, b->infinite));
    Z3_ast size = Z3_mk_ite(z3, keeps_larger, arguments[1], unknown_magnitude(self, arguments, 4));
    *invalid = qc_z3_and(z3, opposed, qc_z3_and(z3, a->infinite, b->infinite));
    Z3_ast cancels = qc_z3_and(z3, opposed, Z3_mk_eq(z3, a->magnitude, b->magnitude));
    return Z3_mk_ite(z3, cancels, cancelled(self), with_sign(z3, negative, size));
}

static Z3_ast is_invalid_product(Z3_context z3, const parts *x) {
    return qc_z3_or(z3, qc_z3_and(z3, x[0].zero, x[1].infinite), qc_z3_and(z3, x[0].infinite, x[1].zero));
}

static Z3_ast abstract_product(const abstraction *self, Z3_ast *invalid) {
    Z3_context z3 = self->z3;
    Z3_ast negative = Z3_mk_xor(z3, self->x[0].negative, self->x[1].negative), arguments[3];
    sort_magnitudes(self, arguments);
    arguments[2] = mode_for(self, negative);
    Z3_ast size = unknown_magnitude(self, arguments, 3);
    for (unsigned i = 0; i < 2; i++) {
        const parts *factor = &self->x[i];
        Z3_ast is_one =
            has_magnitude(z3, factor->magnitude, (uint64_t)self->format.bias << self->format.fraction_bits);
        size = Z3_mk_ite(z3, qc_z3_or(z3, factor->zero, factor->infinite), factor->magnitude, size);
        size = Z3_mk_ite(z3, is_one, self->x[1 - i].magnitude, size);
    }
    *invalid = is_invalid_product(z3, self->x);
    return with_sign(z3, negative, size);
}

/* Where the addend opposes the product, two more unknown bits say whether it outweighs it, or cancels it. */
static Z3_ast abstract_fma(const abstraction *self, Z3_ast *invalid) {
    Z3_context z3 = self->z3;
    const parts *x = self->x;
    Z3_ast product_negative = Z3_mk_xor(z3, x[0].negative, x[1].negative), arguments[5];
    Z3_ast opposed = Z3_mk_xor(z3, product_negative, x[2].negative);
    sort_magnitudes(self, arguments);
    arguments[2] = x[2].magnitude;
    Z3_ast outweighs = qc_z3_truth(z3, qc_z3_unknown(self->encoder, "outweighs", 1, arguments, 3));
    Z3_ast balances = qc_z3_truth(z3, qc_z3_unknown(self->encoder, "balances", 1, arguments, 3));
    Z3_ast negative = Z3_mk_ite(z3, outweighs, x[2].negative, product_negative);
    arguments[3] = qc_z3_bits(z3, opposed);
    arguments[4] = mode_for(self, negative);
    Z3_ast infinities = qc_z3_and(z3, qc_z3_or(z3, x[0].infinite, x[1].infinite), x[2].infinite);
    *invalid = qc_z3_or(z3, is_invalid_product(z3, x), qc_z3_and(z3, opposed, infinities));
    return Z3_mk_ite(z3, qc_z3_and(z3, opposed, balances), cancelled(self),
                     with_sign(z3, negative, unknown_magnitude(self, arguments, 5)));
}

static Z3_ast abstract_quotient(const abstraction *self, Z3_ast *invalid) {
    Z3_context z3 = self->z3;
    const parts *a = &self->x[0], *b = &self->x[1];
    Z3_ast negative = Z3_mk_xor(z3, a->negative, b->negative);
    const Z3_ast arguments[] = {a->magnitude, b->magnitude, mode_for(self, negative)};
    *invalid = qc_z3_or(z3, qc_z3_and(z3, a->zero, b->zero), qc_z3_and(z3, a->infinite, b->infinite));
    return with_sign(z3, negative, unknown_magnitude(self, arguments, 3));
}

static Z3_ast abstract_unary(const abstraction *self, Z3_ast *invalid) {
    Z3_context z3 = self->z3;
    const parts *a = &self->x[0];
    const Z3_ast arguments[] = {a->magnitude, mode_for(self, a->negative)};
    *invalid = self->node->operation == QC_FLOAT_SQRT ? qc_z3_and(z3, a->negative, Z3_mk_not(z3, a->zero))
                                                      : Z3_mk_false(z3);
    return with_sign(z3, a->negative, unknown_magnitude(self, arguments, 2));
}

static Z3_ast abstract_from_integer(const abstraction *self, Z3_ast a) {
    Z3_context z3 = self->z3;
    Z3_ast negative =
        self->node->operation == QC_FLOAT_FROM_SIGNED ? is_negative(z3, a, 32) : Z3_mk_false(z3);
    const Z3_ast arguments[] = {Z3_mk_ite(z3, negative, Z3_mk_bvneg(z3, a), a), mode_for(self, negative)};
    qc_node as_unsigned = *self->node;
    as_unsigned.operation = QC_FLOAT_FROM_UNSIGNED;
    const abstraction shared = {.encoder = self->encoder, .z3 = z3, .node = &as_unsigned};
    return with_sign(z3, negative, unknown_magnitude(&shared, arguments, 2));
}

static Z3_ast abstract(qc_encoder *encoder, const qc_node *node, const Z3_ast *x) {
    Z3_context z3 = encoder->z3;
    unsigned count = qc_operations[node->operation].operand_count - 1,
             width = qc_width(encoder->terms, node->operands[0]);
    abstraction self = {encoder, z3, node, qc_float_format_of(width), .mode = x[count]};
    encoder->abstracted = true;
    if (!takes_floats(node->operation))
        return abstract_from_integer(&self, x[0]);
    Z3_ast nan = Z3_mk_false(z3), invalid, number;
    for (unsigned i = 0; i < QC_COUNT(self.x); i++) {
        self.x[i] = take_apart(z3, x[i < count ? i : 0], width);
        nan = qc_z3_or(z3, nan, self.x[i].nan);
    }
    switch (node->operation) {
    case QC_FLOAT_ADD: number = abstract_sum(&self, &invalid); break;
    case QC_FLOAT_MULTIPLY: number = abstract_product(&self, &invalid); break;
    case QC_FLOAT_FMA: number = abstract_fma(&self, &invalid); break;
    case QC_FLOAT_DIVIDE: number = abstract_quotient(&self, &invalid); break;
    default: number = abstract_unary(&self, &invalid); break;
    }
    return Z3_mk_ite(z3, qc_z3_or(z3, nan, invalid), default_nan(z3, node->width), number);
}

/* ---- Exact arithmetic ---- */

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
