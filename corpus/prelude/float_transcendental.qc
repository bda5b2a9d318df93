// The powers, logarithms and sines that the manuals' texts call, built from IEEE operations so that every host gives the same
// bits. An f16 or f32 result is within one unit in the last place (ULP) of the true value. transcendental_unit.qc has the cards' own.
// The polynomials are minimax fits, with the constant term first.

@define
@source our own fits
polynomial = lambda(x, degree, coefficients) (
    sum = coefficients[degree];
    for i in 1 : degree do
        sum = ieee_fma(sum, x, coefficients[degree - i], NEAREST)
    endfor;
    sum);

// Adding this leaves the nearest integer in a float's low bits.
INTEGER_ANCHOR = 0x1.8p+23F;

// Splits x into an integer n and a rest of at most one half.
exp2_single = outlined(lambda(x) (
    anchored = ieee_add(x, INTEGER_ANCHOR, NEAREST);
    rest = ieee_add(x, ieee_add(INTEGER_ANCHOR, -anchored, NEAREST), NEAREST);
    power = polynomial(rest, 6,
        array(1.0F, 0x1.62e43p-1F, 0x1.ebfbdcp-3F, 0x1.c6af7ap-5F, 0x1.3b2dd2p-7F, 0x1.5f094ap-10F, 0x1.417ab8p-13F));
    scaled = bits(power) + (bits(anchored) << 23);
    if rarely(ieee_less(x, -126.0F) && ieee_less(-151.0F, x)) then
        return ieee_multiply(32'F(scaled + (64U << 23)), 0x1p-64F, NEAREST)
    endif;
    ieee_less(x, -126.0F) ? 0.0F : ieee_less(x, 128.0F) ? 32'F(scaled) : signed_infinity(x, 0)));

// Splits a positive x into a power of two and a factor between the square roots of one half and two.
log2_single = outlined(lambda(x) (
    pattern = 32'I(bits(x));
    if rarely(is_below_normal(x)) then
        pattern = 32'I(bits(ieee_multiply(x, 0x1p+23F, NEAREST))) - (23 << 23)
    endif;
    whole = (pattern - 0x3f3504f3) >> 23;
    rest = ieee_add(32'F(pattern - (whole << 23)), -1.0F, NEAREST);
    tail = polynomial(rest, 10,
        array(0x1.5af10cp-26F, -0x1.715476p-1F, 0x1.ec7082p-2F, -0x1.715496p-2F, 0x1.277ff2p-2F, -0x1.ec7bf2p-3F,
            0x1.a402bcp-3F, -0x1.6e39b2p-3F, 0x1.5f9fa4p-3F, -0x1.5b449cp-3F, 0x1.936466p-4F));
    part = ieee_fma(rest, 0x1.715476p+0F, ieee_multiply(tail, rest, NEAREST), NEAREST);
    ieee_add(part, ieee_convert(x, whole, NEAREST), NEAREST)));

// The sine of an f64 angle of at most a quarter turn, to 35 bits.
sine_of_acute = outlined(lambda(turns) (
    quotient = polynomial(ieee_multiply(turns, turns, NEAREST), 5,
        array(0x1.921fb544257dcp+2, -0x1.4abbce51d46edp+5, 0x1.466bc06d546dbp+6, -0x1.32d12f803f572p+6,
            0x1.501422db326a5p+5, -0x1.cc9e23d948128p+3));
    ieee_multiply(quotient, turns, NEAREST)));

// The first 1201 bits of two over pi, after the point, and 15 zeros.
TWO_OVER_PI = { 0xa2f9836e4e441529ULL, 0xfc2757d1f534ddc0ULL, 0xdb6295993c439041ULL, 0xfe5163abdebbc561ULL,
    0xb7246e3a424dd2e0ULL, 0x06492eea09d1921cULL, 0xfe1deb1cb129a73eULL, 0xe88235f52ebb4484ULL, 0xe99c7026b45f7e41ULL,
    0x3991d639835339f4ULL, 0x9c845f8bbdf9283bULL, 0x1ff897ffde05980fULL, 0xef2f118b5a0a6d1fULL, 0x6d367ecf27cb09b7ULL,
    0x4f463f669e5fea2dULL, 0x7527bac7ebe5f17bULL, 0x3d0739f78a5292eaULL, 0x6bfb5fb11f8d5d08ULL, 0x56033046fc7b0000ULL };

// The acute angle, in turns, with the same sine as an f64 of radians plus some quarter turns. Whole turns fall
// off the top of a fixed-point product, so no size of angle loses accuracy.
acute_from_radians = outlined(lambda(x, quarters) (
    if exponent(x) < bias(x) then
        turns = ieee_multiply(x, 0x1.45f306dc9c883p-3, NEAREST);
        return quarters == 0 ? turns : ieee_add(0.25, -abs(turns), NEAREST)
    endif;
    fixed = 192'U({ 1'1U, fraction(x) }) * 192'U(TWO_OVER_PI[2101 - exponent(x) +: 192]);
    fixed = (sign(x) ? -fixed : fixed) + (192'U(quarters) << 190);
    fixed = fixed[191] == fixed[190] ? fixed : (192'1U << 191) - fixed;
    turns = ieee_multiply(ieee_convert(x, 32'I(fixed[191 : 160]), NEAREST), 0x1p-32, NEAREST);
    turns = ieee_fma(ieee_convert(x, fixed[159 : 128], NEAREST), 0x1p-64, turns, NEAREST);
    ieee_fma(ieee_convert(x, fixed[127 : 96], NEAREST), 0x1p-96, turns, NEAREST)))

@define
@source IEEE 754 for the special values; measured on gfx1100 and gfx1201 for NaNs, flushing and FP16_OVFL
// The result for x, from a value that may be wider and is no NaN.
approximation = lambda(x, value) (
    approximate();
    finished(ieee_convert(x, value, NEAREST), lambda() (ieee_convert(x, twice(value), NEAREST)), lambda() (is_finite(x))));

as_single = lambda(x) (
    if width(x) > 32 then
        unsupported("it takes a power or a logarithm of an f64")
    endif;
    ieee_convert(0.0F, x, NEAREST));

exp2 = lambda(x) (
    x = flushed(x);
    result = approximation(x, exp2_single(as_single(x)));
    rarely(is_nan(x)) ? passed(x) : result);

log2 = lambda(x) (
    x = flushed(x);
    result = approximation(x, log2_single(as_single(x)));
    if rarely(!is_positive_finite(x)) then
        result = is_zero(x) ? approximation(x, signed_infinity(x, 1)) : sign(x) || is_nan(x) ? first_nan(x, x) : x
    endif;
    result);

// acute(angle) gives the acute angle for an f64 angle.
sine_with = lambda(x, acute) (
    x = flushed(x);
    result = approximation(x, sine_of_acute(acute(ieee_convert(0.0, x, NEAREST))));
    rarely(!is_finite(x)) ? first_nan(x, x) : result);
sin = lambda(radians) (sine_with(radians, lambda(x) (acute_from_radians(x, 0))));
cos = lambda(radians) (sine_with(radians, lambda(x) (acute_from_radians(x, 1))))

// The unit that runs these does not round as MODE says, and is not as exact as their printed texts.
@define
@op V_?(S_)@(EXP|LOG|RCP|RCP_IFLAG|RSQ|SQRT|SIN|COS)?(_LEGACY)_F@(16|32|64)
@source the manuals' notes on accuracy, and captures from gfx1100 and gfx1201
rounding = lambda(x) (
    approximate();
    NEAREST);
omod_overflow = lambda(like, negative) (
    clamps_overflow(like) ? largest_finite(like, negative) : signed_infinity(like, negative))
