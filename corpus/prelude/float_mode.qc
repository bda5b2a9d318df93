// How MODE and the generation shape a float result. A format or an opcode that behaves otherwise defines
// one of these names again.

@define
@source the manuals' tables of MODE, which captures from gfx1100 and gfx1201 bear out
// Each takes a value of the format in question. F16 shares its fields with F64.
rounding = lambda(x) (width(x) == 32 ? MODE[1 : 0] : MODE[3 : 2]);
keeps_inputs = lambda(x) (width(x) == 32 ? MODE[4] : MODE[6]);
mode_keeps_outputs = lambda(x) (width(x) == 32 ? MODE[5] : MODE[7]);
keeps_outputs = lambda(x) (mode_keeps_outputs(x) && !omod_is_active(x));
clamps_overflow = lambda(x) (width(x) == 16 && MODE[23]);

NEAREST = 2'0U;
UPWARD = 2'1U;
DOWNWARD = 2'2U;
TOWARD_ZERO = 2'3U;

flush = lambda(x) (is_below_normal(x) ? signed_zero(x) : x);
// Called for each float view of a source, and by flushed(), which knows what has been through it.
flush_input = lambda(x) (!is_ieee(x) || keeps_inputs(x) ? x : flush(x))

@define
@evidence measured: gfx1100 and gfx1201
passed = lambda(nan) (QUIETS_NANS ? quieted(nan) : nan);
nan_passed = lambda(x) (rarely(is_nan(x)) ? passed(x) : x);

overflow_value = lambda(like, negative) (
    mode = rounding(like);
    away = mode == NEAREST || mode == (negative ? DOWNWARD : UPWARD);
    away && !clamps_overflow(like) ? signed_infinity(like, negative) : largest_finite(like, negative));

// Turns an IEEE result that is no NaN into the card's. A result that only reached the smallest normal on the
// denormal grid still counts as tiny, which shows when the operation is done at twice the scale: doubled()
// gives that. from_finite() says that no operand was infinite.
finished = lambda(result, doubled, from_finite) (
    if !keeps_outputs(result) then
        if rarely(magnitude(result) == smallest_normal_bits(result)) then
            result = exponent(doubled()) < 2 ? signed_zero(result) : result
        else
            result = flush(result)
        endif
    endif;
    if clamps_overflow(result) && is_infinite(result) && from_finite() then
        result = largest_finite(result, sign(result))
    endif;
    result)

@define
@isa ieee-mode
@source the manuals' tables of MODE, which captures from gfx1100 bear out
ALWAYS_QUIETS_NANS = 1'0U;
QUIETS_NANS = MODE[9];
CLAMPS_NANS = MODE[8];
WAVE_MODE.DX10_CLAMP = MODE[8];
WAVE_MODE.IEEE = MODE[9];
omod_applies = lambda(x) (!MODE[9] && !mode_keeps_outputs(x))

@define
@isa gfx12
@evidence measured: gfx1201
ALWAYS_QUIETS_NANS = QUIETS_NANS = 1'1U;
CLAMPS_NANS = 1'1U;
omod_applies = lambda(x) (1'1U)

@define
@source the manuals' tables of MODE
ROUND_MODE = MODE[3 : 0];
ROUND_NEAREST_EVEN = 4'0U;
ROUND_TOWARD_ZERO = 4'15U
