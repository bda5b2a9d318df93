// Choosing among floats, and sorting them into classes. A chosen operand is never rounded or flushed again.

@define
@evidence measured: gfx1100 and gfx1201
// For numbers, with -0 below +0. Equal numbers differ in the sign bit at most.
lower_number = lambda(a, b) (ieee_equal(a, b) ? as(a, bits(a) | bits(b)) : ieee_less(a, b) ? a : b);
higher_number = lambda(a, b) (ieee_equal(a, b) ? as(a, bits(a) & bits(b)) : ieee_less(b, a) ? a : b);
middle_number = lambda(a, b, c) (higher_number(lower_number(a, b), lower_number(higher_number(a, b), c)));

// IEEE 754's minimum or maximum, as `choose` is lower_number or higher_number.
extreme_or_nan = lambda(choose, a, b) (rarely(is_nan(a) || is_nan(b)) ? quieted(is_nan(a) ? a : b) : choose(a, b));
flagged_extreme = lambda(choose, a, b) (
    if isSignalNAN(a) || isSignalNAN(b) then
        TRAPSTS.INVALID = 1
    endif;
    extreme_or_nan(choose, a, b))

@define
@source the manuals' order of classes
// The number of x's bit in a class mask.
float_class = lambda(x) (
    if !is_abnormal(x) then
        return sign(x) ? 3 : 8
    endif;
    rank = is_infinite(x) ? 3 : !is_below_normal(x) ? 2 : is_zero(x) ? 0 : 1;
    is_nan(x) ? 32'I(isQuietNAN(x)) : sign(x) ? 5 - rank : 6 + rank)

// Minimum and maximum prefer a number, and of two NaNs that do not signal, the second.
@define
@isa ieee-mode
@source the manual's order of NaNs
extreme_number = lambda(choose, a, b) (
    if !rarely(is_nan(a) || is_nan(b)) then
        return choose(a, b)
    elsif QUIETS_NANS && (isSignalNAN(a) || isSignalNAN(b)) then
        return quieted(isSignalNAN(a) ? a : b)
    endif;
    number_or_nan(a, b));
// One of the two is a NaN.
number_or_nan = lambda(a, b) (is_nan(a) ? b : a)

// The manual calls these, but has no such instructions.
@define
@isa cdna
@source RDNA4's instructions of these names
@assumes CDNA's minimum and maximum choose among NaNs as RDNA4's do
v_minimum_f32 = lambda(a, b) (extreme_or_nan(lower_number, a, b));
v_maximum_f32 = lambda(a, b) (extreme_or_nan(higher_number, a, b));
v_minimum3_f16 = lambda(a, b, c) (extreme_or_nan(lower_number, extreme_or_nan(lower_number, a, b), c));
v_maximum3_f16 = lambda(a, b, c) (extreme_or_nan(higher_number, extreme_or_nan(higher_number, a, b), c))
