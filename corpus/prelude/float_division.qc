// The three steps that the compiler puts around a Newton-Raphson division.

@define
@evidence measured: gfx1100 and gfx1201
// The power of two by which an operand near the end of the range is moved, and the quotient moved back.
division_step = lambda(x) (width(x) == 32 ? 64 : 128);
// From this difference of exponents, only one operand is moved.
division_gap = lambda(x) (width(x) == 32 ? 96 : 768);
quotient_needs_scaling = lambda(denominator, numerator) (
    abs(exponent(numerator) - exponent(denominator)) >= division_gap(numerator));

// 1 if x is to be moved up, -1 if down, and otherwise 0.
division_direction = lambda(x, denominator, numerator) (
    is_denominator = bits(x) == bits(denominator);
    huge = exponent(denominator) >= top_exponent(x) - 2;
    if !quotient_needs_scaling(denominator, numerator) then
        return huge ? -1 : is_below_normal(denominator) || exponent(numerator) <= fraction_bits(x) + 1 ? 1 : 0
    elsif exponent(numerator) > exponent(denominator) then
        return is_denominator ? 1 : 0
    endif;
    is_denominator ? (huge ? -1 : 0) : huge ? 0 : 1);

has_exponent_in = lambda(x, least, most) (32'U(exponent(x) - least) <= 32'U(most - least));

division_scaled = lambda(x, denominator, numerator) (
    direction = division_direction(x, denominator, numerator);
    top = top_exponent(x);
    // Nothing is moved for these operands, which are quicker to recognise than a direction of 0.
    plain = has_exponent_in(x, 1, top - 1) && has_exponent_in(denominator, 1, top - 3) &&
        has_exponent_in(numerator, fraction_bits(x) + 2, top - 1) && !quotient_needs_scaling(denominator, numerator);
    if !rarely(!plain) then
        return x
    elsif direction == 0 && !is_below_normal(x) && !is_nan(x) && !is_zero(denominator) && !is_zero(numerator) then
        return x
    elsif is_zero(denominator) || is_zero(numerator) then
        return default_nan(x)
    elsif is_nan(x) then
        return ALWAYS_QUIETS_NANS ? quieted(x) : x
    endif;
    factor = power_of_two(x, direction * division_step(x));
    // Only an x that is neither operand can be moved below the normal range, and the card's exponent then wraps.
    field = exponent(x) - division_step(x);
    if direction < 0 && !is_zero(x) && field < (width(x) == 32 ? 0 : -11) then
        return overflow_value(x, sign(x))
    elsif width(x) == 32 && direction < 0 && field == 0 then
        return keeps_outputs(x) ? ieee_multiply(x, factor, TOWARD_ZERO) : signed_zero(x)
    endif;
    float_multiply(x, factor));

// The fused a * b + c, moved down by one step and rounded once, for a c below 2.
fma_moved_down = lambda(a, b, c) (
    factor = power_of_two(c, -division_step(c));
    sum = ieee_fma(a, b, c, rounding(c));
    if is_nan(sum) then
        return fma_nan(a, b, c)
    elsif exponent(sum) >= top_exponent(c) - 1 then
        // Beside such a product, c can only break a tie, which it does as well unmoved.
        return float_fma(ieee_multiply(larger(a, b), factor, NEAREST), smaller(a, b), c)
    elsif exponent(sum) <= division_step(c) && !keeps_outputs(c) then
        return signed_zero(sum)
    endif;
    // A denormal result is rounded twice. That misleads only if the first rounding landed on a tie of the second.
    result = ieee_multiply(sum, factor, rounding(c));
    lost = ieee_fma(result, -power_of_two(c, division_step(c)), sum, NEAREST);
    tie = magnitude(lost) == bits(power_of_two(c, division_step(c) - bias(c) - fraction_bits(c)));
    if tie && rounding(c) == NEAREST then
        result = bits(ieee_fma(a, b, c, UPWARD)) != bits(sum) ? ieee_multiply(sum, factor, UPWARD) :
            bits(ieee_fma(a, b, c, DOWNWARD)) != bits(sum) ? ieee_multiply(sum, factor, DOWNWARD) : result
    endif;
    result);

division_fma = lambda(a, b, c, moves) (
    result = float_fma(a, b, c);
    // A numerator of 0 sets `moves` and makes c a NaN, which no move would change.
    if rarely(moves && !is_nan(c)) then
        result = exponent(c) > bias(c) ? float_multiply(result, power_of_two(c, division_step(c))) : fma_moved_down(a, b, c)
    endif;
    result);

division_fixed = lambda(quotient, denominator, numerator) (
    negative = sign(denominator) ^ sign(numerator);
    vanishes = width(quotient) > 16 && exponent(denominator) - exponent(numerator) > bias(quotient) + fraction_bits(quotient);
    ordinary = is_positive_finite(abs(denominator)) && is_positive_finite(abs(numerator));
    if !rarely(!ordinary || vanishes || !is_finite(quotient)) then
        return with_sign(quotient, negative, bits(quotient))
    elsif is_nan(numerator) || is_nan(denominator) || (!ordinary && magnitude(numerator) == magnitude(denominator)) then
        return first_nan(numerator, denominator)
    elsif !ordinary then
        return is_zero(denominator) || is_infinite(numerator) ? signed_infinity(quotient, negative) : with_sign(quotient, negative, 0ULL)
    elsif vanishes then
        away = rounding(quotient) == (negative ? DOWNWARD : UPWARD);
        return with_sign(quotient, negative, 64'U(away && keeps_outputs(quotient)))
    endif;
    overflow_value(quotient, negative))

@define
@source the names as the manuals' prose explains them
UNDERFLOW_F32 = 0.0F;
UNDERFLOW_F64 = 0.0;
OVERFLOW_F32 = signed_infinity(0.0F, 0);
OVERFLOW_F64 = INF
