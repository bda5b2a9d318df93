// Registers whose number is computed, as in a relative move. They are reached like memory.

@define
@source the manuals' rules for registers out of range
// VGPR[lane][number] comes here unless the number is an operand's own. A source out of range reads v0.
vgpr_address = lambda(lane, number) ((number * 64U + lane % 64U) * 4U);
read_vgpr = lambda(lane, number) (load("VGPR", vgpr_address(lane, number < 256U ? number : 0U), 32));
write_vgpr = lambda(lane, number, value) (
    if number < 256U then
        store("VGPR", vgpr_address(lane, number), value)
    endif)
