// The halves of a dual instruction. Each does what the instruction of the same name does alone.

@correction
@isa gfx11
@op V_DUAL_FMAC_F32
@reason There is no pseudocode.
@evidence prose
@witness S0=2.0 S1=3.0 D0=1.0 => D0=0x40e00000
@replaces none
D0.f32 = v_fma_f32(S0.f32, S1.f32, D0.f32)

@correction
@isa gfx11
@op V_DUAL_FMAAK_F32
@reason There is no pseudocode.
@evidence prose
@witness S0=2.0 S1=3.0 SIMM32=1.0 => D0=0x40e00000
@replaces none
D0.f32 = v_fma_f32(S0.f32, S1.f32, SIMM32.f32)

@correction
@isa gfx11
@op V_DUAL_FMAMK_F32
@reason There is no pseudocode.
@evidence prose
@witness S0=2.0 S1=3.0 SIMM32=1.0 => D0=0x40a00000
@replaces none
D0.f32 = v_fma_f32(S0.f32, SIMM32.f32, S1.f32)

@correction
@isa gfx11
@op V_DUAL_MUL_F32
@reason There is no pseudocode.
@evidence prose
@witness S0=2.0 S1=3.0 => D0=0x40c00000
@replaces none
D0.f32 = v_mul_f32(S0.f32, S1.f32)

@correction
@isa gfx11
@op V_DUAL_ADD_F32
@reason There is no pseudocode.
@evidence prose
@witness S0=2.0 S1=3.0 => D0=0x40a00000
@replaces none
D0.f32 = v_add_f32(S0.f32, S1.f32)

@correction
@isa gfx11
@op V_DUAL_SUB_F32
@reason There is no pseudocode.
@evidence prose
@witness S0=2.0 S1=3.0 => D0=0xbf800000
@replaces none
D0.f32 = v_sub_f32(S0.f32, S1.f32)

@correction
@isa gfx11
@op V_DUAL_SUBREV_F32
@reason There is no pseudocode.
@evidence prose
@witness S0=2.0 S1=3.0 => D0=0x3f800000
@replaces none
D0.f32 = v_subrev_f32(S0.f32, S1.f32)

@correction
@isa gfx11
@op V_DUAL_MAX_F32
@reason There is no pseudocode.
@evidence prose
@witness S0=2.0 S1=3.0 => D0=0x40400000
@replaces none
D0.f32 = v_max_f32(S0.f32, S1.f32)

@correction
@isa gfx11
@op V_DUAL_MIN_F32
@reason There is no pseudocode.
@evidence prose
@witness S0=2.0 S1=3.0 => D0=0x40000000
@replaces none
D0.f32 = v_min_f32(S0.f32, S1.f32)

@correction
@isa gfx11
@op V_DUAL_MUL_DX9_ZERO_F32
@reason There is no pseudocode.
@evidence prose
@witness S0=0 S1=0x7f800000 => D0=0
@replaces none
D0.f32 = v_mul_dx9_zero_f32(S0.f32, S1.f32)

@correction
@isa gfx11
@op V_DUAL_MOV_B32
@reason There is no pseudocode.
@evidence prose
@witness S0=7 => D0=7
@replaces none
D0.b32 = v_mov_b32(S0.b32)

@correction
@isa gfx11
@op V_DUAL_CNDMASK_B32
@reason There is no pseudocode.
@evidence prose
@witness S0=7 S1=8 VCC=1 => D0=8
@replaces none
D0.b32 = VCC[laneId] ? S1.b32 : S0.b32

@correction
@isa gfx11
@op V_DUAL_ADD_NC_U32
@reason There is no pseudocode.
@evidence prose
@witness S0=3 S1=6 => D0=9
@replaces none
D0.u32 = v_add_nc_u32(S0.u32, S1.u32)

@correction
@isa gfx11
@op V_DUAL_LSHLREV_B32
@reason There is no pseudocode.
@evidence prose
@witness S0=3 S1=6 => D0=48
@replaces none
D0.u32 = v_lshlrev_b32(S0.u32, S1.u32)

@correction
@isa gfx11
@op V_DUAL_AND_B32
@reason There is no pseudocode.
@evidence prose
@witness S0=3 S1=6 => D0=2
@replaces none
D0.u32 = v_and_b32(S0.u32, S1.u32)
