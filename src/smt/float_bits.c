/* The textbook circuits. A shift by a variable is a choice for each bit of its amount. */
#include "smt/float_bits.h"

#include "ir/build.h"
#include "ir/float_format.h"

/* Below a significand's last bit. The lowest of them also stands for all that were shifted out. */
enum { GUARD_BITS = 3 };

typedef struct {
    qc_term negative, magnitude, exponent, fraction;
} parts;

static parts take_apart(qc_terms *terms, qc_term a) {
    unsigned width = qc_width(terms, a), fraction = qc_float_format_of(width).fraction_bits;
    parts x = {.negative = qc_extract(terms, a, width - 1, 1)};
    x.magnitude = qc_extract(terms, a, 0, width - 1);
    x.exponent = qc_extract(terms, a, fraction, width - 1 - fraction);
    x.fraction = qc_extract(terms, a, 0, fraction);
    return x;
}

static qc_term is_zero(qc_terms *terms, qc_term a) {
    return qc_binary_with(terms, QC_EQUAL, a, 0);
}

static qc_term is_not_zero(qc_terms *terms, qc_term a) {
    return qc_not(terms, is_zero(terms, a));
}

/* Whether the mode rounds a magnitude up however little is cut off. */
static qc_term rounds_away(qc_terms *terms, qc_term mode, qc_term negative) {
    qc_term down = qc_binary_with(terms, QC_EQUAL, mode, QC_ROUND_DOWN);
    return qc_select(terms, negative, down, qc_binary_with(terms, QC_EQUAL, mode, QC_ROUND_UP));
}

/* What rounding needs of a number: its sign, the last bit that stays, the first that goes, and whether any
 * later one is set. */
typedef struct {
    qc_term negative, last, half, sticky;
} remainder_bits;

static qc_term rounds_up(qc_terms *terms, qc_term mode, remainder_bits cut) {
    qc_term to_even = qc_and(terms, cut.half, qc_or(terms, cut.sticky, cut.last));
    qc_term is_inexact = qc_or(terms, cut.half, cut.sticky);
    qc_term directed = qc_and(terms, is_inexact, rounds_away(terms, mode, cut.negative));
    return qc_select(terms, qc_binary_with(terms, QC_EQUAL, mode, QC_ROUND_NEAREST), to_even, directed);
}

/* With `keeps_sticky`, the lowest bit is set if any that is shifted out was. */
static qc_term shifted_right(qc_terms *terms, qc_term a, qc_term amount, bool keeps_sticky) {
    unsigned width = qc_width(terms, a);
    for (unsigned bit = 0; bit < qc_width(terms, amount); bit++) {
        unsigned distance = 1U << bit < width ? 1U << bit : width;
        qc_term moved = qc_constant(terms, width, 0);
        if (distance < width)
            moved = qc_resize(terms, qc_extract(terms, a, distance, width - distance), width, false);
        qc_term lost = is_not_zero(terms, qc_extract(terms, a, 0, distance));
        if (keeps_sticky)
            moved = qc_or(terms, moved, qc_resize(terms, lost, width, false));
        a = qc_select(terms, qc_extract(terms, amount, bit, 1), moved, a);
    }
    return a;
}

/* ---- Rounding to an integer ---- */

static qc_term integral(qc_terms *terms, qc_term a, qc_term mode) {
    unsigned width = qc_width(terms, a);
    const qc_float_format format = qc_float_format_of(width);
    uint64_t bias = (uint64_t)format.bias;
    const parts x = take_apart(terms, a);
    qc_term zero = qc_constant(terms, width - 1, 0);

    /* From 1 up. The bias is odd, so the exponent's last bit can stand for the leading one. */
    qc_term scale = qc_binary_with(terms, QC_SUBTRACT, x.exponent, bias);
    qc_term goes =
        shifted_right(terms, qc_constant(terms, width - 1, qc_mask(format.fraction_bits)), scale, false);
    qc_term unit = qc_binary_with(terms, QC_ADD, goes, 1);
    qc_term below_half = qc_resize(terms, qc_extract(terms, goes, 1, width - 2), width - 1, false);
    remainder_bits cut = {.negative = x.negative,
                          .last = is_not_zero(terms, qc_and(terms, x.magnitude, unit))};
    cut.half = is_not_zero(terms, qc_and(terms, x.magnitude, qc_binary(terms, QC_XOR, goes, below_half)));
    cut.sticky = is_not_zero(terms, qc_and(terms, x.magnitude, below_half));
    qc_term whole = qc_and(terms, x.magnitude, qc_not(terms, goes));
    qc_term large =
        qc_select(terms, rounds_up(terms, mode, cut), qc_binary(terms, QC_ADD, whole, unit), whole);

    cut.last = qc_constant(terms, 1, 0);
    cut.half = qc_binary_with(terms, QC_EQUAL, x.exponent, bias - 1);
    cut.sticky = is_not_zero(terms, x.fraction);
    cut.sticky = qc_select(terms, cut.half, cut.sticky, is_not_zero(terms, x.magnitude));
    qc_term one = qc_constant(terms, width - 1, bias << format.fraction_bits);
    qc_term small = qc_select(terms, rounds_up(terms, mode, cut), one, zero);

    qc_term magnitude = qc_select(terms, qc_binary_with(terms, QC_BELOW, x.exponent, bias), small, large);
    qc_term number = qc_binary(terms, QC_CONCATENATE, x.negative, magnitude);
    qc_term nan = qc_constant(terms, width, format.default_nan);
    return qc_select(terms, qc_unary(terms, QC_FLOAT_IS_NAN, a), nan, number);
}

/* ---- Sums ---- */

/* A denormal has the exponent 1, and no leading one. */
typedef struct {
    qc_term exponent;
    qc_term significand; /* with room for a carry above it, and the guard bits below */
} unpacked;

static unpacked unpack(qc_terms *terms, const parts *x) {
    qc_term is_normal = is_not_zero(terms, x->exponent);
    qc_term bits = qc_binary(terms, QC_CONCATENATE, qc_resize(terms, is_normal, 2, false), x->fraction);
    bits = qc_binary(terms, QC_CONCATENATE, bits, qc_constant(terms, GUARD_BITS, 0));
    qc_term least = qc_constant(terms, qc_width(terms, x->exponent), 1);
    return (unpacked){qc_select(terms, is_normal, x->exponent, least), bits};
}

/* Moves the leading one into the carry's place, for as long as the exponent stays at 0 or above. The exponent
 * is then one less than the result's field. */
static unpacked normalise(qc_terms *terms, unpacked x) {
    unsigned width = qc_width(terms, x.significand);
    for (unsigned distance = 32; distance > 0; distance /= 2) {
        if (distance >= width)
            continue;
        qc_term has_room = is_zero(terms, qc_extract(terms, x.significand, width - distance, distance));
        qc_term moves =
            qc_and(terms, has_room, qc_not(terms, qc_binary_with(terms, QC_BELOW, x.exponent, distance)));
        qc_term kept = qc_extract(terms, x.significand, 0, width - distance);
        qc_term moved = qc_binary(terms, QC_CONCATENATE, kept, qc_constant(terms, distance, 0));
        x.significand = qc_select(terms, moves, moved, x.significand);
        x.exponent =
            qc_select(terms, moves, qc_binary_with(terms, QC_SUBTRACT, x.exponent, distance), x.exponent);
    }
    return x;
}

/* The leading one is added into the exponent's field, and so is the carry of rounding. */
static qc_term rounded_magnitude(qc_terms *terms, unpacked x, unsigned width, qc_term negative,
                                 qc_term mode) {
    const qc_float_format format = qc_float_format_of(width);
    qc_term kept = qc_extract(terms, x.significand, GUARD_BITS + 1, format.fraction_bits + 1);
    qc_term field = qc_binary(terms, QC_CONCATENATE, x.exponent, qc_constant(terms, format.fraction_bits, 0));
    qc_term magnitude = qc_binary(terms, QC_ADD, field, qc_resize(terms, kept, width - 1, false));
    remainder_bits cut = {.negative = negative, .last = qc_extract(terms, kept, 0, 1)};
    cut.half = qc_extract(terms, x.significand, GUARD_BITS, 1);
    cut.sticky = is_not_zero(terms, qc_extract(terms, x.significand, 0, GUARD_BITS));
    qc_term next = qc_binary_with(terms, QC_ADD, magnitude, 1);
    qc_term rounded = qc_select(terms, rounds_up(terms, mode, cut), next, magnitude);

    qc_term goes_on = qc_or(terms, is_zero(terms, mode), rounds_away(terms, mode, negative));
    qc_term infinity = qc_constant(terms, width - 1, format.infinity);
    qc_term too_large =
        qc_select(terms, goes_on, infinity, qc_constant(terms, width - 1, format.infinity - 1));
    return qc_select(terms, qc_binary(terms, QC_BELOW, magnitude, infinity), rounded, too_large);
}

static qc_term sum(qc_terms *terms, qc_term a, qc_term b, qc_term mode) {
    unsigned width = qc_width(terms, a);
    const qc_float_format format = qc_float_format_of(width);
    const parts first = take_apart(terms, a), second = take_apart(terms, b);
    qc_term in_order = qc_binary(terms, QC_BELOW, second.magnitude, first.magnitude);
    qc_term larger = qc_select(terms, in_order, a, b);
    const parts x = take_apart(terms, larger), y = take_apart(terms, qc_select(terms, in_order, b, a));
    qc_term opposed = qc_binary(terms, QC_XOR, first.negative, second.negative);

    unpacked total = unpack(terms, &x);
    const unpacked lesser = unpack(terms, &y);
    qc_term distance = qc_binary(terms, QC_SUBTRACT, total.exponent, lesser.exponent);
    qc_term aligned = shifted_right(terms, lesser.significand, distance, true);
    qc_term difference = qc_binary(terms, QC_SUBTRACT, total.significand, aligned);
    total.significand =
        qc_select(terms, opposed, difference, qc_binary(terms, QC_ADD, total.significand, aligned));
    qc_term magnitude = rounded_magnitude(terms, normalise(terms, total), width, x.negative, mode);
    qc_term result = qc_binary(terms, QC_CONCATENATE, x.negative, magnitude);

    qc_term cancels = qc_and(terms, opposed, qc_binary(terms, QC_EQUAL, first.magnitude, second.magnitude));
    qc_term is_downward = qc_binary_with(terms, QC_EQUAL, mode, QC_ROUND_DOWN);
    qc_term zero = qc_binary(terms, QC_CONCATENATE, is_downward, qc_constant(terms, width - 1, 0));
    result = qc_select(terms, cancels, zero, result);
    qc_term is_infinite = qc_binary_with(terms, QC_EQUAL, x.magnitude, format.infinity);
    result = qc_select(terms, is_infinite, larger, result);
    qc_term is_invalid = qc_and(terms, is_infinite, cancels);
    qc_term is_nan = qc_or(terms, is_invalid, qc_unary(terms, QC_FLOAT_IS_NAN, larger));
    return qc_select(terms, is_nan, qc_constant(terms, width, format.default_nan), result);
}

qc_term qc_float_as_bits(qc_terms *terms, qc_node node) {
    const qc_term *x = node.operands;
    uint64_t value;
    if (node.operation == QC_FLOAT_INTEGRAL)
        return integral(terms, x[0], x[1]);
    if (node.operation == QC_FLOAT_ADD &&
        (qc_is_constant(terms, x[0], &value) || qc_is_constant(terms, x[1], &value)))
        return sum(terms, x[0], x[1], x[2]);
    return QC_NO_TERM;
}
