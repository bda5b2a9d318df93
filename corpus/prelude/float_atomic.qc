// Float atomics are done by LDS or by a cache, each with float rules of its own. They round to nearest even and
// quiet every NaN, whatever MODE says. `old` is the value in memory and `data` is the lane's.

// ATOMIC_ZERO has the type of the elements.
@define
@op @(DS|FLAT|GLOBAL|BUFFER)_*_F32 @(FLAT|GLOBAL|BUFFER)_ATOMIC_F@(MIN|MAX|CMPSWAP)
ATOMIC_ZERO = 0.0F

@define
@op @(DS|FLAT|GLOBAL|BUFFER)_*_F64 @(FLAT|GLOBAL|BUFFER)_ATOMIC_F@(MIN|MAX|CMPSWAP)_X2
ATOMIC_ZERO = 0.0

@define
@op @(DS|FLAT|GLOBAL|BUFFER)_*_F16
ATOMIC_ZERO = 16'0.0

@define
@op @(DS|FLAT|GLOBAL|BUFFER)_*_BF16
ATOMIC_ZERO = 16'BF(0)

// MODE_RULES_ATOMIC holds where MODE's denormal fields apply as they do in LDS.
@define
@source the manuals' chapters on float memory atomics
MODE_RULES_ATOMIC = 1'0U;
CACHE_FLUSHES_ADDENDS = CACHE_FLUSHES_SUMS = CACHE_COMPARES_BY_MODE = 1'0U

@define
@format DS VDS
MODE_RULES_ATOMIC = 1'1U

@define
@isa gfx10 gfx11 cdna
@format FLAT
MODE_RULES_ATOMIC = FLAT_IS_LDS

@define
@isa gfx10 gfx11
CACHE_FLUSHES_ADDENDS = CACHE_COMPARES_BY_MODE = 1'1U

@define
@isa cdna
CACHE_FLUSHES_ADDENDS = CACHE_FLUSHES_SUMS = 1'1U

@define
@source the manuals' chapters on float memory atomics
@assumes of two NaNs, an atomic gives the one in memory, except in RDNA4's minimum and maximum
// Replaces each element in memory by change(old, data), and returns what was there.
update_floats = lambda(change) (
    size = width(ATOMIC_ZERO);
    before = size == 64 ? MEM[ADDR].b64 : MEM[ADDR].b32;
    after = before;
    for i in 0 : width(before) / size - 1 do
        after[i * size +: size] = bits(change(as(ATOMIC_ZERO, before[i * size +: size]), as(ATOMIC_ZERO, DATA[i * size +: size])))
    endfor;
    if size == 64 then
        MEM[ADDR].b64 = after
    else
        MEM[ADDR].b32 = after
    endif;
    D0[0 +: width(before)] = before);

flushed_if = lambda(condition, x) (condition ? flush(x) : x);

// An f32 has more than twice the bits of a bf16, so rounding a sum twice does no harm.
nearest_sum = lambda(a, b) (
    if is_ieee(a) then
        return ieee_add(a, b, NEAREST)
    endif;
    wide = bits(ieee_add(32'F({ a, 16'0U }), 32'F({ b, 16'0U }), NEAREST));
    as(a, (wide + 0x7fffU + wide[16]) >> 16U));

atomic_sum = lambda(old, data) (
    inputs = MODE_RULES_ATOMIC ? width(old) != 64 && !keeps_inputs(old) : width(old) == 32 && CACHE_FLUSHES_ADDENDS;
    result = MODE_RULES_ATOMIC ? width(old) != 64 && !mode_keeps_outputs(old) : width(old) == 32 && CACHE_FLUSHES_SUMS;
    sum = nearest_sum(flushed_if(inputs, old), flushed_if(inputs, data));
    is_nan(old) ? quieted(old) : is_nan(data) ? quieted(data) : flushed_if(result, sum));

as_compared = lambda(x) (flushed_if((MODE_RULES_ATOMIC || CACHE_COMPARES_BY_MODE) && !keeps_inputs(x), x));

// Whether a number replaces another as the maximum, or else as the minimum. -0 is below +0.
displaces = lambda(data, old, maximum) (
    low = as_compared(maximum ? old : data);
    high = as_compared(maximum ? data : old);
    ieee_less(low, high) || (sign(low) && !sign(high)));

// Flushing is only for the comparison.
atomic_extreme = lambda(old, data, maximum) (
    if isSignalNAN(old) || isSignalNAN(data) then
        return quieted(isSignalNAN(old) ? old : data)
    endif;
    !is_nan(data) && (is_nan(old) || displaces(data, old, maximum)) ? data : old);

atomic_extreme_number = lambda(old, data, maximum) (
    if is_nan(old) && is_nan(data) then
        return quieted(data)
    endif;
    as_compared(!is_nan(data) && (is_nan(old) || displaces(data, old, maximum)) ? data : old));

atomic_swap_if_equal = lambda(old, replacement, expected) (
    matches = ieee_equal(as_compared(old), as_compared(as(old, expected)));
    as_compared(matches ? as(old, replacement) : old))

@define
@op @(DS|FLAT|GLOBAL|BUFFER)_*@(ADD|MIN|MAX|CMPST)*_F32 @(FLAT|GLOBAL|BUFFER)_ATOMIC_F@(MIN|MAX)
@operand D0 DATA DATA2 f32

@define
@op @(DS|FLAT|GLOBAL|BUFFER)_*@(ADD|MIN|MAX|CMPST)*_F64 @(FLAT|GLOBAL|BUFFER)_ATOMIC_F@(MIN|MAX)_X2
@operand D0 DATA DATA2 f64

@define
@op @(FLAT|GLOBAL|BUFFER)_ATOMIC_@(CMPSWAP_F32|FCMPSWAP)
@operand D0 f32
@operand DATA f32x2

@define
@op @(FLAT|GLOBAL|BUFFER)_ATOMIC_FCMPSWAP_X2
@operand D0 f64
@operand DATA f64x2
