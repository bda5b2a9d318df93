// The parts of a float, for any format. These only look at bits: they never flush, round or quiet.

@define
@source IEEE 754
exponent_bits = lambda(x) (width(x) - 1 - fraction_bits(x));
// In the FNUZ formats of 8 bits the bias is one more, 0x80 is the only NaN, and there is no -0 and no infinity.
FNUZ_FP8 = 1'0U;
is_fnuz = lambda(x) (width(x) == 8 && FNUZ_FP8);
bias = lambda(x) ((1 << (exponent_bits(x) - 1)) - (is_fnuz(x) ? 0 : 1));
top_exponent = lambda(x) ((1 << exponent_bits(x)) - 1);
is_ieee = lambda(x) (fraction_bits(x) >= 10);

sign = lambda(x) (bits(origin(x))[width(origin(x)) - 1].u1);
// The raw exponent field.
exponent = lambda(x) (32'I(x[fraction_bits(x) +: exponent_bits(x)]));
fraction = lambda(x) (bits(x[0 +: fraction_bits(x)]));

// Bit patterns in x's format, as unsigned integers of its width.
sign_mask = lambda(x) (as(bits(x), 1ULL << (width(x) - 1)));
smallest_normal_bits = lambda(x) (as(bits(x), 1ULL << fraction_bits(x)));
infinity_bits = lambda(x) (as(bits(x), 64'U(top_exponent(x)) << fraction_bits(x)));
quiet_mask = lambda(x) (as(bits(x), 1ULL << (fraction_bits(x) - 1)));
magnitude = lambda(x) (bits(x) & ~sign_mask(x));

// A float in the format of `like`.
with_sign = lambda(like, negative, unsigned) (as(like, { negative[0], unsigned[0 +: width(like) - 1] }));
signed_zero = lambda(x) (as(x, bits(x) & sign_mask(x)));
signed_infinity = lambda(like, negative) (with_sign(like, negative, infinity_bits(like)));
largest_finite = lambda(like, negative) (with_sign(like, negative, infinity_bits(like) - 1U));
default_nan = lambda(like) (as(like, sign_mask(like) | infinity_bits(like) | quiet_mask(like)));
// For an n in the range of normal numbers.
power_of_two = lambda(like, n) (as(like, as(bits(like), n + bias(like)) << fraction_bits(like)));

is_zero = lambda(x) (magnitude(x) == 0U);
is_infinite = lambda(x) (magnitude(x) == infinity_bits(x));
is_finite = lambda(x) (magnitude(x) < infinity_bits(x));
is_positive_finite = lambda(x) (as(bits(x), bits(x) - 1U) < infinity_bits(x) - 1U);
is_below_normal = lambda(x) ((bits(x) & infinity_bits(x)) == 0U);
is_denormal = lambda(x) (is_below_normal(x) && !is_zero(x));
is_nan = lambda(x) (is_ieee(x) ? ieee_is_nan(x) : magnitude(x) > infinity_bits(x));
quieted = lambda(x) (as(x, bits(x) | quiet_mask(x)));
copy_sign = lambda(x, from) (as(x, magnitude(x) | (bits(from) & sign_mask(x))));

@define
@isa fnuz-fp8
@source CDNA3's table of small floats
FNUZ_FP8 = 1'1U

@define
@source the names as the manuals' prose explains them
abs = lambda(x) (is_float(x) ? as(x, magnitude(x)) : x < 0 ? cast(x, -x) : x);
isNAN = lambda(x) (is_nan(origin(x)));
isQuietNAN = lambda(x) (isNAN(x) && origin(x)[fraction_bits(origin(x)) - 1]);
isSignalNAN = lambda(x) (isNAN(x) && !origin(x)[fraction_bits(origin(x)) - 1]);
cvtToQuietNAN = lambda(x) (cast(x, quieted(origin(x))));
float32 = lambda(s, e, m) (32'F({ s[0], e[7 : 0], m[22 : 0] }));

INF = 64'F(0x7ff0000000000000ULL);
NAN = 64'F(0xfff8000000000000ULL);
PI = 0x1.921fb54442d18p+1;
MAX_FLOAT_F32 = 32'F(0x7f7fffff);
// A test, not a number: x == DENORM holds for every denormal.
DENORM = lambda(x) (is_denormal(x))
