// Registers whose number is computed, as in a relative move. They are reached like memory.

@define
@source the manuals' rules for registers out of range
// VGPR[lane][number] comes here unless the number is an operand's own. A source out of range reads v0.
vgpr_address = lambda(lane, number) ((number * 64U + lane % 64U) * 4U);
read_vgpr = lambda(lane, number) (load("VGPR", vgpr_address(lane, number < 256U ? number : 0U), 32));
write_vgpr = lambda(lane, number, value) (
    if number < 256U then
        store("VGPR", vgpr_address(lane, number), value)
    endif);
// An index above 255 is out of range, even where the sum would wrap.
indexed_vgpr = lambda(number, index) (32'U(number) + (32'U(index) < 256U ? 32'U(index) : 256U));
// Such a source is no operand, so the layer cannot apply DPP to it.
indexed_source = lambda(number) (dpp_finds_data() ? read_vgpr(dpp_lane(), number) : 0U);

// An index cannot lead out of the SGPRs and VCC, or out of the trap handler's registers. A pair is aligned.
aligned_sgpr = lambda(number, width) (width > 32 ? 32'U(number) & ~1U : 32'U(number));
sgprs_exist = lambda(first, width) (
    last_start = 108U - 32'U(width) / 32U;
    first <= last_start || (WAVE_STATUS.PRIV && first >= 108U && first <= last_start + 16U));
SGPR.read = lambda(number, width) (
    first = aligned_sgpr(number, width);
    sgprs_exist(first, width) ? load("SGPR", first * 4U, width) : missing_sgprs(width));
SGPR.write = lambda(number, value) (
    first = aligned_sgpr(number, width(value));
    if sgprs_exist(first, width(value)) then
        store("SGPR", first * 4U, value)
    endif);
missing_sgprs = lambda(width) (128'0U[0 +: width]);

TTMP.read = lambda(number, width) (TTMP[number * 32 +: 32]);
TTMP.write = lambda(number, value) (TTMP[number * 32 +: 32] = value)

@define
@isa cdna
@source the manual's rules for registers out of range
missing_sgprs = lambda(width) (load("SGPR", 0U, width))
