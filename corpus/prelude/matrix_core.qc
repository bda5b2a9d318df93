// CDNA's matrix products, on the steps of matrix.qc. An instruction multiplies MATRIX_BLOCKS pairs of matrices,
// each to a square result of MATRIX_SIZE rows. Consecutive lanes hold the rows of A, or the columns of B, of all
// blocks; where that leaves lanes over, each further group of lanes holds the next values of k.

@define
@isa cdna
@source the manual's chapter on matrix arithmetic
MFMA_GROUP_LANES = MATRIX_SIZE * MATRIX_BLOCKS;
MFMA_GROUPS = 64 / MFMA_GROUP_LANES;

// Replaces each element of the result by change(value, row, column). The last two are the lanes of the first
// group that hold its row of A and its column of B.
each_mfma_sum = lambda(sums, change) (
    each_sum(sums, lambda(item, c) (
        part = laneId / MATRIX_SIZE;
        parts = 64 / MATRIX_SIZE;
        if MATRIX_SIZE == 4 then
            // The f64 form is laid out as the blocks on the diagonal of a 16 by 16 result.
            block = width(c) == 64 ? part % 4U : part;
            row = width(c) == 64 ? part / 4U : item
        else
            run = width(c) == 64 ? 1 : 4;
            items = MATRIX_SIZE / parts;
            block = item / items;
            row = item % run + run * (part + parts * (item % items / run))
        endif;
        change(c, row + MATRIX_SIZE * block, laneId % MATRIX_SIZE + MATRIX_SIZE * block))));

// Word i of a row whose groups each hold `run` consecutive words, and then as many again if they have room.
mfma_word = lambda(operand, run, i, lane) (
    matrix_word(operand, i % run + i / (run * MFMA_GROUPS) * run, lane + i / run % MFMA_GROUPS * MFMA_GROUP_LANES));

broadcast_a = lambda() (MATRIX_BLOCKS == 1 || CBSZ == 0U ? S0 : shared_block());
broadcast_b = lambda() (
    if BLGP == 0U then
        source = laneId
    elsif BLGP == 3U then
        source = laneId + 16U
    else
        source = BLGP < 3U ? laneId % 32U + 32U * (BLGP - 1U) : laneId % 16U + 16U * (BLGP - 4U)
    endif;
    read_lane(S1, source));
MFMA_FORMATS = is_float(A_FACTOR) ? FACTOR_FRACTIONS : 2'3U;
// XF32 factors are f32 without their lowest 13 bits.
mfma_factors = lambda(operand) (FACTOR_BITS == 32 ? each_matrix_word(operand, lambda(word) (word & 0xffffe000U)) : operand);

packed_mfma = lambda() (
    a = mfma_factors(broadcast_a());
    b = mfma_factors(broadcast_b());
    run = width(a) / 32;
    each_mfma_sum(S2, lambda(c, row, column) (
        row_word = lambda(i) (mfma_word(a, run, i, row));
        column_word = lambda(i) (mfma_word(b, run, i, column));
        row_times_column(c, run * MFMA_GROUPS, row_word, column_word, lambda(i) (0), MFMA_FORMATS, MODE[23]))));

sparse_mfma = lambda() (
    run = width(S0) / 32;
    set = index_set(CBSZ[1 : 0] == 0U ? ABID : 0U);
    each_mfma_sum(D0, lambda(c, row, column) (
        row_word = lambda(i) (mfma_word(S0, run, i, row));
        column_word = lambda(i) (mfma_word(S1, 4, i, column));
        indices = lambda(i) (read_lane(set, row + i / run * MATRIX_SIZE) >> (i % run * INDEX_BITS_IN_WORD));
        row_times_column(c, run * MFMA_GROUPS, row_word, column_word, indices, MFMA_FORMATS, MODE[23]))))

// FP16_OVFL saturates an integer sum at the end, or on CDNA4 after each 16 products.
@define
@isa cdna
@source rocjitsu's notes on gfx942 and gfx950
integer_step_words = lambda(count) (count)

@define
@isa cdna4-sums
@source rocjitsu's notes on gfx950
integer_step_words = lambda(count) (4)

// A lane holds one factor of each matrix.
@define
@isa cdna
@source the manual's chapter on matrix arithmetic
@assumes f32 and f64 matrix products are fused multiply-adds in order of k, and give the default NaN
fused_mfma = lambda(a, b, sums, prepared, saturates) (
    each_mfma_sum(sums, lambda(c, row, column) (
        c = prepared(c);
        for k in 0 : MFMA_GROUPS - 1 do
            x = read_lane(a, row + k * MFMA_GROUP_LANES);
            y = read_lane(b, column + k * MFMA_GROUP_LANES);
            total = ieee_fma(x, y, c, NEAREST);
            overflowed = saturates && is_infinite(total) && is_finite(x) && is_finite(y) && is_finite(c);
            c = rarely(overflowed) ? largest_finite(c, sign(total)) : total
        endfor;
        c)));
single_mfma = lambda() (
    fused_mfma(flushed(32'F(broadcast_a())), flushed(32'F(broadcast_b())), S2, lambda(c) (c), MODE[23]));
// Here BLGP negates A, B and C.
double_mfma = lambda() (
    negated = lambda(x, source) (BLGP[source] ? -x : x);
    fused_mfma(negated(64'F(S0.b64), 0), negated(64'F(S1.b64), 1), S2, lambda(c) (negated(c, 2)), 1'0U))

// CBSZ and BLGP choose the formats of A and B: fp8, bf8, fp6, bf6 or fp4. The last three are first spread over
// bytes, with the sign on top. Such a byte reads as an 8-bit float of the same fraction, but for its bias.
@define
@isa cdna
@op V_MFMA_*_F8F6F4
@source the manual's chapters on small formats and on block scales
format_places = lambda(format) (format >= 4U ? 1 : format[0] ? 2 : 3);
// The power of two by which such a byte reads too low.
format_power = lambda(format) (format < 2U ? 0 : factor_bias(format_places(format)) - (format == 3U ? 3 : 1));

// Takes four factors both as 6-bit and as 4-bit ones.
four_as_bytes = outlined(lambda(sixes, fours, format) (
    word = 0U;
    for i in 0 : 3 do
        six = { sixes[i * 6 + 5], 7'U(sixes[i * 6 +: 5]) };
        four = { fours[i * 4 + 3], 7'U(fours[i * 4 +: 3]) };
        word[i * 8 +: 8] = format < 4U ? six : four
    endfor;
    word));

// A block of 32 products shares its scales. It is one step if neither factor has 8 bits, which formats[2] says,
// and otherwise two.
FLOAT_STEP_WORDS = 8;
float_matrix_step = lambda(a, b, words, formats, c, power, saturates) (
    if formats[2] != 0 then
        return float_dot_step(a, b, words, formats, c, power, saturates)
    endif;
    for half in 0 : 1 do
        part = lambda(from) (step_words(words / 2, lambda(i) (from[half * words / 2 + i])));
        c = float_dot_step(part(a), part(b), words / 2, formats, c, power, saturates)
    endfor;
    c);

// An operand of 6 or 4 registers may end the file. So while the format is not known, the registers past the fourth
// are reached by number, and only if the format has them.
used_registers = lambda(operand, number, format) (
    for i in 4 : 7 do
        if !is_constant(format) then
            used = format < (i < 6 ? 4U : 2U);
            operand[i * 32 +: 32] = used ? load("VGPR", vgpr_address(laneId, number + i), 32) : 0U
        endif
    endfor;
    operand);

// Gives each lane 32 consecutive 8-bit factors. As they come, a lane has two separate runs of 16.
block_of_bytes = lambda(operand, format) (
    block = operand;
    for i in 0 : 7 do
        if format < 2U then
            run = laneId / MATRIX_SIZE * 2U + i / 4;
            lane = laneId % MATRIX_SIZE + run % MFMA_GROUPS * MATRIX_SIZE;
            word = run < MFMA_GROUPS ? matrix_word(operand, i % 4, lane) : matrix_word(operand, i % 4 + 4, lane)
        else
            sixes = format < 4U ? 32'U(operand[i * 24 +: 24]) : 0U;
            word = four_as_bytes(sixes, format < 4U ? 0U : 32'U(operand[i * 16 +: 16]), format)
        endif;
        block[i * 32 +: 32] = word
    endfor;
    block);

block_power = lambda(scales, source) (
    scale = 32'I(scales[{ OPSEL_HI[source], OPSEL[source] } * 8U +: 8]);
    !ABID[0] ? 0 : scale == 255 ? 2 * LARGEST_SCALE_POWER : scale - 127);

scaled_mfma = lambda() (
    a = block_of_bytes(used_registers(S0, S0_NUMBER, CBSZ), CBSZ);
    b = block_of_bytes(used_registers(S1, S1_NUMBER, BLGP), BLGP);
    a_power = block_power(SCALE_A, 0) + format_power(CBSZ);
    b_power = block_power(SCALE_B, 1) + format_power(BLGP);
    formats = array(format_places(CBSZ), format_places(BLGP), CBSZ >= 2U && BLGP >= 2U);
    each_mfma_sum(S2, lambda(c, row, column) (
        row_word = lambda(i) (mfma_word(a, 8, i, row));
        column_word = lambda(i) (mfma_word(b, 8, i, column));
        power = lambda(i) (
            read_lane(a_power, row + i / 8 * MATRIX_SIZE) + read_lane(b_power, column + i / 8 * MATRIX_SIZE));
        row_times_column(c, 8 * MFMA_GROUPS, row_word, column_word, power, formats, MODE[23]))))
