// The operands of the instructions that move data between lanes, and of interpolation.

// These texts index the register file with their fields.
@define
@op DS_PERMUTE_B32 DS_BPERMUTE_*
ADDR = VADDR_NUMBER;
DATA0 = DATA_NUMBER;
VDST = D0_NUMBER;
OFFSET = OFFSET[15 : 0].u16

// The parameters are typed only once they have come from another lane.
@define
@format VINTERP
@operand S0 S2 f32

@define
@op V_INTERP_P10?(_RTZ)_F16_F32
@operand S0 S2 f16

@define
@op V_INTERP_P2?(_RTZ)_F16_F32
@operand S0 f16

@define
@op V_INTERP_*_RTZ_*
@source the descriptions of these instructions
rounding = lambda(x) (TOWARD_ZERO)

@define
@op @(LDS|DS)_@(PARAM|DIRECT)_LOAD
@source the descriptions of these instructions
IS_VECTOR = 1'1U;
LANE_ENABLED = QUAD_ENABLED
