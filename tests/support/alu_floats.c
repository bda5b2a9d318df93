/* The float instructions, by exact arithmetic in MPFR or by C's own functions on doubles, which hold every
 * operand exactly. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "support/alu_real.h"

static uint64_t bits_of(const alu_case *c, unsigned i) {
    return (uint64_t)c->in[i];
}

static double real(const alu_case *c, unsigned i) {
    return alu_decode(bits_of(c, i), c->types[i].width);
}

static int exponent_of(const alu_case *c, unsigned i) {
    return alu_exponent(bits_of(c, i), c->types[i].width);
}

static uint64_t passed(const alu_case *c, unsigned i) {
    return alu_pass(c, bits_of(c, i), c->types[i].width);
}

static uint64_t exactly(const alu_case *c, double value) {
    return alu_encode(value, c->result.width);
}

/* ---- Arithmetic ---- */

/* (a * b + addend) * 2 ** scale. A NaN can only come from the case's own sources, in their order. */
static uint64_t fused(const alu_case *c, double a, double b, const double *addend, long scale) {
    for (unsigned i = 0; i < 3; i++)
        if (c->types[i].kind == 'F' && isnan(real(c, i)) && (i < 2 || !isnan(a * b)))
            return passed(c, i);
    MPFR_DECL_INIT(product, 106);
    MPFR_DECL_INIT(sum, ALU_EXACT);
    mpfr_set_d(product, a, MPFR_RNDN);
    mpfr_mul_d(product, product, b, MPFR_RNDN);
    if (addend)
        mpfr_add_d(sum, product, *addend, alu_rounding(c));
    mpfr_ptr result = addend ? sum : product;
    mpfr_mul_2si(result, result, scale, MPFR_RNDN);
    return alu_round(c, result, alu_rounding(c));
}

static alu_number add(alu_case *c) {
    double addend = c->name[0] == 'S' ? -real(c, 1) : real(c, 1);
    return fused(c, real(c, 0), 1, &addend, 0);
}

static alu_number multiply(alu_case *c) {
    return fused(c, real(c, 0), real(c, 1), NULL, 0);
}

static alu_number fused_multiply_add(alu_case *c) {
    return fused(c, real(c, 0), real(c, 1), &(double){real(c, 2)}, 0);
}

static alu_number multiply_then_add(alu_case *c) {
    alu_case step = *c;
    step.types[2].kind = 0;
    step.in[0] = multiply(&step);
    step.in[1] = c->in[2];
    return add(&step);
}

static alu_number multiply_dx9(alu_case *c) {
    alu_case zeroed = *c;
    if (real(c, 0) == 0 || real(c, 1) == 0)
        zeroed.in[0] = zeroed.in[1] = 0;
    if (alu_named(c, "MAD"))
        return multiply_then_add(&zeroed);
    return c->name[0] == 'F' ? fused_multiply_add(&zeroed) : multiply(&zeroed);
}

static alu_number multiply_for_lighting(alu_case *c) {
    const uint64_t lowest = 0xff7fffff;
    if (bits_of(c, 1) >= lowest || isnan(real(c, 1)) || isnan(real(c, 2)) || real(c, 2) <= 0)
        return lowest;
    return multiply_dx9(c);
}

static alu_number mixed_multiply_add(alu_case *c) {
    alu_case chosen = *c;
    for (unsigned i = 0; i < 3; i++) {
        unsigned width = c->opsel_hi >> i & 1 ? 16 : 32;
        uint64_t sign = alu_format_of(width).sign;
        uint64_t bits = width == 32 ? bits_of(c, i) : (uint16_t)(bits_of(c, i) >> (c->opsel >> i & 1) * 16);
        bits = (c->neg_hi >> i & 1 ? bits & ~sign : bits) ^ (c->neg >> i & 1 ? sign : 0);
        chosen.in[i] = alu_flush_input(c, bits, width);
        chosen.types[i].width = width;
    }
    uint64_t result = (uint64_t)fused_multiply_add(&chosen);
    /* A NaN goes through f32, and narrowing quiets it. */
    return c->result.width == 16 && isnan(alu_decode(result, 16)) ? result | 0x200 : result;
}

static alu_number scale(alu_case *c) {
    return fused(c, real(c, 0), 1, NULL, (long)fmin(fmax((double)c->in[1], -5000), 5000));
}

static alu_number to_integral(alu_case *c) {
    double (*function)(double) = c->name[0] == 'C'   ? ceil
                                 : c->name[0] == 'F' ? floor
                                 : c->name[0] == 'T' ? trunc
                                                     : rint;
    return isnan(real(c, 0)) ? passed(c, 0) : exactly(c, function(real(c, 0)));
}

static alu_number fractional_part(alu_case *c) {
    double x = real(c, 0);
    if (isfinite(x) && x == floor(x))
        return 0;
    uint64_t part = fused(c, x, 1, &(double){-floor(x)}, 0);
    return part == exactly(c, 1) ? part - 1 : part;
}

static alu_number split(alu_case *c) {
    int exponent = 0;
    double x = real(c, 0), significand = isfinite(x) ? frexp(x, &exponent) : x;
    if (c->result.kind == 'I')
        return exponent;
    return isnan(x) ? passed(c, 0) : exactly(c, significand);
}

/* ---- Conversions ---- */

static alu_number convert(alu_case *c) {
    return isnan(real(c, 0)) ? passed(c, 0) : alu_round_double(c, real(c, 0));
}

static alu_number convert_high_half(alu_case *c) {
    alu_case half = *c;
    half.in[0] = alu_flush_input(c, bits_of(c, 0) >> 16, 16);
    half.types[0] = (alu_type){'F', 16};
    return convert(&half);
}

static alu_number convert_in_fixed_mode(alu_case *c) {
    alu_case fixed = *c;
    fixed.mode = alu_named(c, "RTZ") ? c->mode | 15 : c->mode & ~15U;
    return convert(&fixed);
}

static alu_number pass_through(alu_case *c) {
    return isnan(real(c, 0)) ? passed(c, 0) : bits_of(c, 0);
}

static alu_number from_integer(alu_case *c) {
    return alu_round_double(c, (double)c->in[0]);
}

static alu_number from_byte(alu_case *c) {
    return exactly(c, (double)(c->in[0] >> 8 * (c->name[strlen(c->name) - 1] - '0') & 255));
}

static alu_number from_sixteenths(alu_case *c) {
    return exactly(c, (double)c->in[0] / 16);
}

static alu_number saturated(alu_type type, double value) {
    double range = ldexp(1, (int)type.width), least = type.kind == 'I' ? -range / 2 : 0;
    return isnan(value) ? 0 : (int64_t)fmin(fmax(value, least), least + range - 1);
}

static alu_number to_integer(alu_case *c) {
    return saturated(c->result, trunc(real(c, 0)));
}

static alu_number to_floor(alu_case *c) {
    double x = isnan(real(c, 0)) ? copysign(INFINITY, real(c, 0)) : real(c, 0);
    return saturated(c->result, floor(c->name[4] == 'F' ? x : x + 0.5));
}

static alu_number to_normalised(alu_case *c) {
    double x = real(c, 0), most = c->result.kind == 'I' ? 32767 : 65535;
    return saturated(c->result, x < -1 ? -most : rint(x * most));
}

static alu_number into_byte(alu_case *c) {
    static double (*const functions[])(double) = {rint, ceil, floor, trunc};
    unsigned place = (unsigned)(c->in[1] & 3) * 8;
    return (c->in[2] & ~((alu_number)255 << place)) |
           saturated((alu_type){'U', 8}, functions[c->mode & 3](real(c, 0))) << place;
}

/* ---- Order ---- */

static alu_number compare(alu_case *c) {
    double a = real(c, 0), b = real(c, 1);
    c->flag = alu_relation(c, (a > b) - (a < b), isunordered(a, b));
    return 0;
}

static bool signals(uint64_t bits, unsigned width) {
    return isnan(alu_decode(bits, width)) && !(bits & alu_format_of(width).quiet);
}

static alu_number classify(alu_case *c) {
    double x = real(c, 0);
    unsigned positive = isinf(x) ? 9 : exponent_of(c, 0) ? 8 : x != 0 ? 7 : 6;
    unsigned bit = isnan(x)     ? !signals(bits_of(c, 0), c->types[0].width)
                   : signbit(x) ? 11 - positive
                                : positive;
    c->flag = c->in[1] >> bit & 1;
    return 0;
}

static uint64_t extreme(const alu_case *c, bool larger, uint64_t a, uint64_t b) {
    unsigned width = c->result.width;
    uint64_t quiet = alu_format_of(width).quiet;
    double x = alu_decode(a, width), y = alu_decode(b, width);
    if (!isunordered(x, y))
        return (x < y || (x == y && signbit(x))) != larger ? a : b;
    if (alu_named(c, "IMUM") || (c->is_rdna4 && isnan(x) && isnan(y)))
        return (isnan(x) ? a : b) | quiet;
    if (!c->is_rdna4 && c->mode >> 9 & 1 && (signals(a, width) || signals(b, width)))
        return (signals(a, width) ? a : b) | quiet;
    bool prefers_last_nan = c->last_nan_wins || (c->is_cdna && width > 16 && !c->types[2].kind);
    return isnan(x) && (prefers_last_nan || !isnan(y)) ? b : a;
}

static alu_number select_extreme(alu_case *c) {
    bool larger = c->name[1] == 'A', turns = alu_named(c, larger ? "MIN" : "MAX");
    uint64_t first = extreme(c, larger, bits_of(c, 0), bits_of(c, 1));
    return c->types[2].kind ? extreme(c, larger != turns, first, bits_of(c, 2)) : first;
}

static alu_number median(alu_case *c) {
    uint64_t a = bits_of(c, 0), b = bits_of(c, 1), third = bits_of(c, 2);
    uint64_t least = extreme(c, false, extreme(c, false, a, b), third);
    if (isnan(real(c, 0)) || isnan(real(c, 1)) || isnan(real(c, 2)))
        return least;
    return a ^ b ^ third ^ least ^ extreme(c, true, extreme(c, true, a, b), third);
}

/* The cube map of the graphics APIs: for each face, the axis and the sign of its s and t. */
static alu_number cube(alu_case *c) {
    static const int coordinates[6][2] = {{-3, -2}, {3, -2}, {1, 3}, {1, -3}, {1, -2}, {-1, -2}};
    double x = fabs(real(c, 0)), y = fabs(real(c, 1)), z = fabs(real(c, 2));
    unsigned axis = z >= x && z >= y ? 2 : y >= x, face = 2 * axis + (real(c, axis) < 0);
    if (c->name[4] == 'I')
        return exactly(c, face);
    if (c->name[4] == 'M')
        return isnan(real(c, axis)) ? passed(c, axis) : alu_round_double(c, 2 * real(c, axis));
    int coordinate = coordinates[face][c->name[4] == 'T'];
    return c->in[abs(coordinate) - 1] ^ (coordinate < 0 ? 0x80000000 : 0);
}

/* ---- Division ---- */

static int division_power(alu_case *c) {
    bool single = c->result.width == 32, is_denominator = c->in[0] == c->in[1];
    int step = single ? 64 : 128, gap = single ? 96 : 768, difference = exponent_of(c, 2) - exponent_of(c, 1);
    bool huge = exponent_of(c, 1) >= (single ? 253 : 2045);
    const struct {
        bool holds, flag;
        int of_denominator, of_other;
    } rows[] = {
        {difference >= gap, true, step, 0},
        {exponent_of(c, 1) == 0, false, step, step},
        {huge && difference <= -gap, true, -step, 0},
        {huge, false, -step, -step},
        {difference <= -gap, true, 0, step},
        {exponent_of(c, 2) <= (single ? 24 : 53), false, step, step},
        {true, false, 0, 0},
    };
    size_t row = 0;
    while (!rows[row].holds)
        row++;
    c->flag = rows[row].flag;
    return is_denominator ? rows[row].of_denominator : rows[row].of_other;
}

static alu_number division_scale(alu_case *c) {
    int power = division_power(c), field = exponent_of(c, 0) + power;
    double x = real(c, 0);
    bool single = c->result.width == 32;
    if (real(c, 1) == 0 || real(c, 2) == 0)
        return exactly(c, NAN);
    if (!isfinite(x) || x == 0)
        return isnan(x) && c->is_rdna4 ? passed(c, 0) : bits_of(c, 0);
    if (power < 0 && field < (single ? 0 : -11))
        return alu_overflow(c, x < 0);
    MPFR_DECL_INIT(value, 53);
    mpfr_set_d(value, x, MPFR_RNDN);
    mpfr_mul_2si(value, value, power, MPFR_RNDN);
    return alu_round(c, value, single && power < 0 ? MPFR_RNDZ : alu_rounding(c));
}

static alu_number division_fma(alu_case *c) {
    long step = c->result.width == 32 ? 64 : 128;
    double addend = real(c, 2);
    return fused(c, real(c, 0), real(c, 1), &addend, c->flag * (fabs(addend) >= 2 ? step : -step));
}

static alu_number division_fixup(alu_case *c) {
    unsigned width = c->result.width;
    for (unsigned i = 2; i > 0; i--) {
        c->in[i] = alu_flush_input(c, bits_of(c, i), width);
        if (isnan(real(c, i)))
            return passed(c, i);
    }
    double denominator = real(c, 1), numerator = real(c, 2),
           sign = copysign(1, numerator) * copysign(1, denominator);
    if (denominator == 0 || numerator == 0 || isinf(denominator) || isinf(numerator))
        return exactly(c, numerator / denominator);
    if (width > 16 && exponent_of(c, 2) - exponent_of(c, 1) < (width == 32 ? -150 : -1075)) {
        MPFR_DECL_INIT(vanishing, 2);
        mpfr_set_si_2exp(vanishing, (long)sign, -5000, MPFR_RNDN);
        return alu_round(c, vanishing, alu_rounding(c));
    }
    return isfinite(real(c, 0)) ? exactly(c, copysign(real(c, 0), sign)) : alu_overflow(c, sign < 0);
}

/* ---- Transcendentals ---- */

static int reciprocal(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return mpfr_ui_div(result, 1, x, rounding);
}

/* MPFR's is positive for -0. */
static int reciprocal_root(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return (mpfr_zero_p(x) ? reciprocal : mpfr_rec_sqrt)(result, x, rounding);
}

static int sine_of_turns(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
    int inexact = mpfr_sinu(result, x, 1, rounding);
    return mpfr_zero_p(result) && !mpfr_zero_p(x) ? mpfr_abs(result, result, rounding) : inexact;
}

static int cosine_of_turns(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
    return mpfr_cosu(result, x, 1, rounding);
}

static int bounded_exp2(mpfr_ptr result, mpfr_srcptr x, mpfr_rnd_t rounding) {
    double power = mpfr_get_d(x, MPFR_RNDN);
    return isfinite(power) && fabs(power) > 5000
               ? mpfr_set_si_2exp(result, 1, power < 0 ? -5000 : 5000, rounding)
               : mpfr_exp2(result, x, rounding);
}

/* Only a result that is finite and not zero may lean: the others must be exact. */
static alu_number transcendental(alu_case *c) {
    static const struct {
        const char *name;
        int (*function)(mpfr_ptr, mpfr_srcptr, mpfr_rnd_t);
    } functions[] = {{"EXP", bounded_exp2},     {"LOG", mpfr_log2},     {"RCP", reciprocal},
                     {"RSQ", reciprocal_root},  {"SQRT", mpfr_sqrt},    {"SIN_RADIANS", mpfr_sin},
                     {"COS_RADIANS", mpfr_cos}, {"SIN", sine_of_turns}, {"COS", cosine_of_turns}};
    if (isnan(real(c, 0)))
        return passed(c, 0);
    size_t i = 0;
    while (!alu_named(c, functions[i].name))
        i++;
    MPFR_DECL_INIT(x, 53);
    MPFR_DECL_INIT(value, 63);
    mpfr_set_d(x, real(c, 0), MPFR_RNDN);
    functions[i].function(value, x, MPFR_RNDN);
    if (mpfr_inf_p(value) && isfinite(real(c, 0)))
        return alu_overflow(c, mpfr_signbit(value));
    uint64_t nearest = alu_round(c, value, MPFR_RNDN);
    double size = fabs(alu_decode(nearest, c->result.width));
    return size > 0 && isfinite(size) ? nearest + (uint64_t)c->leaning : nearest;
}

static alu_number segment_of_two_over_pi(alu_case *c) {
    long exponent = exponent_of(c, 0),
         skipped = (long)(c->in[1] & 31) * 53 + (exponent > 1077 ? exponent - 1077 : 0);
    MPFR_DECL_INIT(pi, 1300);
    MPFR_DECL_INIT(value, 1201);
    mpfr_const_pi(pi, MPFR_RNDN);
    mpfr_ui_div(value, 2, pi, MPFR_RNDZ);
    mpfr_mul_2si(value, value, skipped, MPFR_RNDN);
    mpfr_frac(value, value, MPFR_RNDN);
    mpfr_mul_2si(value, value, 53, MPFR_RNDN);
    mpfr_trunc(value, value);
    mpfr_mul_2si(value, value, (exponent >= 1968 ? 128 : 0) - 53 - skipped, MPFR_RNDN);
    return alu_round(c, value, MPFR_RNDZ);
}

const alu_row alu_float_rows[] = {
    {"@(ADD|SUB)_F??", add, "TTT", "01", 0},
    {"SUBREV_F??", add, "TTT", "10", 0},
    {"MUL_F??", multiply, "TTT", "01", 0},
    {"FMA_@(F??|LEGACY_F16)", fused_multiply_add, "TTTT", "012", 0},
    {"FMAC_F??", fused_multiply_add, "TTTT", "01d", 0},
    {"FMAAK_F??", fused_multiply_add, "TTTT", "01k", 0},
    {"FMAMK_F??", fused_multiply_add, "TTTT", "0k1", 0},
    {"MAD_@(F??|LEGACY_F16)", multiply_then_add, "TTTT", "012", ALU_FLUSHES},
    {"MAC_F??", multiply_then_add, "TTTT", "01d", ALU_FLUSHES},
    {"MADAK_F??", multiply_then_add, "TTTT", "01k", ALU_FLUSHES},
    {"MADMK_F??", multiply_then_add, "TTTT", "0k1", ALU_FLUSHES},
    {"MUL_@(DX9_ZERO|LEGACY)_F32", multiply_dx9, "TTT", "01", 0},
    {"@(FMA|MAD)_@(DX9_ZERO|LEGACY)_F32", multiply_dx9, "TTTT", "012", ALU_FLUSHES},
    {"FMAC_@(DX9_ZERO|LEGACY)_F32", multiply_dx9, "TTTT", "01d", ALU_FLUSHES},
    {"MULLIT_F32", multiply_for_lighting, "TTTT", "012", 0},
    {"@(FMA|MAD)_MIX*", mixed_multiply_add, "Tfff", "012", ALU_MIXED | ALU_RAW},
    {"LDEXP_F16", scale, "TTs", "01", 0},
    {"LDEXP_*", scale, "TTi", "01", 0},
    {"@(CEIL|FLOOR|TRUNC|RNDNE)_F??", to_integral, "TT", "0", 0},
    {"FRACT_*", fractional_part, "TT", "0", ALU_ROUNDS},
    {"FREXP_*", split, "RT", "0", 0},
    {"CVT_F??_F[136]?", convert, "RT", "0", 0},
    {"CVT_HI_F32_F16", convert_high_half, "Rw", "0", 0},
    {"CVT_PK?(_)?(RTZ_)F16_F32", convert_in_fixed_mode, "RTT", "01", ALU_PAIRS},
    {"PACK_B32_F16", pass_through, "TTT", "01", ALU_PAIRS},
    {"CVT_F??_[IU]??", from_integer, "RT", "0", ALU_ROUNDS},
    {"CVT_F32_UBYTE?", from_byte, "Rw", "0", 0},
    {"CVT_OFF_F32_I4", from_sixteenths, "RT", "0", 0},
    {"CVT_[IU]??_F??", to_integer, "RT", "0", 0},
    {"CVT_PK_[IU]16_F32", to_integer, "RTT", "01", ALU_PAIRS},
    {"CVT_@(FLOOR|FLR|NEAREST|RPI)_I32_F32", to_floor, "RT", "0", 0},
    {"CVT_NORM_*", to_normalised, "RT", "0", 0},
    {"CVT_PK?(_)NORM_*", to_normalised, "RTT", "01", ALU_PAIRS},
    {"CVT_PK_U8_F32", into_byte, "wTww", "012", 0},
    {"CVT_PKACCUM_U8_F32", into_byte, "wTww", "01d", 0},
    {"CMP?(X)_CLASS_F16", classify, "-Th", "01", ALU_FLAG | ALU_RAW},
    {"CMP?(X)_CLASS_*", classify, "-Tw", "01", ALU_FLAG | ALU_RAW},
    {"CMP?(X)_*_F??", compare, "-TT", "01", ALU_FLAG},
    {"M@(IN|AX)?(IMUM|_NUM)_F??", select_extreme, "TTT", "01", 0},
    {"M@(IN|AX)*_F??", select_extreme, "TTTT", "012", 0},
    {"MED3*_F??", median, "TTTT", "012", 0},
    {"CUBE*", cube, "TTTT", "012", ALU_FLUSHES},
    {"DIV_SCALE_*", division_scale, "TTTT", "012", ALU_FLAG},
    {"DIV_FMAS_*", division_fma, "TTTT", "012", ALU_RAW},
    {"DIV_FIXUP_*", division_fixup, "TTTT", "012", ALU_RAW},
    {"@(EXP|LOG|RCP|RCP_IFLAG|RSQ|SQRT|COS)?(_LEGACY)_F32", transcendental, "TT", "0",
     ALU_APPROXIMATE | ALU_FLUSHES},
    {"@(EXP|LOG|RCP|RSQ|SQRT|SIN|COS)_*", transcendental, "TT", "0", ALU_APPROXIMATE},
    {"TRIG_PREOP_F64", segment_of_two_over_pi, "TTw", "01", 0},
    {0},
};
