// SDWA, on CDNA and RDNA2: S0 and S1 are each a byte or a half of their register, and the result goes to such a part.
// A selector is 0 to 3 for a byte, 4 or 5 for a half, and 6 for the whole.

@define
@source the manual's table of SDWA fields; LLVM for the byte selectors, which that table calls reserved
USES_SDWA = TAKES_DPP && HAS_SDWA && rarely(EXTENSION == EXTENSION_SDWA);
HAS_SDWA = 1'0U;

part_start = lambda(selector) (selector < 4U ? selector * 8U : selector == 5U ? 16U : 0U);
// The bits of a word that a part of this size leaves over.
part_spare = lambda(selector) (selector < 4U ? 24U : selector < 6U ? 16U : 0U);
extended_part = lambda(low_bits, selector, signed) (
    top = 32'U(low_bits) << part_spare(selector);
    signed ? 32'U(32'I(top) >> part_spare(selector)) : top >> part_spare(selector));

taken_part = lambda(word, selector, signed) (extended_part(word >> part_start(selector), selector, signed));

// `unused` says what the rest of the register gets: 0 zeros, 1 the sign above and zeros below, 2 its old bits.
placed_part = lambda(word, old, selector, unused) (
    place = 0xffffffffU >> part_spare(selector) << part_start(selector);
    (extended_part(word, selector, unused == 1U) << part_start(selector)) | (unused == 2U ? old & ~place : 0U));

outlined_taken_part = outlined(taken_part);
outlined_placed_part = outlined(placed_part);

sdwa_source = lambda(value, index) (
    if index < 2 && width(value) == 32 && USES_SDWA then
        selector = index == 0 ? SRC0_SEL : SRC1_SEL;
        take = is_constant(selector) ? taken_part : outlined_taken_part;
        value = take(value, selector, SEXT[index])
    endif;
    value);

sdwa_result = lambda(value, old) (
    if width(value) == 32 && USES_SDWA then
        put = is_constant(DST_SEL) ? placed_part : outlined_placed_part;
        value = put(value, old, DST_SEL, DST_UNUSED)
    endif;
    value)

@define
@isa gfx10 cdna
HAS_SDWA = 1'1U
