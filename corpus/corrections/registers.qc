// Hardware registers and relative moves.

@correction
@isa gfx11
@op S_SETREG_B32
@reason The value is moved up to the field, but its mask is not.
@evidence edition: RDNA4 and CDNA4
@witness SIMM16=0x0901 S0=1 MODE=0x3c3 => MODE=0x3d3
@replaces 1fc05be594 284debb221
set_register_field(SIMM16, S0.u32)

@correction
@isa gfx11
@op S_SETREG_IMM32_B32
@reason The value is moved up to the field, but its mask is not.
@evidence edition: RDNA4 and CDNA4
@witness SIMM16=0x0901 SIMM32=1 MODE=0x3c3 => MODE=0x3d3
@replaces 59052949d3 e85985260d
set_register_field(SIMM16, SIMM32.u32)

@correction
@op V_MOVRELS_B32
@reason The sum of the register number and M0 wraps in the text. The rules for registers out of range say that an
@reason index above 255 is out of range.
@evidence prose
@witness S0_NUMBER=5 M0=0xffffffff VGPR[0][4]=7 VGPR[0][0]=9 D0_NUMBER=1 => D0=9
@replaces 08d36266c7 af045bf2ae
D0.b32 = indexed_source(indexed_vgpr(SRC0, M0))

@correction
@op V_MOVRELD_B32
@reason The sum of the register number and M0 wraps in the text. The rules for registers out of range say that an
@reason index above 255 is out of range.
@evidence prose
@witness D0_NUMBER=5 M0=0xffffffff S0=7 => VGPR[0][4]=0
@witness D0_NUMBER=5 M0=2 S0=7 => VGPR[0][7]=7
@replaces 6b2a215c5f 471e848040
VGPR[laneId][indexed_vgpr(DST, M0)] = S0.b32

@correction
@op V_MOVRELSD_B32
@reason The sum of the register number and M0 wraps in the text. The rules for registers out of range say that an
@reason index above 255 is out of range.
@evidence prose
@witness S0_NUMBER=9 D0_NUMBER=5 M0=0xffffffff VGPR[0][8]=7 => VGPR[0][4]=0
@replaces ed5e26031c e51bac1179
VGPR[laneId][indexed_vgpr(DST, M0)] = indexed_source(indexed_vgpr(SRC0, M0))

@correction
@op V_MOVRELSD_2_B32
@reason The text names its own lane, which leaves no room for DPP. The table of what takes DPP allows it.
@evidence prose
@witness S0_NUMBER=9 D0_NUMBER=5 M0=0x20001 EXTENSION=2 DPP_CTRL=3 FI=1 VGPR[3][10]=7 => VGPR[0][7]=7
@replaces c45e98f68f 266f6b0d66
VGPR[laneId][indexed_vgpr(DST, M0[25 : 16])] = indexed_source(indexed_vgpr(SRC0, M0[9 : 0]))

@correction
@op V_SWAPREL_B32
@reason With one register out of range, the text still writes the other. The rules for registers out of range say
@reason that nothing is written.
@evidence prose
@witness S0_NUMBER=9 D0_NUMBER=5 M0=0x300 VGPR[0][5]=7 => VGPR[0][5]=7
@witness S0_NUMBER=9 D0_NUMBER=5 M0=0x10002 VGPR[0][6]=7 VGPR[0][11]=8 => VGPR[0][6]=8 VGPR[0][11]=7
@replaces 6e91560635 84ae67d581
first = indexed_vgpr(SRC0, M0[9 : 0]);
second = indexed_vgpr(DST, M0[25 : 16]);
if first < 256U && second < 256U then
    pair = { VGPR[laneId][first], VGPR[laneId][second] };
    VGPR[laneId][first] = pair[31 : 0];
    VGPR[laneId][second] = pair[63 : 32]
endif
