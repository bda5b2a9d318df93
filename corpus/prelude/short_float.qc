// Conversions to and from bf16 and the small floats: fp8, bf8, fp6, bf6 and fp4.
// Of the small floats only bf8 has infinities, and only the 8-bit ones have NaNs.

@define
@source measured on gfx1201; CDNA4's table of formats
LIKE_BF16 = (16'0U).bf16;
LIKE_FP8 = (8'0U).fp8;
LIKE_BF8 = (8'0U).bf8;
LIKE_FP6 = (6'0U).fp6;
LIKE_BF6 = (6'0U).bf6;
LIKE_FP4 = (4'0U).fp4;
SATURATES_INFINITY = 1'0U;

greater_integer = lambda(a, b) (a < b ? b : a);
// A finite x is whole_significand(x) * 2 ** (nominal_exponent(x) - fraction_bits(x)).
nominal_exponent = lambda(x) (greater_integer(exponent(x), 1) - bias(x));
whole_significand = lambda(x) (32'I(magnitude(x)) - ((greater_integer(exponent(x), 1) - 1) << fraction_bits(x)));

is_fp8 = lambda(x) (width(x) == 8 && fraction_bits(x) == 3);
// The magnitude of the largest finite number. The next is what an overflow gives, where there is a next.
largest_code = lambda(like) (
    width(like) < 8 || is_fnuz(like) ? 32'U(sign_mask(like)) - 1U :
    is_fp8(like) ? 0x7eU : 32'U(infinity_bits(like)) - 1U);

small_to_f32 = lambda(x) (
    unit = power_of_two(0.0F, nominal_exponent(x) - fraction_bits(x));
    value = ieee_multiply(ieee_convert(0.0F, whole_significand(x), NEAREST), unit, NEAREST);
    if is_fnuz(x) && bits(x) == 0x80U then
        return default_nan(0.0F)
    elsif 32'U(magnitude(x)) <= largest_code(x) then
        return with_sign(0.0F, sign(x), bits(value))
    endif;
    !is_fp8(x) && is_infinite(x) ? signed_infinity(0.0F, sign(x)) : default_nan(0.0F));

// The magnitude of units * 2 ** grid in the format of `like`, which is past largest_code after an overflow.
// shorten(units, count) rounds away the lowest `count` bits; the count may be negative.
magnitude_code = lambda(like, units, grid, shorten) (
    top = greater_integer(exponent(ieee_convert(0.0F, 32'I(units), NEAREST)) - 127 + grid, 1 - bias(like));
    field = top > bias(like) + 2 ? 2 * bias(like) + 1 : top + bias(like) - 1;
    (32'U(field) << fraction_bits(like)) + shorten(32'U(units), top - fraction_bits(like) - grid));
shortened_down = lambda(units, count) (count < 0 ? units << -count : units >> count);
shortened_to_even = lambda(units, count) (
    count <= 0 ? units << -count : (units + (1U << (count - 1)) - 1U + ((units >> count) & 1U)) >> count);
// Keeps as many of the dropped bits as a normal f32 would lose, and adds the top of `random` to them.
shortened_at_random = lambda(like, units, count, random) (
    extra = 23 - fraction_bits(like);
    (shortened_down(units, count - extra) + (random >> (32 - extra))) >> extra);

// An f32 over 2 ** power, in the format of `like`. `saturates` is FP16_OVFL.
encoded_short = lambda(like, x, power, shorten, saturates) (
    code = magnitude_code(like, whole_significand(x), nominal_exponent(x) - 23 - power, shorten);
    stops = width(like) < 8 || (saturates && (is_finite(x) || (width(like) == 8 && SATURATES_INFINITY)));
    if code > largest_code(like) || !is_finite(x) then
        code = stops ? largest_code(like) : largest_code(like) + 1U
    endif;
    if is_fnuz(like) then
        return is_nan(x) || code == 0x80U ? as(like, 0x80) : with_sign(like, sign(x) && code != 0U, code)
    endif;
    if width(like) >= 8 && rarely(is_nan(x)) then
        return width(like) == 16 ? quieted(moved_nan(like, x)) : as(like, is_fp8(like) ? 0xff : 0xfe)
    endif;
    with_sign(like, sign(x), code));

// A bf16 has the exponents of an f32, so its bits can be rounded as they stand.
encoded_bf16 = lambda(x, saturates) (
    result = as(LIKE_BF16, shortened_to_even(bits(x), 16));
    if saturates && is_infinite(result) && is_finite(x) then
        result = largest_finite(result, sign(x))
    endif;
    rarely(is_nan(x)) ? quieted(as(LIKE_BF16, x[31 : 16])) : result);

to_short_float = lambda(like, x) (
    x = 32'F(flushed(x));
    width(like) == 16 ? encoded_bf16(x, MODE[23]) : encoded_short(like, x, 0, shortened_to_even, MODE[23]));
encoded_at_random = lambda(like, x, power, random, saturates) (
    encoded_short(like, x, power, lambda(units, count) (shortened_at_random(like, units, count, random)), saturates));
to_short_float_at_random = lambda(like, x, random) (encoded_at_random(like, flushed(x), 0, random.u32, MODE[23]));

fp8_to_f32 = bf8_to_f32 = lambda(x) (small_to_f32(x));
f32_to_fp8 = lambda(x) (to_short_float(LIKE_FP8, x.f32));
f32_to_bf8 = lambda(x) (to_short_float(LIKE_BF8, x.f32));
f32_to_bf16 = lambda(x) (to_short_float(LIKE_BF16, x.f32))

@define
@isa cdna
@source the manual's table of overflows; gfx1201 does not follow its like
SATURATES_INFINITY = 1'1U

@define
@source the manual's prose on stochastic rounding
@assumes stochastic rounding to 16 bits takes the top bits of the random number, as that to fp8 does
f32_to_f16_sr = lambda(x, random) (to_short_float_at_random(16'0.0, x.f32, random));
f32_to_bf16_sr = lambda(x, random) (to_short_float_at_random(LIKE_BF16, x.f32, random))

// A scale is 2 ** (scale - 127), or a NaN if it is 255. Widening multiplies by it, and narrowing divides.
// These are outlined because some instructions convert 32 values.
@define
@source CDNA4's chapters on scaled conversions
@assumes scaled conversions round once, and fp6 and fp4 take a NaN as their largest number
scale_as_f32 = lambda(scale) (32'F(scale == 0U ? 0x400000U : scale == 255U ? 0x7fc00000U : scale << 23));
// The product is exact, unless it overflows.
scaled_up = outlined(lambda(like, word, source, scale, saturates) (
    x = small_to_f32(as(source, word));
    product = ieee_multiply(x, scale_as_f32(scale), NEAREST);
    if width(like) == 32 then
        return product
    endif;
    result = is_ieee(like) ? ieee_convert(like, product, NEAREST) : encoded_bf16(product, 1'0U);
    saturates && is_infinite(result) && is_finite(x) ? largest_finite(like, sign(x)) : result));
from_small_scaled = lambda(like, x, scale) (
    result = scaled_up(like, 32'U(bits(x)), as(x, 0), 32'U(scale), width(like) == 16 && MODE[23]);
    mode_keeps_outputs(like) ? result : flush(result));

scale_checked = lambda(x, scale) (scale == 255U ? 32'F(bits(x) | 0x7fc00000U) : x);
scaled_down = outlined(lambda(like, x, scale, saturates) (
    encoded_short(like, scale_checked(32'F(x), scale), 32'I(scale) - 127, shortened_to_even, saturates)));
scaled_down_at_random = outlined(lambda(like, x, random, scale, saturates) (
    encoded_at_random(like, scale_checked(32'F(x), scale), 32'I(scale) - 127, random, saturates)));
to_small_scaled = lambda(like, x, scale) (scaled_down(like, flushed(x), 32'U(scale), width(like) == 8 && MODE[23]));
to_small_scaled_at_random = lambda(like, x, random, scale) (
    scaled_down_at_random(like, flushed(x), random.u32, 32'U(scale), width(like) == 8 && MODE[23]));

fp8_to_f32_scale = bf8_to_f32_scale = fp6_to_f32_scale = bf6_to_f32_scale = fp4_to_f32_scale = lambda(x, scale) (
    from_small_scaled(0.0F, x, scale));
fp8_to_f16_scale = bf8_to_f16_scale = fp6_to_f16_scale = bf6_to_f16_scale = fp4_to_f16_scale = lambda(x, scale) (
    from_small_scaled(16'0.0, x, scale));
fp8_to_bf16_scale = bf8_to_bf16_scale = fp6_to_bf16_scale = bf6_to_bf16_scale = fp4_to_bf16_scale = lambda(x, scale) (
    from_small_scaled(LIKE_BF16, x, scale));
f32_to_fp8_scale = f16_to_fp8_scale = bf16_to_fp8_scale = lambda(x, scale) (to_small_scaled(LIKE_FP8, x, scale));
f32_to_bf8_scale = f16_to_bf8_scale = bf16_to_bf8_scale = lambda(x, scale) (to_small_scaled(LIKE_BF8, x, scale));
f32_to_fp6_scale = f16_to_fp6_scale = bf16_to_fp6_scale = lambda(x, scale) (to_small_scaled(LIKE_FP6, x, scale));
f32_to_bf6_scale = f16_to_bf6_scale = bf16_to_bf6_scale = lambda(x, scale) (to_small_scaled(LIKE_BF6, x, scale));
f32_to_fp4_scale = f16_to_fp4_scale = bf16_to_fp4_scale = lambda(x, scale) (to_small_scaled(LIKE_FP4, x, scale));
f32_to_fp8_sr_scale = f16_to_fp8_sr_scale = bf16_to_fp8_sr_scale = lambda(x, random, scale) (
    to_small_scaled_at_random(LIKE_FP8, x, random, scale));
f32_to_bf8_sr_scale = f16_to_bf8_sr_scale = bf16_to_bf8_sr_scale = lambda(x, random, scale) (
    to_small_scaled_at_random(LIKE_BF8, x, random, scale));
f32_to_fp6_sr_scale = f16_to_fp6_sr_scale = bf16_to_fp6_sr_scale = lambda(x, random, scale) (
    to_small_scaled_at_random(LIKE_FP6, x, random, scale));
f32_to_bf6_sr_scale = f16_to_bf6_sr_scale = bf16_to_bf6_sr_scale = lambda(x, random, scale) (
    to_small_scaled_at_random(LIKE_BF6, x, random, scale));
f32_to_fp4_sr_scale = f16_to_fp4_sr_scale = bf16_to_fp4_sr_scale = lambda(x, random, scale) (
    to_small_scaled_at_random(LIKE_FP4, x, random, scale))
