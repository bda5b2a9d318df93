/* Edges are worked out from the width. Random floats draw their exponent and fraction apart. */
#include "eval/sample.h"

#include "ir/float_format.h"

uint64_t qc_integer_edge(unsigned width, unsigned index) {
    uint64_t all = qc_mask(width), sign = all - all / 2, half = qc_mask(width / 2);
    const uint64_t edges[QC_INTEGER_EDGES] = {
        0,  1,  all, 2,  sign, sign - 1, sign + 1, all - 1,  half,     half + 1, ~half,   3,
        15, 16, 31,  32, 63,   64,       255,      0x800000, 0xffffff, 0x8000,   all / 3, ~(all / 3)};
    return edges[index] & all;
}

uint64_t qc_float_edge(unsigned width, unsigned index) {
    qc_float_format format = qc_float_format_of(width);
    uint64_t unit = (uint64_t)1 << format.fraction_bits, one = (uint64_t)format.bias * unit;
    uint64_t infinity = format.infinity, large = one + (width == 16 ? 14 : 31) * unit;
    const uint64_t edges[QC_FLOAT_EDGES / 2] = {
        0,
        one,
        one + unit, /* 2 */
        one - unit, /* 0.5 */
        infinity,
        infinity + unit / 2, /* quiet NaNs */
        infinity + unit - 1,
        infinity + 1, /* signalling NaNs */
        infinity + unit / 2 - 1,
        1, /* denormals */
        unit - 1,
        unit,
        infinity - 1,
        one + 1,
        one - 1,
        one + unit / 2,        /* 1.5 */
        one + unit + unit / 4, /* 2.5 */
        large,                 /* the limits of integers */
        large + unit,
        one + format.fraction_bits * unit, /* from here on every float is whole */
    };
    return edges[index / 2] | (index % 2 ? format.sign : 0);
}

static uint64_t any_integer(qc_random *random, unsigned width) {
    uint64_t bits = qc_random_next(random);
    unsigned shift = qc_random_below(random, width);
    switch (qc_random_below(random, 8)) {
    case 0:
    case 1: return qc_integer_edge(width, (unsigned)(bits % QC_INTEGER_EDGES));
    case 2: return ((uint64_t)1 << shift) + bits % 3 - 1;
    case 3: return bits % 70;
    case 4: return (uint64_t)qc_signed(bits, shift + 1);
    case 5: return bits << shift;
    default: return bits;
    }
}

uint64_t qc_sample_integer(qc_random *random, unsigned width) {
    return any_integer(random, width) & qc_mask(width);
}

static long any_exponent(qc_random *random, qc_float_format format) {
    /* The ends of the narrower formats' ranges, where conversions overflow and underflow. */
    static const long limits[] = {-149, -126, -24, -14, 15, 31, 127};
    long offset = (long)qc_random_below(random, 5) - 2;
    switch (qc_random_below(random, 6)) {
    case 0: return offset; /* wraps to both ends */
    case 1: return format.bias + limits[qc_random_below(random, QC_COUNT(limits))] + offset;
    case 2: return format.bias - 12 + (long)qc_random_below(random, 28);
    case 3:
    case 4: return format.bias + offset;
    default: return qc_random_below(random, 2048);
    }
}

uint64_t qc_sample_float(qc_random *random, unsigned width) {
    qc_float_format format = qc_float_format_of(width);
    uint64_t bits = qc_random_next(random), edge = qc_float_edge(width, (unsigned)(bits % QC_FLOAT_EDGES));
    unsigned kind = qc_random_below(random, 8);
    if (kind < 3)
        return (edge + (kind ? 0 : (uint64_t)qc_random_below(random, 5) - 2)) & qc_mask(width);
    uint64_t exponent = (uint64_t)any_exponent(random, format) & qc_mask(format.exponent_bits);
    return (bits & format.sign) | exponent << format.fraction_bits |
           qc_sample_integer(random, format.fraction_bits);
}

uint64_t qc_sample(qc_random *random, unsigned width) {
    unsigned kind = qc_random_below(random, 8);
    if (kind < 3 || (width != 16 && width != 32 && width != 64))
        return qc_sample_integer(random, width);
    if (kind < 6 || width == 16)
        return qc_sample_float(random, width);
    if (kind == 6 && width == 32)
        return qc_sample_float(random, 64) >> 32;
    uint64_t high = qc_sample(random, width / 2);
    return high << (width / 2) | qc_sample(random, width / 2);
}
