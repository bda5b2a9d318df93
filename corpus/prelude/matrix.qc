// Matrix products. Each lane works out its own elements of the result. For each it fetches a row of A and a
// column of B from the lanes that hold them, word by word in order of k, and feeds them to one outlined step.
// A sparse A stays packed: the step picks out the factors of B that it meets.

@define
@source the manuals' chapters on matrix instructions
matrix_word = lambda(operand, register, lane) (read_lane(operand[register * 32 +: 32].u32, lane));
step_words = lambda(count, word) (
    words = array(0U, 0U, 0U, 0U, 0U, 0U, 0U, 0U);
    for i in 0 : count - 1 do
        words[i] = word(i)
    endfor;
    words);

// Each factor of a sparse A has a 2-bit index, which picks one of four factors of B.
INDEX_BITS_IN_WORD = 2 * FACTORS_IN_WORD;
picked_factors = lambda(even, odd, indices) (
    picked = 0U;
    for i in 0 : FACTORS_IN_WORD - 1 do
        place = (i / 2 * 4 + 32'I(indices[2 * i +: 2])) * FACTOR_BITS;
        picked = picked | (32'U(((place < 32 ? even : odd) >> (place & 31))[0 +: FACTOR_BITS]) << (i * FACTOR_BITS))
    endfor;
    picked);
// The set of indices that an instruction uses, of those that fit in S2.
index_set = lambda(choice) (
    size = width(S0) / 32 * INDEX_BITS_IN_WORD;
    S2.u32 >> (32'U(choice) * size % 32U));

// `formats` is the fractions of float factors, or says which integer factors are signed.
dense_step = lambda(a, b, words, formats, c, power, saturates) (
    if is_float(A_FACTOR) then
        return float_matrix_step(a, b, words, formats, c, power, saturates)
    endif;
    integer_dot_step(a, b, words, formats, c, saturated_run(words), saturates));
float_matrix_step = float_dot_step;
saturated_run = lambda(words) (words * FACTORS_IN_WORD);
outlined_dense_step = outlined(dense_step);
outlined_sparse_step = outlined(lambda(a, even, odd, indices, words, formats, c, saturates) (
    b = step_words(words, lambda(i) (picked_factors(even[i], odd[i], indices >> (i * INDEX_BITS_IN_WORD))));
    dense_step(a, b, words, formats, c, 0, saturates)));

// c plus a row of A times a column of B. The row has `count` words, and a(i) and b(i) fetch word i.
// extra(i) gives the indices for a(i) in its low bits if A is sparse, and otherwise the power that scales it.
row_times_column = lambda(c, count, a, b, extra, formats, saturates) (
    most = is_float(A_FACTOR) ? FLOAT_STEP_WORDS : integer_step_words(count);
    words = count < most ? count : most;
    for step in 0 : count / words - 1 do
        first = step * words;
        row = step_words(words, lambda(i) (a(first + i)));
        if IS_SPARSE then
            indices = 0U;
            for n in 0 : words - 1 do
                indices[n * INDEX_BITS_IN_WORD +: INDEX_BITS_IN_WORD] = extra(first + n)
            endfor;
            even = step_words(words, lambda(i) (b(2 * (first + i))));
            odd = step_words(words, lambda(i) (b(2 * (first + i) + 1)));
            c = outlined_sparse_step(row, even, odd, indices, words, formats, c, saturates)
        else
            column = step_words(words, lambda(i) (b(first + i)));
            c = outlined_dense_step(row, column, words, formats, c, extra(first), saturates)
        endif
    endfor;
    c);

// Replaces each element of `sums` by change(its number, its value).
each_sum = lambda(sums, change) (
    size = width(SUM_ELEMENT);
    for item in 0 : width(sums) / size - 1 do
        sums[item * size +: size] = change(item, as(SUM_ELEMENT, sums[item * size +: size]))
    endfor;
    sums);
each_matrix_word = lambda(operand, change) (
    for i in 0 : width(operand) / 32 - 1 do
        operand[i * 32 +: 32] = change(operand[i * 32 +: 32].u32)
    endfor;
    operand)

// All of RDNA's results are 16 by 16, and a lane holds part of the column of its number modulo 16.
@define
@isa rdna
@source the manuals' chapters on WMMA
wmma_factors = lambda(operand, source) (
    signs = { NEG_HI[source], 15'0U, NEG[source], 15'0U };
    FACTOR_BITS == 16 ? each_matrix_word(operand, lambda(word) (word ^ signs)) : operand);
wmma_element = lambda(c, count, a, b, indices) (
    if !is_float(c) then
        return row_times_column(c, count, a, b, indices, NEG[1 : 0], CLAMP)
    endif;
    c = FACTOR_BITS == 16 ? with_sign_modifiers(c, NEG_HI[2], NEG[2]) : c;
    row_times_column(c, count, a, b, indices, FACTOR_FRACTIONS, fraction_bits(c) == 10 && MODE[23]))

// Every 16 lanes hold all of A and B, and a register holds two or four consecutive rows of the result.
@define
@isa gfx11
@source the manual's diagrams; LLVM relies on a 16-bit result keeping the other half of its register
// CLAMP saturates an integer sum after each half of a word.
integer_step_words = lambda(count) (count);
saturated_run = lambda(words) (FACTORS_IN_WORD / 2);

wave_matrix_product = lambda() (
    a = wmma_factors(S0, 0);
    b = wmma_factors(S1, 1);
    sums = S2;
    for register in 0 : width(sums) / 32 - 1 do
        holder = (laneId & ~15U) + register * (wave_size() / 16) + laneId / 16U;
        row = lambda(i) (matrix_word(a, i, holder));
        column = lambda(i) (b[i * 32 +: 32].u32);
        element = lambda(c) (wmma_element(as(SUM_ELEMENT, c), width(a) / 32, row, column, lambda(i) (0)));
        word = sums[register * 32 +: 32];
        if width(SUM_ELEMENT) == 32 then
            word = bits(element(word))
        else
            half = element(OPSEL[2] ? word[31 : 16] : word[15 : 0]);
            old = D0[register * 32 +: 32];
            word = OPSEL[2] ? { half, old[15 : 0] } : { old[31 : 16], half }
        endif;
        sums[register * 32 +: 32] = word
    endfor;
    sums)

// The words of a row are spread over the groups of 16 lanes.
@define
@isa gfx12
@source the manual's tables of layouts
// CLAMP saturates an integer sum after each half of a row.
integer_step_words = lambda(count) (count / 2);

// The group and the register of word i of a row that has `count` words.
wmma_place = lambda(i, count) (
    if count == 2 then
        return array(i, 0)
    elsif wave_size() == 32 then
        return array(i / 2 % 2, i / 4 * 2 + i % 2)
    endif;
    count == 8 ? array(i / 2, i % 2) : array(i % 2 * 2 + i / 2, 0));
wmma_place_of_b = lambda(i, count) (
    if !IS_SPARSE || count == 2 then
        return wmma_place(i, IS_SPARSE ? 4 : count)
    endif;
    place = wmma_place(i / 2, count);
    array(place[0], place[1] * 2 + i % 2));

wave_matrix_product = lambda() (
    // In a sparse product, the modifiers of B go by the factor of A that it meets.
    a = IS_SPARSE ? wmma_factors(wmma_factors(S0, 0), 1) : wmma_factors(S0, 0);
    b = IS_SPARSE ? S1 : wmma_factors(S1, 1);
    count = MATRIX_DEPTH / (IS_SPARSE ? 2 : 1) / FACTORS_IN_WORD;
    fetch = lambda(operand, place, lane) (matrix_word(operand, place[1], lane + 16 * place[0]));
    column = lambda(i) (fetch(b, wmma_place_of_b(i, count), laneId % 16U));
    each_sum(IS_SPARSE ? D0 : S2, lambda(item, c) (
        holder = laneId[4] * 8U + (wave_size() == 64 ? laneId[5] * 4U : 0U) + item;
        indices = lambda(i) (
            place = wmma_place(i, count);
            IS_SPARSE ? read_lane(index_set(OPSEL), holder + 16 * place[0]) >> (place[1] * INDEX_BITS_IN_WORD) : 0);
        wmma_element(c, count, lambda(i) (fetch(a, wmma_place(i, count), holder)), column, indices))))
