// Interpolation of pixel parameters. Lanes 0, 1 and 2 of each quad hold P0, P10 and P20.

@correction
@isa rdna3
@op V_INTERP_P10_F32
@reason The text takes a bit of a source where it means a lane of the quad, and by a name that is never defined. It
@reason also rounds the product.
@evidence edition: RDNA3.5
@witness rdna3: laneId=6 S0[5]=2.0 S1=3.0 S2[4]=1.0 => D0=0x40e00000
@replaces 344cb38b9c
D0.f32 = fma(from_quad(S0.b32, 1U).f32, S1.f32, from_quad(S2.b32, 0U).f32)

@correction
@isa rdna3
@op V_INTERP_P2_F32
@reason The text takes a bit of a source where it means a lane of the quad, and by a name that is never defined.
@evidence edition: RDNA3.5
@witness rdna3: laneId=7 S0[6]=2.0 S1=3.0 S2=1.0 => D0=0x40e00000
@replaces bcec1bee3a
D0.f32 = fma(from_quad(S0.b32, 2U).f32, S1.f32, S2.f32)

@correction
@isa rdna3
@op V_INTERP_P10_F16_F32 V_INTERP_P10_RTZ_F16_F32
@reason The text takes a bit of a source where it means a lane of the quad, and by a name that is never defined. It
@reason also rounds the product. The form that rounds toward zero has no pseudocode.
@evidence edition: RDNA3.5
@witness rdna3:V_INTERP_P10_F16_F32 S0[1]=0x40000000 OPSEL=1 S1=3.0 S2=0x3c00 => D0=0x40e00000
@witness rdna3:V_INTERP_P10_RTZ_F16_F32 S0[1]=0x3c00 S1=0xb0000000 S2=0x3c00 => D0=0x3f7fffff
@replaces 61d12f6b28 none
D0.f32 = first_half_step(S0.b32, S1.f32, S2.b32)

@correction
@isa rdna3
@op V_INTERP_P2_F16_F32 V_INTERP_P2_RTZ_F16_F32
@reason The text takes a bit of a source where it means a lane of the quad, and by a name that is never defined. It
@reason also rounds the product. The form that rounds toward zero has no pseudocode.
@evidence edition: RDNA3.5
@witness rdna3:V_INTERP_P2_F16_F32 S0[2]=0x4000 S1=3.0 S2=1.0 => D0=0x4700
@witness rdna3:V_INTERP_P2_RTZ_F16_F32 S0[2]=0x3c00 S1=0xb0000000 S2=1.0 => D0=0x3bff
@replaces dfdad5bedc none
D0.f16 = second_half_step(S0.b32, S1.f32, S2.f32)

@correction
@op @(LDS|DS)_PARAM_LOAD
@reason There is no pseudocode.
@evidence prose
@witness rdna3:LDS_PARAM_LOAD laneId=4 M0=0x10080 ATTR=1 ATTR_CHAN=2 LDS[0x128]=7 D0[7]=9 => D0[5]=7 D0[7]=0
@witness rdna4:DS_PARAM_LOAD LDS[0x20]=7 => D0[2]=7
@replaces none
member = 32'U(laneId) & 3U;
D0.b32 = member == 3U ? 0U : parameter_word(member)

@correction
@op @(LDS|DS)_DIRECT_LOAD
@reason There is no pseudocode.
@evidence prose
@witness rdna3:LDS_DIRECT_LOAD M0=0x40010 LDS[0x10]=0x1280 => D0=0xffffff80 D0[3]=0xffffff80 D0[4]=0
@witness rdna4:DS_DIRECT_LOAD M0=0x10010 LDS[0x10]=0x12348000 => D0=0x8000
@replaces none
word = lds_read(M0 & 0xfffcU, 32);
spare = M0[17] ? 0U : M0[16] ? 16U : 24U;
D0.b32 = M0[18] ? 32'U(32'I(word << spare) >> spare) : word << spare >> spare

@correction
@isa rdna3.5 gfx12
@op V_INTERP_P2_RTZ_F16_F32
@reason The text leaves its result as an f32, though this is the f16 instruction with another rounding.
@evidence prose
@witness S0[2]=0x3c00 S1=0xb0000000 S2=1.0 => D0=0x3bff
@replaces 307c93b4c4
D0.f16 = second_half_step(S0.b32, S1.f32, S2.f32)
