// Hardware registers and relative moves.

@correction
@isa rdna3*
@op S_SETREG_B32
@reason The value is moved up to the field, but its mask is not.
@evidence edition: RDNA4 and CDNA4
@witness SIMM16=0x0901 S0=1 MODE=0x3c3 => MODE=0x3d3
@replaces 1fc05be594 284debb221
set_register_field(SIMM16, S0.u32)

@correction
@isa rdna3*
@op S_SETREG_IMM32_B32
@reason The value is moved up to the field, but its mask is not.
@evidence edition: RDNA4 and CDNA4
@witness SIMM16=0x0901 SIMM32=1 MODE=0x3c3 => MODE=0x3d3
@replaces 59052949d3 e85985260d
set_register_field(SIMM16, SIMM32.u32)
