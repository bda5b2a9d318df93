/* Rounding is by MPFR: to the format's precision, or to an integer number of the smallest denormal. */
#include "support/alu_real.h"

#include <inttypes.h>
#include <math.h>

alu_format alu_format_of(unsigned width) {
    int fraction = width == 16 ? 10 : width == 32 ? 23 : 52;
    int bias = width == 16 ? 15 : width == 32 ? 127 : 1023;
    return (alu_format){fraction, bias, (uint64_t)1 << (width - 1), (uint64_t)(2 * bias + 1) << fraction,
                        (uint64_t)1 << (fraction - 1)};
}

int alu_exponent(uint64_t bits, unsigned width) {
    alu_format format = alu_format_of(width);
    return (int)((bits & format.infinity) >> format.fraction);
}

double alu_decode(uint64_t bits, unsigned width) {
    alu_format format = alu_format_of(width);
    int exponent = alu_exponent(bits, width);
    double part = ldexp((double)(bits % (2 * format.quiet)), -format.fraction);
    double size = exponent > 2 * format.bias ? (part > 0 ? NAN : INFINITY)
                  : exponent                 ? ldexp(1 + part, exponent - format.bias)
                                             : ldexp(part, 1 - format.bias);
    return copysign(size, bits & format.sign ? -1 : 1);
}

uint64_t alu_encode(double value, unsigned width) {
    alu_format format = alu_format_of(width);
    uint64_t sign = signbit(value) ? format.sign : 0;
    if (!isfinite(value))
        return format.infinity | (isnan(value) ? format.sign | format.quiet : sign);
    int exponent = value != 0 && ilogb(value) > -format.bias ? ilogb(value) : 1 - format.bias;
    uint64_t significand = (uint64_t)ldexp(fabs(value), format.fraction - exponent);
    return sign | (((uint64_t)(exponent + format.bias - 1) << format.fraction) + significand);
}

static unsigned mode_field(const alu_case *c, unsigned start, unsigned width) {
    return c->mode >> (width == 32 ? start : start + 2) & 3;
}

static bool is_ieee_mode(const alu_case *c) {
    return c->mode >> 9 & 1;
}

static bool mode_keeps(const alu_case *c, unsigned bit, unsigned width) {
    return !(c->flags & ALU_FLUSHES) && mode_field(c, 4, width) >> bit & 1;
}

static bool has_omod(const alu_case *c) {
    bool ieee = is_ieee_mode(c) || (c->is_cdna && alu_named(c, "IMUM"));
    return c->omod && (c->is_rdna4 || (!ieee && !mode_keeps(c, 1, c->result.width)));
}

mpfr_rnd_t alu_rounding(const alu_case *c) {
    static const mpfr_rnd_t modes[] = {MPFR_RNDN, MPFR_RNDU, MPFR_RNDD, MPFR_RNDZ};
    return c->flags & ALU_APPROXIMATE ? MPFR_RNDN : modes[mode_field(c, 0, c->result.width)];
}

bool alu_keeps_outputs(const alu_case *c) {
    return mode_keeps(c, 1, c->result.width) && !has_omod(c);
}

uint64_t alu_flush_input(const alu_case *c, uint64_t bits, unsigned width) {
    return alu_exponent(bits, width) || mode_keeps(c, 0, width) ? bits : bits & alu_format_of(width).sign;
}

static uint64_t overflow(const alu_case *c, bool negative, mpfr_rnd_t rounding) {
    alu_format format = alu_format_of(c->result.width);
    bool infinite = rounding == MPFR_RNDN || rounding == (negative ? MPFR_RNDD : MPFR_RNDU);
    bool clamped = c->result.width == 16 && c->mode >> 23 & 1;
    return (negative ? format.sign : 0) | (infinite && !clamped ? format.infinity : format.infinity - 1);
}

uint64_t alu_overflow(const alu_case *c, bool negative) {
    return overflow(c, negative, alu_rounding(c));
}

uint64_t alu_round(const alu_case *c, mpfr_ptr exact, mpfr_rnd_t rounding) {
    unsigned width = c->result.width;
    alu_format format = alu_format_of(width);
    if (!mpfr_regular_p(exact))
        return alu_encode(mpfr_get_d(exact, MPFR_RNDN), width);
    mp_limb_t limb;
    mpfr_t rounded;
    mpfr_custom_init_set(rounded, MPFR_ZERO_KIND, 0, format.fraction + 1, &limb);
    mpfr_set(rounded, exact, rounding);
    if (mpfr_get_exp(rounded) - 1 > format.bias)
        return overflow(c, mpfr_signbit(exact), rounding);
    if (mpfr_get_exp(rounded) - 1 > -format.bias)
        return alu_encode(mpfr_get_d(rounded, MPFR_RNDN), width);
    uint64_t sign = mpfr_signbit(exact) ? format.sign : 0;
    mpfr_mul_2si(exact, exact, format.bias - 1 + format.fraction, MPFR_RNDN);
    return alu_keeps_outputs(c) ? sign | (uint64_t)imaxabs(mpfr_get_si(exact, rounding)) : sign;
}

uint64_t alu_round_double(const alu_case *c, double exact) {
    MPFR_DECL_INIT(value, 53);
    mpfr_set_d(value, exact, MPFR_RNDN);
    return alu_round(c, value, alu_rounding(c));
}

uint64_t alu_pass(const alu_case *c, uint64_t nan, unsigned width) {
    alu_format from = alu_format_of(width), to = alu_format_of(c->result.width);
    uint64_t payload = nan << (64 - from.fraction) >> (64 - to.fraction);
    bool quiets = c->is_rdna4 || is_ieee_mode(c) || c->result.width < width;
    return (nan & from.sign ? to.sign : 0) | to.infinity | payload | (quiets ? to.quiet : 0);
}

uint64_t alu_modify_output(const alu_case *c, uint64_t bits) {
    static const double factors[] = {1, 2, 4, 0.5};
    unsigned width = c->result.width;
    if (has_omod(c) && isfinite(alu_decode(bits, width))) {
        MPFR_DECL_INIT(value, 53);
        mpfr_set_d(value, alu_exponent(bits, width) ? alu_decode(bits, width) : 0, MPFR_RNDN);
        mpfr_mul_d(value, value, factors[c->omod], MPFR_RNDN);
        bits = alu_round(c, value, alu_rounding(c));
    }
    if (!c->clamp)
        return bits;
    double value = alu_decode(bits, width);
    if (isnan(value))
        return c->is_rdna4 || c->mode >> 8 & 1 ? 0 : bits;
    return signbit(value) ? 0 : value > 1 ? alu_encode(1, width) : bits;
}

static int random_exponent(qc_random *random, alu_format format, int previous) {
    int near = (int)qc_random_below(random, 5) - 2, top = 2 * format.bias + 1;
    int far = (int)qc_random_below(random, 2 * (unsigned)format.fraction + 25) - format.fraction - 12;
    /* The ends of narrower formats, and the steps and gaps of a division. */
    static const int marks[] = {14, 15, 24, 31, 64, 96, 127, 128, 149, 768};
    int mark = marks[qc_random_below(random, sizeof marks / sizeof *marks)] * (far % 2 ? 1 : -1);
    const int choices[] = {0,
                           near,
                           top + near,
                           far,
                           format.bias + near,
                           format.bias + far,
                           format.bias + far,
                           format.bias + mark + near,
                           previous + near,
                           previous + far,
                           previous + mark + near,
                           format.bias - previous + near,
                           format.bias - previous + far,
                           format.bias - previous + mark + far,
                           top - previous + format.bias + near,
                           (int)qc_random_below(random, (unsigned)top)};
    int exponent = choices[qc_random_below(random, sizeof choices / sizeof *choices)];
    return exponent < 0 ? 0 : exponent > top ? top : exponent;
}

uint64_t alu_random_float(qc_random *random, unsigned width, uint64_t previous) {
    alu_format format = alu_format_of(width);
    uint64_t bits = qc_random_next(random), sign = bits & format.sign;
    if (qc_random_below(random, 10) == 0)
        return previous ^ sign;
    uint64_t place = (uint64_t)1 << qc_random_below(random, (unsigned)format.fraction);
    const uint64_t fractions[] = {
        0, 0, bits % 3, ~(bits % 3), place, -place, bits & -place, bits & -place, bits, bits};
    uint64_t fraction = fractions[qc_random_below(random, sizeof fractions / sizeof *fractions)];
    int exponent = random_exponent(random, format, alu_exponent(previous, width));
    return sign | (uint64_t)exponent << format.fraction | fraction % (2 * format.quiet);
}
