// One step of a dot or matrix product: c plus the products of some packed factors, as each generation adds them.
//
// `a` and `b` are arrays of 32-bit words, of which `words` count. The factors have FACTOR_BITS bits, and
// `fractions` holds the number of fraction bits in a's and in b's, which one instruction chooses as it runs.
// Products are exact integers, which are shifted onto a common grid, 2 ** grid, and added in 32 bits.
//
// What depends on one factor alone is kept apart from the other factor. A matrix instruction's handler then
// works it out once, and not once for each product (src/ir/expand.h).

@define
FACTOR_BITS = width(A_FACTOR);
FACTORS_IN_WORD = 32 / FACTOR_BITS;
FACTOR_FRACTIONS = array(fraction_bits(A_FACTOR), fraction_bits(B_FACTOR));
// The lowest bit, and the sign bit, of every factor in a word.
FACTOR_ONES = 0xffffffffU / ((1U << FACTOR_BITS) - 1U);
FACTOR_SIGNS = FACTOR_ONES << (FACTOR_BITS - 1);
// The exponent of a zero: low enough never to choose a grid.
NO_EXPONENT = -1000;

factor_code = lambda(words, i) (32'I(words[i / FACTORS_IN_WORD][i % FACTORS_IN_WORD * FACTOR_BITS +: FACTOR_BITS - 1]));
factor_field = lambda(code, places) (greater_integer(code >> places, 1));
// The significand, with 12 bits of fraction.
factor_units = lambda(code, places) (
    units = code - ((factor_field(code, places) - 1) << places);
    FACTOR_BITS == 32 ? units >> (places - 12) : units << (12 - places));
factor_exponent = lambda(code, places) (code == 0 ? NO_EXPONENT : factor_field(code, places));
factor_sign = lambda(words, i) (32'I(words[i / FACTORS_IN_WORD]) << (32 - (i % FACTORS_IN_WORD + 1) * FACTOR_BITS) >> 31);
FNUZ_FACTORS = FACTOR_BITS == 8 && FNUZ_FP8;
factor_bias = lambda(places) ((1 << (FACTOR_BITS - 2 - places)) - (FNUZ_FACTORS ? 0 : 1));
// The first code that is not finite. It is an infinity unless it is the last code too, as in fp8.
factor_limit = lambda(places) (FACTOR_BITS == 8 && places == 3 ? 0x7f : (1 << (FACTOR_BITS - 1)) - (1 << places));
product_bias = lambda(fractions) (factor_bias(fractions[0]) + factor_bias(fractions[1]));

// Product i is product_units * 2 ** (product_field - product_bias - 24). Its sign is 0 or -1.
product_units = lambda(a, b, fractions, i) (
    factor_units(factor_code(a, i), fractions[0]) * factor_units(factor_code(b, i), fractions[1]));
product_field = lambda(a, b, fractions, i) (
    factor_exponent(factor_code(a, i), fractions[0]) + factor_exponent(factor_code(b, i), fractions[1]));
product_sign = lambda(a, b, i) (factor_sign(a, i) ^ factor_sign(b, i));
sign_as_mask = lambda(x) (32'I(as(0, x) << (32 - width(x))) >> 31);
signed_by = lambda(mask, units) ((units ^ mask) - mask);

// A group is `count` products, `stride` apart. Its sum is on the grid of the one whose field is `top`.
group_top = lambda(a, b, fractions, first, stride, count) (
    top = product_field(a, b, fractions, first);
    for i in 1 : count - 1 do
        top = greater_integer(top, product_field(a, b, fractions, first + i * stride))
    endfor;
    top);
group_sum = lambda(a, b, fractions, first, stride, count, top, truncates) (
    signed_units = lambda(words, i, places) (signed_by(factor_sign(words, i), factor_units(factor_code(words, i), places)));
    total = 0;
    for n in 0 : count - 1 do
        i = first + n * stride;
        product = signed_units(a, i, fractions[0]) * signed_units(b, i, fractions[1]);
        // A shift rounds downward. To round a negative product upward, take 1 from it before and add 1 after.
        nudge = truncates ? product >> 31 : 0;
        total += ((product + nudge) >> (top - product_field(a, b, fractions, i))) - nudge
    endfor;
    total);

// Adding to every code of a word at once carries into the sign bits of those that are not finite.
holds_special_factor = lambda(from, words, places) (
    raised = lambda(word) ((word & ~FACTOR_SIGNS) + FACTOR_SIGNS - FACTOR_ONES * 32'U(factor_limit(places)));
    // 0x80 is the only byte with a sign whose other bits do not carry into it.
    fnuz_nans = lambda(word) (word & ~((word & ~FACTOR_SIGNS) + ~FACTOR_SIGNS));
    carries = 0U;
    for i in 0 : words - 1 do
        carries = carries | (FNUZ_FACTORS ? fnuz_nans(from[i]) : raised(from[i]))
    endfor;
    (carries & FACTOR_SIGNS) != 0U);
has_special_factor = lambda(a, b, words, fractions) (
    holds_special_factor(a, words, fractions[0]) || holds_special_factor(b, words, fractions[1]));

// Four bits: a NaN factor, zero times infinity, a negative and a positive infinite product.
// overflows(i) says whether a product of finite factors counts as infinite.
special_products = lambda(a, b, words, fractions, overflows) (
    if FNUZ_FACTORS then
        return { has_special_factor(a, b, words, fractions), 3'0U }
    endif;
    found = 4'0U;
    last_code = (1 << (FACTOR_BITS - 1)) - 1;
    for i in 0 : words * FACTORS_IN_WORD - 1 do
        x = factor_code(a, i);
        y = factor_code(b, i);
        nan = x > factor_limit(fractions[0]) || y > factor_limit(fractions[1]) || x == last_code || y == last_code;
        infinite = x == factor_limit(fractions[0]) || y == factor_limit(fractions[1]) || overflows(i);
        negative = product_sign(a, b, i) != 0;
        found = found | { nan, infinite && (x == 0 || y == 0), infinite && negative, infinite && !negative }
    endfor;
    found);

// `rounded` is an integer rounded to f32, and exact() is that integer as an f64. Gives it times 2 ** grid.
// With `drops_sign`, an underflow to zero gives +0.
total_as_f32 = lambda(rounded, exact, grid, drops_sign) (
    if rarely(bits(rounded) != 0U && 32'U(exponent(rounded) + grid - 1) > 253U) then
        result = ieee_convert(0.0F, ieee_multiply(exact(), power_of_two(0.0, grid), NEAREST), NEAREST);
        return drops_sign && is_zero(result) ? 0.0F : result
    endif;
    bits(rounded) == 0U ? 0.0F : 32'F(bits(rounded) + (32'U(grid) << 23)));

rdna_total_as_f16 = lambda(total, grid, saturates) (
    code = magnitude_code(16'0.0, abs(total), grid, shortened_to_even);
    most = saturates ? 0x7bffU : 0x7c00U;
    code == 0U || total == 0 ? 16'0.0 : with_sign(16'0.0, total < 0, code > most ? most : code));
// A bf16 result is not rounded.
rdna_top_bits = lambda(like, x) (as(like, bits(x) >> (32 - width(like))));

// The result of a step in which c or some factor is not finite.
rdna_special_sum = lambda(a, b, words, fractions, c) (
    found = special_products(a, b, words, fractions, lambda(i) (1'0U));
    marked_nan = as(c, bits(default_nan(c)) | (width(c) == 32 ? 0xa3dU : 0x3dU));
    invalid = FACTOR_BITS == 8 ? marked_nan : default_nan(c);
    if found[3] then
        return marked_nan
    elsif found[2] || (found[1] && found[0]) then
        return invalid
    elsif is_nan(c) then
        return quieted(c)
    elsif is_infinite(c) then
        return (sign(c) ? found[0] : found[1]) ? invalid : c
    endif;
    signed_infinity(c, found[1]));

// The products of a whole row always fit in 32 bits, so only adding them to c can overflow.
integer_accumulated = lambda(c, products, saturates) (
    total = c + products;
    saturates && ((c ^ total) & (products ^ total)) < 0 ? (c >> 31) ^ 0x7fffffff : total);

// `signed` has a bit for a and one for b. The sum saturates after each `run` products.
integer_dot_step = lambda(a, b, words, signed, c, run, saturates) (
    element = lambda(from, i, has_sign) (
        top = has_sign ? 1 << (FACTOR_BITS - 1) : 0;
        (32'I(from[i / FACTORS_IN_WORD][i % FACTORS_IN_WORD * FACTOR_BITS +: FACTOR_BITS]) ^ top) - top);
    for part in 0 : words * FACTORS_IN_WORD / run - 1 do
        products = 0;
        for n in part * run : part * run + run - 1 do
            products += element(a, n, signed[0]) * element(b, n, signed[1])
        endfor;
        c = integer_accumulated(c, products, saturates)
    endfor;
    c)

// In float_dot_step, `power` scales the products and `saturates` is FP16_OVFL.

// One word makes a step. A term whose sign is not c's is added as its ones' complement.
@define
@isa gfx11
@evidence measured: gfx1100
FLOAT_STEP_WORDS = 1;
flushed_bf16_pair = lambda(word) (
    normal = ((word & 0x7f807f80U) + 0x7f807f80U) & 0x80008000U;
    word & ((normal - (normal >> 15)) | 0x80008000U));

float_dot_step = lambda(a, b, words, fractions, c, power, saturates) (
    if !is_ieee(A_FACTOR) then
        a = array(flushed_bf16_pair(a[0]));
        b = array(flushed_bf16_pair(b[0]))
    endif;
    is_f16 = fraction_bits(c) == 10;
    // A wider c that is denormal counts as zero. Its grid then matters only to a result that is flushed too.
    c_units = is_f16 ? whole_significand(c) : exponent(c) == 0 ? 0 : 32'I({ 1'1U, c[fraction_bits(c) - 1 : 0] });
    c_grid = (is_f16 ? nominal_exponent(c) : exponent(c) - bias(c)) - 26;
    offset = product_bias(fractions) + 24;
    grid = greater_integer(group_top(a, b, fractions, 0, 1, 2) - offset, c_grid);
    total = c_units << (26 - fraction_bits(c)) >> (grid - c_grid);
    for i in 0 : 1 do
        units = product_units(a, b, fractions, i) >> (grid + offset - product_field(a, b, fractions, i));
        total += units ^ product_sign(a, b, i) ^ sign_as_mask(c)
    endfor;
    total = signed_by(sign_as_mask(c), total);
    if rarely(has_special_factor(a, b, 1, fractions) || !is_finite(c)) then
        return rdna_special_sum(a, b, 1, fractions, c)
    elsif is_f16 then
        return rdna_total_as_f16(total, grid, saturates)
    endif;
    rounded = ieee_convert(0.0F, total, NEAREST);
    field = exponent(rounded) + grid;
    result = rarely(field > 254) ? signed_infinity(0.0F, total < 0) : 32'F(bits(rounded) + (32'U(grid) << 23));
    rdna_top_bits(c, total == 0 || field < 1 ? 0.0F : result))

// Each word is a group with a grid of its own, and a step has one or two. Everything is rounded downward.
@define
@isa gfx12
@evidence measured: gfx1201
FLOAT_STEP_WORDS = 2;
float_dot_step = lambda(a, b, words, fractions, c, power, saturates) (
    top_of = lambda(word) (group_top(a, b, fractions, word * FACTORS_IN_WORD, 1, FACTORS_IN_WORD));
    offset = product_bias(fractions) + 24;
    c_grid = nominal_exponent(c) - 26;
    grid = greater_integer(greater_integer(top_of(0), top_of(words - 1)) - offset, c_grid);
    c_units = whole_significand(c) << (26 - fraction_bits(c));
    vanishes = c_units >> (grid - c_grid) == 0 && grid > 1 - bias(c);
    total = vanishes ? 0 : signed_by(sign_as_mask(c), c_units) >> (grid - c_grid);
    for i in 0 : words - 1 do
        units = group_sum(a, b, fractions, i * FACTORS_IN_WORD, 1, FACTORS_IN_WORD, top_of(i), 1'0U);
        total += units >> (grid + offset - top_of(i))
    endfor;
    if rarely(has_special_factor(a, b, words, fractions) || !is_finite(c)) then
        return rdna_special_sum(a, b, words, fractions, c)
    elsif fraction_bits(c) == 10 then
        return rdna_total_as_f16(total, grid, saturates)
    endif;
    exact = lambda() (ieee_convert(0.0, total, NEAREST));
    rdna_top_bits(c, total_as_f32(ieee_convert(0.0F, total, NEAREST), exact, grid, 1'1U)))

// Up to four words make a step. Its total has up to 39 bits, so the lowest 8 are kept apart.
@define
@isa cdna
@evidence measured: gfx942 and gfx950
FLOAT_STEP_WORDS = 4;
// A power above this stands for a scale that is a NaN.
LARGEST_SCALE_POWER = 400;

// c plus units * 2 ** (top - 24).
cdna_accumulated = lambda(units, top, c) (
    most = greater_integer(top, nominal_exponent(c));
    c_gap = most - nominal_exponent(c);
    c_units = FACTOR_BITS == 8 && c_gap > 25 ? 0 : signed_by(sign_as_mask(c), whole_significand(c) << 1) >> c_gap;
    high = (units >> (most - top)) + c_units;
    low = shortened_down(units, most - top - 8) & 255;
    // Only 32 bits of the total take part in the rounding.
    lost = ((high ^ (high >> 31)) >> 24) | (most == -126 ? 1 : 0);
    for i in 0 : 2 do
        lost = lost | (lost >> (1 << i))
    endfor;
    low = ((high & 255) << 8) | (low & ~lost);
    total = lambda(like) (
        upper = ieee_convert(like, high >> 8, NEAREST);
        ieee_fma(upper, power_of_two(like, 16), ieee_convert(like, low, NEAREST), NEAREST));
    total_as_f32(total(0.0F), lambda() (total(0.0)), most - 32, 1'0U));

// The sum of a step's products, as an array of its units and the field that has their grid.
wide_products = lambda(a, b, words, fractions) (
    top = group_top(a, b, fractions, 0, 1, words * FACTORS_IN_WORD);
    array(group_sum(a, b, fractions, 0, 1, words * FACTORS_IN_WORD, top, 1'1U), top));
// Adds two such sums on the coarser of their grids.
joined_products = lambda(x, y) (
    top = greater_integer(x[1], y[1]);
    array((x[0] >> (top - x[1])) + (y[0] >> (top - y[1])), top));

float_dot_step = lambda(a, b, words, fractions, c, power, saturates) (
    products = FACTOR_BITS == 8 ? narrow_products(a, b, words, fractions) : wide_products(a, b, words, fractions);
    result = cdna_accumulated(products[0], products[1] - product_bias(fractions) + power, c);
    // A product of 2 ** 128 or more counts as infinite. Only factors with the range of an f32 have any.
    is_vast = FACTOR_BITS > 8 && bias(A_FACTOR) == 127;
    overflow = product_bias(fractions) + 128;
    bad_scale = power > LARGEST_SCALE_POWER;
    may_overflow = is_vast && products[1] + 1 >= overflow;
    if rarely(has_special_factor(a, b, words, fractions) || !is_finite(c) || bad_scale || may_overflow) then
        overflows = lambda(i) (
            is_vast && product_field(a, b, fractions, i) + (product_units(a, b, fractions, i) >> 25) >= overflow);
        found = special_products(a, b, words, fractions, overflows);
        negative = found[1] || (is_infinite(c) && sign(c));
        positive = found[0] || (is_infinite(c) && !sign(c));
        if found[3] || found[2] || is_nan(c) || bad_scale || (negative && positive) then
            result = default_nan(c)
        elsif negative || positive then
            result = signed_infinity(c, negative)
        endif
    endif;
    if saturates && !is_finite(result) then
        return is_nan(result) ? 0.0F : largest_finite(result, sign(result))
    endif;
    result)

// Of 8-bit factors, the even and the odd products are a group each.
@define
@isa cdna
@evidence measured: gfx942
narrow_products = lambda(a, b, words, fractions) (
    group = lambda(first) (
        top = group_top(a, b, fractions, first, 2, words * 2);
        array(group_sum(a, b, fractions, first, 2, words * 2, top, 1'1U), top));
    joined_products(group(0), group(1)))

// Each 8 neighbours are a group, whose products keep only 13 bits of fraction.
@define
@isa cdna4-sums
@evidence measured: gfx950
narrow_products = lambda(a, b, words, fractions) (
    group = lambda(first) (
        top = group_top(a, b, fractions, first, 1, 8);
        array(group_sum(a, b, fractions, first, 1, 8, top + 11, 1'1U) << 11, top));
    total = group(0);
    for i in 1 : words / 2 - 1 do
        total = joined_products(total, group(i * 8))
    endfor;
    total)

@define
// FP16_OVFL acts only on an f16 result.
float_dot = lambda(a, b, c) (
    saturates = fraction_bits(SUM_ELEMENT) == 10 && MODE[23];
    bits(float_dot_step(array(a.u32), array(b.u32), 1, FACTOR_FRACTIONS, as(SUM_ELEMENT, c), 0, saturates)))
