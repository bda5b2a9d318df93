// The conversions and the functions of vISA.

@define
@isa visa
@source the control register's fields, for which MODE stands
clamps_overflow = lambda(x) (
    1'0U);
CLAMPS_NANS = 1'1U;
to_short_float = lambda(like, x) (
    encoded_bf16(32'F(flushed(x)), 1'0U))

@define
@isa visa
@source the pages, which do not say which NaN an operation gives
@assumes a vISA operation gives the same NaN as on RDNA4
ALWAYS_QUIETS_NANS = QUIETS_NANS = 1'1U

@define
@isa visa
@source the chapter on data types
// An integer's exact value, in a signed type that is wider than `like`.
wider_than = lambda(like, n) (
    width(exact(n)) > width(like) ? exact(n) : 65'I(exact(n)));
never_wraps = lambda(n) (is_constant(as(exact(n), n) == exact(n)) ? as(exact(n), n) == exact(n) : 1'0U);
// A negated integer is compared by its exact value.
compared = lambda(test, a, b) (
    is_float(a) || (never_wraps(a) && never_wraps(b)) ? test(a, b) : test(exact(a), exact(b)));
is_below = lambda(a, b) (compared(lambda(x, y) (x < y), a, b));
fits_in = lambda(like, n) (
    as(like, wider_than(like, n)) == wider_than(like, n));
saturated = lambda(like, n) (
    n = wider_than(like, n);
    most = as(like, ~bits(like) >> (is_signed(like) ? 1 : 0));
    as(like, n) == n ? as(like, n) : n < 0 ? ~most : most);

// It truncates and saturates, and a NaN gives 0.
float_to_integer = lambda(like, x) (
    if width(like) <= 32 then
        return is_signed(like) ? saturated(like, ieee_to_signed(x)) : saturated(like, ieee_to_unsigned(x))
    endif;
    x = ieee_convert(0.0, x, NEAREST);
    power = exponent(x) - bias(x);
    size = power < 0 || is_nan(x) ? 128'0 : (128'I({ 1'1U, fraction(x) }) << (power > 64 ? 64 : power)) >> 52;
    saturated(like, sign(x) ? -size : size));

// Both halves of 64 bits are exact as doubles. For a narrower float their sum must be too, so the low bits become one.
float_from_integer = lambda(like, n) (
    if width(n) <= 32 && never_wraps(n) then
        return ieee_convert(like, n, rounding(like))
    endif;
    size = 64'U(abs(exact(exact(n))));
    if width(like) < 64 && size[63 : 53] != 0U then
        size[11 : 0] = size[11 : 0] != 0U ? 0x800U : 0U
    endif;
    part = lambda(word) (
        exact(n) < 0 ? -ieee_convert(0.0, word, NEAREST) : ieee_convert(0.0, word, NEAREST));
    sum = ieee_add(ieee_multiply(part(size[63 : 32]), 0x1p+32, NEAREST), part(size[31 : 0]), rounding(like));
    ieee_convert(like, sum, rounding(like)));

float_to_float = lambda(like, x) (
    is_ieee(origin(x)) && width(origin(x)) < width(like) ? widened(like, origin(x)) : cast(like, x));

convert_value = lambda(like, x) (
    if is_float(like) then
        return is_float(x) ? float_to_float(like, x) : float_from_integer(like, x)
    endif;
    is_float(x) ? float_to_integer(like, x) : as(like, width(like) > width(x) ? exact(x) : x))

@define
@isa visa
@source the pages' descriptions and notes
// Of a number and a NaN the number is chosen, and of two NaNs the second.
chosen_number = lambda(choose, a, b) (
    a = flushed(a);
    b = flushed(b);
    rarely(is_nan(a) || is_nan(b)) ? (is_nan(a) ? b : a) : choose(a, b));
least_of = lambda(a, b) (
    is_float(a) ? chosen_number(lower_number, a, b) : is_below(a, b) ? a : b);
greatest_of = lambda(a, b) (
    is_float(a) ? chosen_number(higher_number, a, b) : is_below(a, b) ? b : a);
multiply_add = lambda(a, b, c) (
    is_float(a) ? fma(a, b, c) : a * b + c);
high_product = lambda(a, b) (
    (64'I(exact(a)) * 64'I(exact(b)))[63 : 32]);
is_special = lambda(x) (
    is_zero(x) || !is_finite(x));
byte_of = lambda(x, index) (
    is_signed(x) ? 32'I(x[index * 8 +: 8].i8) : 32'I(x[index * 8 +: 8]));

shift_count = lambda(n) (
    width(RESULT_TYPE) == 64 ? n[5 : 0] : n[4 : 0]);
shifted_left = lambda(x, n) (
    saturates(RESULT_TYPE) ? 130'I(exact(x)) << shift_count(n) : x << shift_count(n));
rotated_right = lambda(x, n) (
    like = element_of("S0");
    as(like, { as(like, x), as(like, x) } >> (32'U(n) & (width(like) - 1))));

bit_field = lambda(x, offset, size) (
    field = x >> offset[4 : 0];
    is_signed(RESULT_TYPE) ? signext_from_bit(field, size[4 : 0]) : field & ~(0xffffffffU << size[4 : 0]));
with_bit_field = lambda(x, field, offset, size) (
    inside = ~(0xffffffffU << size[4 : 0]) << offset[4 : 0];
    x ^ ((x ^ (field << offset[4 : 0])) & inside));
// How many bits at the top are copies of the sign, which is 0 in an unsigned number. -1 if all are.
leading_signs = lambda(x) (
    x = is_signed(x) ? x ^ (x >> 31) : x;
    x == 0 ? -1 : 32'I(leading_zeros(x)));

// Between an hf and its top byte, or between an f and TF32, which is an f with 10 bits of fraction.
reformatted = lambda(like, x) (
    if is_float(like) then
        return as(like, width(like) == 16 ? x << 8 : x)
    elsif width(x) == 16 then
        return as(like, is_nan(x) ? quieted(x)[15 : 8] : shortened_to_even(bits(x), 8))
    endif;
    as(like, (is_nan(x) ? quieted(x)[31 : 13] : shortened_to_even(bits(flush(x)), 13)) << 13))

@define
@isa visa
@source the page of SRND
@assumes stochastic rounding gives an infinity where the exponent overflows
rounded_at_random = lambda(x, random) (
    if width(x) == 16 then
        return is_nan(x) ? quieted(x)[15 : 8] : (bits(x) + random[7 : 0])[15 : 8]
    elsif is_nan(x) then
        return quieted(moved_nan(16'0.0, x))
    endif;
    x = is_finite(x) ? as(x, bits(x) + random[12 : 0]) : x;
    exponent(x) > bias(x) + 15 ? signed_infinity(16'0.0, sign(x)) : ieee_convert(16'0.0, x, TOWARD_ZERO))

// x to the power y is worked out in doubles, from the series of the logarithm and of the exponential.
@define
@isa visa
@source IEEE 754's pow, for the special values
log2_double = lambda(x) (
    whole = (64'I(bits(x)) - 0x3fe6a09e667f3bcdLL) >> 52;
    factor = 64'F(bits(x) - (whole << 52));
    ratio = ieee_divide(ieee_add(factor, -1.0, NEAREST), ieee_add(factor, 1.0, NEAREST), NEAREST);
    square = ieee_multiply(ratio, ratio, NEAREST);
    sum = 0.0;
    for term in 0 : 9 do
        sum = ieee_fma(sum, square, ieee_divide(0x1.71547652b82fep+1,
        ieee_convert(0.0, 19 - 2 * term, NEAREST), NEAREST), NEAREST)
    endfor;
    ieee_fma(sum, ratio, ieee_convert(0.0, 32'I(whole), NEAREST), NEAREST));

// Past 2 to the 200, an f is infinite or zero anyway.
exp2_double = lambda(x) (
    x = ieee_less(abs(x), 200.0) ? x : copy_sign(200.0, x);
    whole = ieee_integral(x, NEAREST);
    rest = ieee_multiply(ieee_add(x, -whole, NEAREST), 0x1.62e42fefa39efp-1, NEAREST);
    sum = 1.0;
    for term in 0 : 11 do
        step = ieee_divide(1.0, ieee_convert(0.0, 12 - term, NEAREST), NEAREST);
        sum = ieee_fma(sum, ieee_multiply(rest, step, NEAREST), 1.0, NEAREST)
    endfor;
    ieee_multiply(sum, power_of_two(sum, ieee_to_signed(whole)), NEAREST));

positive_power = outlined(lambda(x, y) (
    logarithm = is_zero(x) ? -INF : is_finite(x) ? log2_double(x) : INF;
    is_zero(logarithm) ? 1.0 : exp2_double(ieee_multiply(logarithm, y, NEAREST))));

real_power = lambda(x, y) (
    x = flushed(x);
    y = flushed(cast(x, y));
    one = power_of_two(x, 0);
    result = approximation(x, positive_power(ieee_convert(0.0, abs(x), NEAREST),
        ieee_convert(0.0, y, NEAREST)));
    is_whole = ieee_equal(ieee_integral(y, NEAREST), y);
    if is_zero(y) || ieee_equal(x, one) then
        return one
    elsif is_nan(x) || is_nan(y) || (sign(x) && !is_special(x) && !is_whole) then
        return first_nan(x, y)
    endif;
    sign(x) && is_whole && is_finite(y) && !isEven(y) ? -result : result)
