// Conversions between f16, f32, f64 and the integers.

@define
@source IEEE 754
// A NaN in another format: its sign, and its payload from the top down.
moved_nan = lambda(like, x) (
    payload = { fraction(x), 64'0U }[fraction_bits(x) + 64 - fraction_bits(like) +: fraction_bits(like)];
    with_sign(like, sign(x), infinity_bits(like) | payload));

// A cast to a format that holds every value of x's. It neither flushes nor quiets.
float_widen = lambda(like, x) (
    if !is_ieee(x) then
        return cast(like, width(x) == 16 ? 32'F({ x, 16'0U }) : small_to_f32(x))
    endif;
    result = ieee_convert(like, x, NEAREST);
    rarely(is_nan(result)) ? moved_nan(like, x) : result)

@define
@evidence measured: gfx1100 and gfx1201
// Any other cast between floats.
float_convert = lambda(like, x) (
    if !is_ieee(like) then
        return to_short_float(like, x)
    endif;
    x = is_ieee(x) ? flushed(x) : 32'F(x);
    result = ieee_convert(like, x, rounding(like));
    doubled = lambda() (ieee_convert(like, twice(x), rounding(like)));
    rarely(is_nan(result)) ? quieted(moved_nan(like, x)) : finished(result, doubled, lambda() (is_finite(x))));

// An instruction that widens, unlike a cast, passes a NaN.
widened = lambda(like, x) (
    x = flushed(x);
    result = ieee_convert(like, x, NEAREST);
    rarely(is_nan(result)) ? passed(moved_nan(like, x)) : result);

float_from_integer = lambda(like, n) (
    result = ieee_convert(like, n, rounding(like));
    clamps_overflow(like) && is_infinite(result) ? largest_finite(like, sign(result)) : result);

f16_to_f32 = lambda(x) (widened(0.0F, x.f16));
f32_to_f64 = lambda(x) (widened(0.0, x.f32));
f32_to_f16 = lambda(x) (float_convert(16'0.0, x.f32));
half_toward_zero = lambda(x) (
    result = ieee_convert(16'0.0, x, TOWARD_ZERO);
    rarely(is_nan(x)) ? quieted(moved_nan(result, x)) : keeps_outputs(result) ? result : flush(result));
f64_to_f32 = lambda(x) (float_convert(0.0F, x.f64));
bf16_to_f32 = lambda(x) (32'F({ x.bf16, 16'0U }));

i32_to_f32 = lambda(n) (float_from_integer(0.0F, n.i32));
u32_to_f32 = lambda(n) (float_from_integer(0.0F, n.u32));
i32_to_f64 = lambda(n) (float_from_integer(0.0, n.i32));
u32_to_f64 = lambda(n) (float_from_integer(0.0, n.u32));
i16_to_f16 = lambda(n) (float_from_integer(16'0.0, n.i16));
u16_to_f16 = lambda(n) (float_from_integer(16'0.0, n.u16));

// These truncate and saturate, and give 0 for a NaN. A denormal gives 0 whether or not it is flushed.
f32_to_i32 = lambda(x) (ieee_to_signed(x.f32));
f32_to_u32 = lambda(x) (ieee_to_unsigned(x.f32));
f64_to_i32 = lambda(x) (ieee_to_signed(x.f64));
f64_to_u32 = lambda(x) (ieee_to_unsigned(x.f64));
f16_to_i16 = lambda(x) (i32_to_i16(ieee_to_signed(x.f16)));
f16_to_u16 = lambda(x) (u32_to_u16(ieee_to_unsigned(x.f16)));
v_cvt_i16_f32 = lambda(x) (i32_to_i16(ieee_to_signed(x.f32)));
v_cvt_u16_f32 = lambda(x) (u32_to_u16(ieee_to_unsigned(x.f32)));
// Unlike the others, this takes a NaN to the end of the range that its sign names.
floor_to_i32 = lambda(x) (rarely(is_nan(x)) ? 32'I(0x7fffffffU + sign(x)) : ieee_to_signed(ieee_integral(x, DOWNWARD)));
f32_to_u8 = lambda(x) (8'U(clamp_integer(ieee_to_signed(ieee_integral(flushed(x.f32), rounding(0.0F))), 0, 255)))

@define
@source the manuals' prose, which does not say how these round
@assumes normalised integers are rounded to nearest even
// The product is exact in f64.
normalised = lambda(x, least, most) (
    scaled = ieee_multiply(ieee_convert(0.0, flushed(x), NEAREST), ieee_convert(0.0, most, NEAREST), NEAREST);
    clamp_integer(ieee_to_signed(ieee_integral(scaled, NEAREST)), least, most));
f32_to_snorm = f16_to_snorm = lambda(x) (16'I(normalised(x, -32767, 32767)));
f32_to_unorm = f16_to_unorm = lambda(x) (16'U(normalised(x, 0, 65535)))
