// The float operators and their kin: an IEEE operation, with flushing and the choice of a NaN around it.
// The operators get operands of one format that have been through the input flush.

@define
@evidence measured: gfx1100 and gfx1201
first_nan = lambda(a, b) (is_nan(a) ? passed(a) : is_nan(b) ? passed(b) : default_nan(a));
twice = lambda(x) (ieee_add(x, x, NEAREST));
smaller = lambda(a, b) (magnitude(a) < magnitude(b) ? a : b);
larger = lambda(a, b) (magnitude(a) < magnitude(b) ? b : a);
// With larger(), its product is twice a * b. The smaller factor is doubled, since it cannot overflow.
smaller_doubled = lambda(a, b) (twice(smaller(a, b)));

// A sum near the smallest normal is exact.
sum_with = lambda(a, b, nan) (
    result = ieee_add(a, b, rounding(a));
    rarely(is_nan(result)) ? nan() : finished(result, lambda() (twice(result)), lambda() (is_finite(a) && is_finite(b))));
float_add = lambda(a, b) (sum_with(a, b, lambda() (first_nan(a, b))));
float_subtract = lambda(a, b) (sum_with(a, -b, lambda() (first_nan(a, b))));

float_multiply = lambda(a, b) (
    result = ieee_multiply(a, b, rounding(a));
    doubled = lambda() (ieee_multiply(smaller_doubled(a, b), larger(a, b), rounding(a)));
    rarely(is_nan(result)) ? first_nan(a, b) : finished(result, doubled, lambda() (is_finite(a) && is_finite(b))));

float_divide = lambda(a, b) (
    result = ieee_divide(a, b, rounding(a));
    doubled = lambda() (ieee_divide(twice(a), b, rounding(a)));
    rarely(is_nan(result)) ? first_nan(a, b) : finished(result, doubled, lambda() (is_finite(a))));

// An invalid product comes before a NaN addend.
fma_nan = lambda(a, b, c) (
    invalid = (is_zero(a) && is_infinite(b)) || (is_infinite(a) && is_zero(b));
    is_nan(a) || is_nan(b) || invalid || !is_nan(c) ? first_nan(a, b) : passed(c));

float_fma = lambda(a, b, c) (
    result = ieee_fma(a, b, c, rounding(a));
    doubled = lambda() (ieee_fma(smaller_doubled(a, b), larger(a, b), twice(c), rounding(a)));
    from_finite = lambda() (is_finite(a) && is_finite(b) && is_finite(c));
    rarely(is_nan(result)) ? fma_nan(a, b, c) : finished(result, doubled, from_finite));

fma = lambda(a, b, c) (
    like = width(a) >= width(b) && width(a) >= width(c) ? a : width(b) >= width(c) ? b : c;
    float_fma(cast(like, flushed(a)), cast(like, flushed(b)), cast(like, flushed(c))));

// Three f32 operands, and an f16 result that is rounded once. Rounding to f32 first misleads only if that lands on
// a tie of f16, or is tiny there: it is then moved one place toward the true sum, which f64 gives in two parts.
fma_to_half = lambda(a, b, c) (
    half = 16'0.0;
    sum = ieee_fma(a, b, c, rounding(half));
    if rarely(sum[11 : 0] == 0U && (sum[12] || (exponent(sum) < bias(sum) - 14 && !is_zero(sum)))) then
        wide = lambda(x) (ieee_convert(0.0, x, NEAREST));
        less = lambda(x, y) (ieee_add(x, -y, NEAREST));
        product = ieee_multiply(wide(a), wide(b), NEAREST);
        high = ieee_add(product, wide(c), NEAREST);
        low = less(smaller(product, wide(c)), less(high, larger(product, wide(c))));
        error = less(low, less(wide(sum), high));
        sum = is_zero(error) ? sum : 32'F(sign(error) == sign(sum) ? bits(sum) + 1U : bits(sum) - 1U)
    endif;
    doubled = lambda() (ieee_convert(half, twice(sum), rounding(half)));
    from_finite = lambda() (is_finite(a) && is_finite(b) && is_finite(c));
    result = finished(ieee_convert(half, sum, rounding(half)), doubled, from_finite);
    rarely(is_nan(sum)) ? quieted(moved_nan(half, fma_nan(a, b, c))) : result);

// In Direct3D 9, zero times anything is +0. This gives the factor that stands in for `a` beside `b`.
dx9_factor = lambda(a, b) (is_zero(a) || is_zero(b) ? as(a, 0) : a);

sqrt = lambda(x) (
    x = flushed(x);
    result = ieee_sqrt(x, rounding(x));
    rarely(is_nan(result)) ? first_nan(x, x) : result);

integral = lambda(x, mode) (
    x = flushed(x);
    result = ieee_integral(x, mode);
    rarely(is_nan(result)) ? passed(x) : result);
trunc = lambda(x) (integral(x, TOWARD_ZERO));
floor = lambda(x) (integral(x, DOWNWARD));
ceil = lambda(x) (integral(x, UPWARD));

// x less its floor, kept below 1.
fractional_part = lambda(x) (
    part = x - floor(x);
    below_one = as(x, bits(power_of_two(x, 0)) - 1U);
    is_zero(part) ? as(x, 0) : ieee_less(below_one, part) ? below_one : part);

// x times 2 to the n, rounded once. An early step can round only when the last leaves no trace of that.
ieee_scale = lambda(x, n, mode) (
    if width(x) == 16 then
        wide = ieee_convert(0.0F, x, NEAREST);
        return ieee_convert(x, ieee_multiply(wide, power_of_two(wide, clamp_integer(n, -64, 64)), NEAREST), mode)
    endif;
    lowest = 1 - bias(x);
    if rarely(n < lowest || n > bias(x)) then
        for step in 1 : 2 do
            power = n > bias(x) ? bias(x) : n < lowest ? lowest + fraction_bits(x) + 1 : 0;
            x = ieee_multiply(x, power_of_two(x, power), mode);
            n -= power
        endfor;
        n = clamp_integer(n, lowest, bias(x))
    endif;
    ieee_multiply(x, power_of_two(x, n), mode));

ldexp = lambda(x, n) (
    x = flushed(x);
    result = ieee_scale(x, 32'I(n), rounding(x));
    doubled = lambda() (ieee_scale(x, 32'I(n) + 1, rounding(x)));
    rarely(is_nan(result)) ? passed(x) : finished(result, doubled, lambda() (is_finite(x))))

@define
@source the names as the manuals' prose explains them
fract = lambda(x) (x - floor(x));
isEven = lambda(x) (
    x = origin(x);
    half = ieee_multiply(x, power_of_two(x, -1), NEAREST);
    is_finite(x) && ieee_equal(twice(ieee_integral(half, TOWARD_ZERO)), x));

// The two parts that C's frexp gives. The significand is from one half up to one, with x's sign.
made_normal = lambda(x) (rarely(is_denormal(x)) ? ieee_multiply(x, power_of_two(x, fraction_bits(x)), NEAREST) : x);
is_abnormal = lambda(x) (rarely(magnitude(x) - smallest_normal_bits(x) >= infinity_bits(x) - smallest_normal_bits(x)));
normal_mantissa = lambda(x) (as(x, (bits(x) & ~infinity_bits(x)) | bits(power_of_two(x, -1))));
mantissa = lambda(x) (
    x = flushed(x);
    is_abnormal(x) ? (is_zero(x) || !is_finite(x) ? x : normal_mantissa(made_normal(x))) : normal_mantissa(x));
frexp_exponent = lambda(x) (
    field = exponent(made_normal(x)) - (is_denormal(x) ? fraction_bits(x) : 0);
    is_abnormal(x) ? (is_zero(x) || !is_finite(x) ? 0 : field + 1 - bias(x)) : exponent(x) + 1 - bias(x));

// Both ** and pow(). The manuals raise only 2 to a power.
pow = lambda(base, power) (
    if !is_float(base) then
        if base != 2 || is_float(power) then
            unsupported("it raises an integer other than 2 to a power")
        endif;
        return cast(base + 0, 1) << power
    endif;
    if bits(base) != bits(power_of_two(base, 1)) then
        unsupported("it raises a float other than 2 to a power")
    endif;
    is_float(power) ? exp2(power) : ieee_scale(power_of_two(base, 0), 32'I(power), NEAREST))
