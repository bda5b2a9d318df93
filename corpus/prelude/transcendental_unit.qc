// The cards' transcendental unit, bit for bit. The top bits of an input choose a segment of transcendental_tables.qc, and the
// others are an offset f into it. The result is a + b f + (c + d f) f f in fixed point, and each term is cut short in its own way.
// The rounding of every step was fitted to captures by the authors of AMD's rocjitsu. The corrections give each opcode's evidence.
//
// The products have up to 48 bits. They are made by f32 multiplications, which round just as the unit does, so that no step needs
// lanes of 64 bits.

@define
@source rocjitsu's fits
// An integer of at most 24 bits, times a power of two, as an f32.
scaled_single = lambda(n, power) (
    exact = ieee_convert(0.0F, 32'I(n), NEAREST);
    power == 0 ? exact : ieee_multiply(exact, power_of_two(0.0F, power), NEAREST));

// The top 24 bits of an integer that is not negative, as an f32. Clearing the 25th keeps the conversion from rounding up.
truncated_single = lambda(n) (scaled_single(n & ~(n >> 24), 0));

// A multiple of 4 by which n can be shifted left, and still have at most `length` bits.
room_in_nibbles = lambda(n, length) (
    room = length + 126 - exponent(scaled_single(n, 0));
    room < 0 ? 0 : room & ~3);

// coefficient(k, change) gives change() of a segment's coefficient number k. The change is made in the table.
segment_of = lambda(table, index, k, change) (lookup(index, lambda(row) (change(table[4 * row + k]))));

// The product of two f32 that are not negative, rounded to an integer of at most 24 significant bits. Each of the two candidates
// is right on one side of 2 ** 23, and is not too large on the other.
unit_product = lambda(x, y) (
    small = 32'I(bits(ieee_fma(x, y, 0x1p+23F, NEAREST))) - 32'I(bits(0x1p+23F));
    large = ieee_to_signed(ieee_multiply(x, y, NEAREST));
    small < large ? large : small);

// (m * n + extra) >> shift, from an estimate that is near enough for the rest to fit in a word.
exact_quotient = lambda(m, n, extra, shift, estimate) (estimate + ((m * n - (estimate << shift) + extra) >> shift));
rough_quotient = lambda(m, n, shift) (ieee_to_signed(ieee_multiply(scaled_single(m, -shift), scaled_single(n, 0), NEAREST)));

// The square of g without its low 12 bits, as an f32. It is exact, since g has at most 18 bits.
unit_square = lambda(g) (
    dropped = 32'F(bits(-0x1p+23F) | 32'U(g * g & 0xfff));
    ieee_add(ieee_fma(scaled_single(g, 0), scaled_single(g, 0), dropped, NEAREST), 0x1p+23F, NEAREST));

// The unit's product of a curvature and the square of g, in units of 2 ** 35. The curvature is c * weight - d * place * 2 ** power,
// rounded to an integer. `place` is an f32.
quadratic_term = lambda(coefficient, weight, place, power, g) (
    anchor = 0xc00000;
    slope = coefficient(3, lambda(d) (scaled_single(-d, power - 35)));
    anchored = ieee_fma(slope, place, scaled_single(anchor, -35), NEAREST);
    curvature = ieee_add(anchored, coefficient(2, lambda(c) (scaled_single(c * weight - anchor, -35))), NEAREST);
    unit_product(curvature, unit_square(g)));

// (line + curve / 2 ** finer) / 32, rounded to nearest even. `line` comes with 16 added.
unit_sum = lambda(line, curve, finer) (
    sum = line + (curve >> finer);
    is_tie = ((sum & 31) | (curve & ((1 << finer) - 1))) == 0;
    is_tie ? sum >> 5 & ~1 : sum >> 5);

// The significand of a normal f32 as a fixed-point number, of which 32 bits are kept.
fixed_point = lambda(x, places) (
    significand = 32'U({ 1'1U, fraction(x) });
    shift = exponent(x) - 150 + places;
    32'I(significand << 32'U(shift) | significand >> 32'U(-shift)));

is_positive_normal = lambda(x) (bits(x) - smallest_normal_bits(x) < infinity_bits(x) - smallest_normal_bits(x));
// What a root or a logarithm gives for a NaN, a negative number or +inf.
outside_domain = lambda(x) (is_nan(x) ? quieted(x) : sign(x) ? default_nan(x) : x);
// Half of x's exponent, rounded down, in the place of the exponent field.
half_exponent = lambda(x) (
    difference = bits(x) - bits(power_of_two(x, 0));
    bits((width(x) == 32 ? 32'I(difference) : 64'I(difference)) >> (fraction_bits(x) + 1) << fraction_bits(x)));

// ---- f32. These take denormals as zeros, except in a sine, and they quiet NaNs. ----

// The bits of a reciprocal from 1/2 to 1, for `root` 0; and of a reciprocal root, for 1.
inverse_bits = lambda(x, coefficient, root) (
    f = scaled_single(x[17 : 0], 0);
    product = unit_product(coefficient(1, lambda(b) (scaled_single(b, root - 14))), f);
    line = coefficient(0, lambda(a) (8 * a + 16)) - ((product + 2 * root + 1) >> (root + 1));
    curve = quadratic_term(coefficient, 256 << root, ieee_add(f, 0.25F, NEAREST), root - 10, 32'I(bits(x)) & 0x3fffe);
    0x3e800000U + 32'U(unit_sum(line, curve, 6 + root)));

rcp_single = outlined(lambda(x) (
    table = RCP_SEGMENTS;
    pattern = inverse_bits(x, lambda(k, change) (segment_of(table, x[22 : 18], k, change)), 0);
    result = 32'F(pattern + 0x3f800000U - (bits(x) & 0xff800000U));
    if rarely((bits(x) << 1) - 0x1000000U > 0xfc000000U) then
        return is_nan(x) ? quieted(x) : is_below_normal(x) ? signed_infinity(x, sign(x)) : signed_zero(x)
    endif;
    result));

// The tables of roots start with even exponents, whose fields are odd.
root_segment_of = lambda(table, index, k, change) (
    lookup(index, lambda(row) (change(table[4 * (row ^ 1 << (width(index) - 1)) + k]))));
rsq_outside = lambda(x, zero) (zero ? signed_infinity(x, sign(x)) : is_infinite(x) && !sign(x) ? as(x, 0) : outside_domain(x));

rsq_single = outlined(lambda(x) (
    table = RSQ_SEGMENTS;
    pattern = inverse_bits(x, lambda(k, change) (root_segment_of(table, x[23 : 18], k, change)), 1);
    rarely(!is_positive_normal(x)) ? rsq_outside(x, is_below_normal(x)) : 32'F(pattern - half_exponent(x))));

sqrt_single = outlined(lambda(x) (
    table = SQRT_SEGMENTS;
    coefficient = lambda(k, change) (root_segment_of(table, x[23 : 19], k, change));
    f = scaled_single(x[18 : 0], 0);
    line = coefficient(0, lambda(a) (8 * a + 16)) + (unit_product(coefficient(1, lambda(b) (scaled_single(b, -16))), f) >> 1);
    curve = quadratic_term(coefficient, 256, ieee_add(f, 0.5F, NEAREST), -10, 32'I(bits(x)) >> 1 & 0x3fffe);
    result = 32'F(0x3f800000U + 32'U(unit_sum(line, -curve, 7)) + half_exponent(x));
    rarely(!is_positive_normal(x)) ? (is_below_normal(x) ? signed_zero(x) : outside_domain(x)) : result));

// A negative input is complemented, not negated.
exp_single = outlined(lambda(x) (
    table = EXP_SEGMENTS;
    complement = 32'I(bits(x)) >> 31;
    part = fixed_point(x, 29) ^ complement;
    whole = 32'I(32'U({ 1'1U, fraction(x) }) >> 32'U(150 - exponent(x))) ^ complement;
    coefficient = lambda(k, change) (segment_of(table, part[28 : 24], k, change));
    g = 32'I(part[23 : 6]);
    product = unit_product(coefficient(1, lambda(b) (scaled_single(b, -23))), scaled_single(part[23 : 0], 0));
    // With the anchor, every curvature has 24 bits, and so is rounded to an integer.
    anchor = 0x80000;
    start = coefficient(2, lambda(c) (scaled_single(c + anchor, -35)));
    anchored = ieee_fma(coefficient(3, lambda(d) (scaled_single(d, -42))), scaled_single(g, 0), start, NEAREST);
    curve = unit_product(ieee_add(anchored, scaled_single(-anchor, -35), NEAREST), unit_square(g));
    pattern = ((whole + 126) << 23) + unit_sum(coefficient(0, lambda(a) (a + 16)) + (product >> 1), curve, 8);
    result = exponent(x) < 103 ? 1.0F : 32'F(pattern);
    if rarely(magnitude(x) > bits(126.0F)) then
        return is_nan(x) ? quieted(x) : sign(x) ? 0.0F : magnitude(x) < bits(128.0F) ? result : signed_infinity(x, 0)
    endif;
    result));

// Near one, the distance k from it is first shifted left, so that the small result keeps its precision.
log_above_one = lambda(k) (
    table = LOG_ABOVE_ONE_SEGMENTS;
    coefficient = lambda(i, change) (k[17] ? change(table[8 + i]) : k[16] ? change(table[4 + i]) : change(table[i]));
    room = room_in_nibbles(k, 18);
    wide = k << room & 0x3ffff;
    b = coefficient(1, lambda(b) (b));
    line = coefficient(0, lambda(a) (a)) + 4 * exact_quotient(b, wide, 0, 13, rough_quotient(b, wide, 13));
    curve = quadratic_term(coefficient, 1, scaled_single(2 * k + 1, 0), -22, k << (room >> 1) & 0x3ffff);
    k == 0 ? 0.0F : 32'F(bits(truncated_single(line - curve)) + 1U - 32'U((35 + room) << 23)));

log_below_one = lambda(k) (
    table = LOG_BELOW_ONE_SEGMENTS;
    coefficient = lambda(i) (k < 0x20000 ? table[i] : table[4 + i]);
    quotient = lambda(m, n, extra, shift) (exact_quotient(m, n, extra, shift, rough_quotient(m, n, shift)));
    room = room_in_nibbles(k, 18);
    wide = k << room & 0x7ffff;
    curvature = coefficient(2) + quotient(coefficient(3), k - 1, 1 << 21, 22);
    curve = quotient(curvature, quotient(wide, k, 0, 12), (1 << 26) - 1, 26);
    sum = (coefficient(0) >> 16) + quotient(coefficient(1), wide, 0, 13) + curve;
    -32'F(bits(truncated_single(sum - 1)) + 1U - 32'U((34 + room) << 23)));

// The exponent and the 30 bits after the point are added as two f32, and the sum is then rounded down.
log_single = outlined(lambda(x) (
    table = LOG_SEGMENTS;
    coefficient = lambda(k, change) (x[22 : 17] == 3U ? change(table[128 + k]) : segment_of(table, x[22 : 18], k, change));
    f = 32'I(x[17 : 0]);
    b = coefficient(1, lambda(b) (b));
    curve = quadratic_term(coefficient, 1, ieee_add(scaled_single(f, 0), 0.5F, NEAREST), -21, f);
    part = coefficient(0, lambda(a) (a)) + (((b >> 12) * f + ((b & 0xfff) * f >> 12)) >> 4) + (-curve >> 5);
    high = scaled_single(((exponent(x) - 127) << 16) + (part >> 14), -16);
    low = scaled_single(part[13 : 0], -30);
    sum = ieee_add(high, low, NEAREST);
    is_too_large = ieee_less(low, ieee_add(sum, -high, NEAREST));
    result = is_too_large ? 32'F(32'I(bits(sum)) - (32'I(bits(sum)) >> 31 | 1)) : sum;
    distance = 32'I(bits(x)) - 0x3f800000;
    if rarely(32'U(distance + 0x40000) < 0x80000U) then
        result = distance < 0 ? log_below_one(-distance & 0x7ffff) : log_above_one(distance & 0x3ffff)
    endif;
    rarely(!is_positive_normal(x)) ? (is_below_normal(x) ? signed_infinity(x, 1) : outside_domain(x)) : result));

// The line of the sine's first two segments, with 34 + room bits after the point. `reflected` is 1 where f counts backward.
fine_sine_line = lambda(coefficient, is_first, offset, reflected, room) (
    b = coefficient(1, lambda(b) (b));
    rounded = (offset[21 : 1] == 0x1fffffU ? offset : offset + 2) & ~3;
    f = (is_first ? (offset + reflected) << room : rounded) & 0x1ffffff;
    lack = !is_first || reflected == 0 || f[19 : 0] != 0U ? 0 : f < 0x200000 ? (b + 15) >> 4 : b;
    line = exact_quotient(b, f, -lack, 18, rough_quotient(b, f, 18));
    is_first ? 4 * line : 256 * coefficient(0, lambda(a) (a)) + 4 * (line & ~3));

// The angle is in turns. It is reflected into the first eighth of a turn, of either the sine or the cosine.
sine_single = outlined(lambda(x, is_cosine) (
    table = SINE_SEGMENTS;
    phase = fixed_point(x, 31) + (is_cosine ? 1 << 29 : 0);
    reflected = phase >> 28 & 1;
    uses_cosine = phase[29] != phase[28];
    angle = (phase ^ -reflected) & 0xfffffff;
    offset = angle & 0xffffff;
    coefficient = lambda(k, change) (segment_of(table, { uses_cosine, angle[27 : 24] }, k, change));
    is_fine = !uses_cosine && angle < 0x2000000;
    room = uses_cosine ? 0 : room_in_nibbles(angle + reflected, 24) & 31;
    place = scaled_single((offset >> 6) + 32'I(uses_cosine), 0);
    curve = quadratic_term(coefficient, -128, place, -11, (offset >> 7 << (room >> 1) + 1) & 0x3fffe);
    rounded = offset + 8 > 0xffffff ? 0xfffff : (offset + 8) >> 4 & 0xfffff;
    product = unit_product(abs(scaled_single(coefficient(1, lambda(b) (b)), -17)), scaled_single(rounded, 0));
    coarse = 8 * coefficient(0, lambda(a) (a)) + (uses_cosine ? -product : product) - 2 * ((curve + 63) >> 6);
    sum = is_fine ? fine_sine_line(coefficient, angle < 0x1000000, offset, reflected, room) - curve : coarse;
    size = uses_cosine && angle < 46592 ? bits(1.0F) : bits(truncated_single(sum)) - 32'U((is_fine ? 34 + room : 29) << 23);
    result = sum == 0 ? 0.0F : 32'F(size | (32'U(phase << 1) ^ (is_cosine ? 0U : bits(x))) & 0x80000000U);
    least = is_cosine ? 0U : 0x39c00000U;
    if rarely(magnitude(x) - least >= infinity_bits(x) - least) then
        // The factor is 6 units in the last place below 2 pi.
        return is_finite(x) ? ieee_multiply(x, 32'F(0x40c90fd5), NEAREST) : is_nan(x) ? quieted(x) : default_nan(x)
    endif;
    result));

// ---- f64. The same tables take an offset of 24 bits, and the sum is not rounded. ----

// line * 2 ** finer + curve, where the curve takes the given sign.
double_sum = lambda(line, finer, coefficient, weight, power, f, curve_sign) (
    curve = quadratic_term(coefficient, weight, scaled_single((f >> 4) + 1, 0), power, f >> 6 & 0x3fffe);
    wide = lambda(n) (ieee_convert(0.0, n, NEAREST));
    bits(ieee_fma(wide(line), power_of_two(0.0, finer), wide(curve_sign * curve), NEAREST)));

// b * f >> shift. A quotient of 24 bits is rounded to nearest, and a shorter one has `extra` added first.
double_slope = lambda(b, f, shift, extra) (
    estimate = rough_quotient(b, f, shift);
    estimate < 0x800000 ? exact_quotient(b, f, extra, shift, estimate) : estimate);

times_power = lambda(x, power) (ieee_multiply(x, power_of_two(x, power), NEAREST));
// The unit reads no fraction bit below 23. An input that only those keep from a power of two has a result just below one.
below_power = lambda(x, result) (x[51 : 23] == 0U && x[22 : 0] != 0U ? 64'F(bits(result) - 1U) : result);

rcp_double = outlined(lambda(input) (
    table = RCP_SEGMENTS;
    is_extreme = 32'U(input[62 : 32]) - 0x100000U >= 0x7fc00000U;
    power = is_below_normal(input) ? 64 : -64;
    x = rarely(is_extreme) ? times_power(input, power) : input;
    word = 32'I(x[54 : 23]);
    coefficient = lambda(k, change) (segment_of(table, word[28 : 24], k, change));
    f = word & 0xffffff;
    start = lookup(word[28 : 24], lambda(row) (8 * table[4 * row] + (row == 0 ? 0 : 4)));
    sum = double_sum(start - double_slope(coefficient(1, lambda(b) (b)), f, 21, 0x17ffff), 6, coefficient, 256, -12, f, 1);
    inverse = lambda(pattern) (64'F(pattern + ((1023ULL - 35) << 52) - (bits(x) & 0xfff0000000000000ULL)));
    if rarely(is_extreme || (word + 1 & 0x1ffffffe) == 0) then
        is_last = fraction(x) == 52'0xfffffffffffffU;
        result = times_power(inverse(is_last ? bits(0x1p+34) : sum), is_extreme ? power : 0);
        result = is_infinite(result) ? result : is_last ? 64'F(bits(result) + 1U) : below_power(x, result);
        return is_nan(input) ? quieted(input) :
            is_zero(input) ? signed_infinity(input, sign(input)) : is_infinite(input) ? signed_zero(input) : result
    endif;
    inverse(sum)));

rsq_double = outlined(lambda(input) (
    table = RSQ_SEGMENTS;
    is_extreme = 32'U(input[63 : 32]) - 0x100000U >= 0x7fe00000U;
    x = rarely(is_extreme) ? times_power(input, 64) : input;
    word = 32'I(x[54 : 23]);
    coefficient = lambda(k, change) (root_segment_of(table, word[29 : 24], k, change));
    f = word & 0xffffff;
    b = coefficient(1, lambda(b) (b));
    coarser = word[28 : 24] == 31U ? f & ~0x30 : f;
    estimate = rough_quotient(b, coarser, 21);
    slope = exact_quotient(b, coarser, estimate < 0x400000 ? 0x1bffff : 0x17ffff, 21, estimate);
    start = lookup(word[29 : 24], lambda(row) (8 * table[4 * (row ^ 32)] + (row % 32 == 0 ? 0 : 4)));
    result = 64'F(double_sum(start - slope, 7, coefficient, 512, -11, f, 1) - (36ULL << 52) - half_exponent(x));
    if rarely(is_extreme || word[29 : 0] == 0x20000000U) then
        result = times_power(x[52] ? below_power(x, result) : result, is_extreme ? 32 : 0);
        return is_positive_finite(input) ? result : rsq_outside(input, is_zero(input))
    endif;
    result));

sqrt_double = outlined(lambda(input) (
    table = SQRT_SEGMENTS;
    is_extreme = 32'U(input[63 : 32]) - 0x100000U >= 0x7fe00000U;
    x = rarely(is_extreme) ? times_power(input, 64) : input;
    word = 32'I(x[55 : 24]);
    coefficient = lambda(k, change) (root_segment_of(table, word[28 : 24], k, change));
    f = word & 0xffffff;
    start = lookup(word[28 : 24], lambda(row) ((1 << 28) + 8 * table[4 * (row ^ 16)] + (row % 16 == 15 ? 0 : 4)));
    sum = double_sum(start + double_slope(coefficient(1, lambda(b) (b)), f, 22, 0x100000), 7, coefficient, 256, -11, f, -1);
    result = 64'F(sum - (35ULL << 52) + half_exponent(x));
    if rarely(is_extreme) then
        return is_positive_finite(input) ? times_power(result, -32) : is_zero(input) ? input : outside_domain(input)
    endif;
    result));

// ---- f16. Roots, powers and logarithms are the true value rounded once, and any f32 that is near enough gives that. ----

// One power comes to a tie of f16 only by being rounded to f32. Its logarithm shows on which side the true value lies.
exp_for_half = lambda(x) (
    power = exp2_single(x);
    if rarely(power[12 : 0] == 0x1000U) then
        back = log2_single(power);
        power = 32'F(bits(power) + ieee_less(back, x) - ieee_less(x, back))
    endif;
    power);
log_for_half = lambda(x) (
    rarely(!is_positive_finite(x)) ? (is_zero(x) ? signed_infinity(x, 1) : outside_domain(x)) : log2_single(x));
rcp_for_half = lambda(x) (ieee_divide(1.0F, x, NEAREST));
sqrt_for_half = lambda(x) (ieee_sqrt(x, NEAREST));

// ---- The instructions ----

// The result for x, from the function for its format. The one for f16 takes and gives f32.
unit_result = lambda(x, for_half, for_single, for_double) (
    x = flushed(x);
    if width(x) == 16 then
        value = for_half(ieee_convert(0.0F, x, NEAREST));
        result = finished(ieee_convert(x, value, NEAREST), lambda() (ieee_convert(x, twice(value), NEAREST)), lambda() (is_finite(x)));
        return rarely(is_nan(x)) ? passed(x) : result
    endif;
    result = width(x) == 32 ? for_single(x) : for_double(x);
    !QUIETS_NANS && is_nan(x) ? x : result);

// Only an f64 reciprocal and an f32 sine can be denormal.
flushed_output = lambda(x) (keeps_outputs(x) ? x : flush(x));
no_double = lambda(x) (unsupported("no card has this function for f64"));

card_rcp = lambda(x) (unit_result(x, rcp_for_half, rcp_single, lambda(x) (flushed_output(rcp_double(x)))));
card_rsq = reciprocal_root = lambda(x) (unit_result(x, lambda(x) (rcp_for_half(sqrt_for_half(x))), rsq_single, rsq_double));
card_sqrt = lambda(x) (unit_result(x, sqrt_for_half, sqrt_single, sqrt_double));
card_exp = lambda(x) (unit_result(x, exp_for_half, exp_single, no_double));
card_log = lambda(x) (unit_result(x, log_for_half, log_single, no_double));
card_sin = sine_of_turns = lambda(turns) (
    sine = lambda(x) (sine_single(x, 1'0U));
    unit_result(turns, sine, lambda(x) (flushed_output(sine(x))), no_double));
card_cos = cosine_of_turns = lambda(turns) (
    cosine = lambda(x) (sine_single(x, 1'1U));
    unit_result(turns, cosine, cosine, no_double))
