// Conversions, and the multiplications with rules of their own.

@correction
@op V_CVT_@(FLOOR|FLR)_I32_F32
@reason A NaN gives the largest or the smallest integer, by its sign.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness rdna4:V_CVT_FLOOR_I32_F32 S0=0xffc00000 => D0=0x80000000
@replaces e9f83e5321 96b4ff92ee
D0.i32 = floor_to_i32(S0.f32)

@correction
@op V_CVT_@(NEAREST|RPI)_I32_F32
@reason The half is added exactly, and a NaN gives the largest or the smallest integer, by its sign.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness rdna4:V_CVT_NEAREST_I32_F32 S0=0x3effffff => D0=0
@replaces b61a88588e 416dca16a0
excess = ieee_add(S0.f32, -ieee_integral(S0.f32, DOWNWARD), NEAREST);
D0.i32 = floor_to_i32(S0.f32) + (excess >= 0.5F ? 1 : 0)

@correction
@isa rdna3
@op V_CVT_PK_RTZ_F16_F32
@reason Only a comment says that the rounding is toward zero.
@evidence edition: RDNA3.5
@witness S0=0x3f801fff S1=0x7f7fffff => D0=0x7bff3c00
@replaces d0adf6df26
D0 = { half_toward_zero(S1.f32), half_toward_zero(S0.f32) }

@correction
@op V_PACK_B32_F16
@reason A signalling NaN is quieted, as in arithmetic.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness S0=0x7c01 S1=0xfc00 => D0=0xfc007e01
@replaces d7a9884d06
D0 = { nan_passed(S1.f16), nan_passed(S0.f16) }

@correction
@op V_FMA_@(DX9_ZERO|LEGACY)_F32
@reason A zero factor gives a product of +0, which is then really added.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness V_FMA_DX9_ZERO_F32 S0=0 S1=0x7f800000 S2=0x80000000 => D0=0
@replaces 21c9105772 ef069c4bcb
D0.f32 = fma(dx9_factor(S0.f32, S1.f32), dx9_factor(S1.f32, S0.f32), S2.f32)

@correction
@op V_FMAC_@(DX9_ZERO|LEGACY)_F32
@reason With a zero factor the text gives a third source, which this instruction lacks. The product is +0, and is
@reason added to the destination.
@evidence inferred: V_FMA_DX9_ZERO_F32 as measured
@witness V_FMAC_DX9_ZERO_F32 S0=0 S1=0x7f800000 D0=2.0 => D0=0x40000000
@replaces b6d6d220ad 7d992e4cca
D0.f32 = fma(dx9_factor(S0.f32, S1.f32), dx9_factor(S1.f32, S0.f32), D0.f32)

@correction
@op V_MULLIT_F32
@reason The rule that zero times anything is zero is missing.
@evidence prose: the description
@witness S0=0 S1=0x7f800000 S2=1.0 => D0=0
@replaces 2cbbe594e1 2c147a1e64
lit = S1.f32 > -MAX_FLOAT_F32 && S2.f32 > 0.0F;
D0.f32 = lit ? dx9_factor(S0.f32, S1.f32) * dx9_factor(S1.f32, S0.f32) : -MAX_FLOAT_F32

@correction
@isa cdna
@op V_MAD_MIX_F32
@reason The product is not rounded before the addition.
@evidence prose: the chapter on packed math
@witness S0=0x3f800001 S1=0x3f7ffffe S2=0xbf800000 => D0=0xa8800000
@replaces babd44e4c5
D0.f32 = float_fma(mixed_source(0), mixed_source(1), mixed_source(2))

@correction
@op V_@(FMA|MAD)_MIXLO_F16
@reason The exact result is rounded once, straight to f16.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness rdna4:V_FMA_MIXLO_F16 S0=0x3f801000 S1=0x3f800000 S2=0x30000000 => D0=0x3c01
@replaces b7016fa0bd 5a0b710d78 4e222e81eb
D0[15 : 0].f16 = fma_to_half(mixed_source(0), mixed_source(1), mixed_source(2))

@correction
@op V_@(FMA|MAD)_MIXHI_F16
@reason The exact result is rounded once, straight to f16.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness rdna4:V_FMA_MIXHI_F16 S0=0x3f801000 S1=0x3f800000 S2=0x30000000 => D0=0x3c010000
@replaces 2f500ba55a b115e11d9c 35b3072eda
D0[31 : 16].f16 = fma_to_half(mixed_source(0), mixed_source(1), mixed_source(2))
