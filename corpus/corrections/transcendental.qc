// The transcendental instructions. prelude/transcendental_unit.qc computes what the cards give.

@correction
@op V_?(S_)RCP_F16
@reason The text does not say how the reciprocal is rounded. The card gives the nearest number, whatever MODE says.
@evidence assumed: captures exist only of V_RCP_F16 on gfx1100 and gfx1201
@measured gfx1100 gfx1201 V_RCP_F16
@witness V_RCP_F16 S0=0x4200 => D0=0x3555
@replaces 97dc923b02 7feb8b83a4
D0.f16 = card_rcp(S0.f16)

@correction
@op V_?(S_)RCP_F32 V_RCP_IFLAG_F32
@reason The card approximates the reciprocal, and can be one unit in the last place from the nearest number.
@evidence assumed: captures exist only of V_RCP_F32 on gfx1100 and gfx1201
@measured gfx1100 gfx1201 V_RCP_F32
@witness V_RCP_F32 S0=0x3f83ffff => D0=0x3f783e12
@replaces c016eec2e4 d43b9356bb f1a8b349b8 0f950cd49b
D0.f32 = card_rcp(S0.f32)

@correction
@op V_RCP_F64
@reason The card approximates the reciprocal, to as few as 24 bits.
@evidence measured: gfx1100 and gfx1201
@witness S0=0x4414164d9f767c45 => D0=0x3bc97d2cffa40000
@replaces 7df17415b3
D0.f64 = card_rcp(S0.f64)

@correction
@op V_?(S_)RSQ_F16
@reason Dividing by a rounded root can be wrong by more than one unit in the last place. The card rounds once.
@evidence assumed: captures exist only of V_RSQ_F16 on gfx1100 and gfx1201
@measured gfx1100 gfx1201 V_RSQ_F16
@witness V_RSQ_F16 S0=0x3c01 => D0=0x3bff
@replaces 46bf08e3c9 cd70e2ef10
D0.f16 = card_rsq(S0.f16)

@correction
@op V_?(S_)RSQ_F32
@reason The card approximates the reciprocal root, and can be one unit in the last place from the nearest number.
@evidence assumed: captures exist only of V_RSQ_F32 on gfx1100 and gfx1201
@measured gfx1100 gfx1201 V_RSQ_F32
@witness V_RSQ_F32 S0=0x3f8040c4 => D0=0x3f7fbf55
@replaces 8f08e0c136 c907880636
D0.f32 = card_rsq(S0.f32)

@correction
@op V_RSQ_F64
@reason The card approximates the reciprocal root, to as few as 24 bits.
@evidence measured: gfx1100 and gfx1201
@witness S0=0x3fffffffffffffff => D0=0x3fe6a09e6b740000
@replaces 2e03478760
D0.f64 = card_rsq(S0.f64)

@correction
@op V_?(S_)SQRT_F16
@reason The text does not say how the root is rounded. The card gives the nearest number, whatever MODE says.
@evidence assumed: captures exist only of V_SQRT_F16 on gfx1100 and gfx1201
@measured gfx1100 gfx1201 V_SQRT_F16
@witness V_SQRT_F16 S0=0x4000 => D0=0x3da8
@replaces 797873f1a6 a741d8cbd4
D0.f16 = card_sqrt(S0.f16)

@correction
@op V_?(S_)SQRT_F32
@reason The card approximates the root, and can be one unit in the last place from the nearest number.
@evidence assumed: captures exist only of V_SQRT_F32 on gfx1100 and gfx1201
@measured gfx1100 gfx1201 V_SQRT_F32
@witness V_SQRT_F32 S0=0x3f7a2707 => D0=0x3f7d0f30
@replaces ddea3e5405 0097feb1fa
D0.f32 = card_sqrt(S0.f32)

@correction
@op V_SQRT_F64
@reason The card approximates the root, to as few as 24 bits.
@evidence measured: gfx1100 and gfx1201
@witness S0=0x3ff0000000000001 => D0=0x3ff0000004000000
@replaces 28c56120a1
D0.f64 = card_sqrt(S0.f64)

@correction
@op V_?(S_)EXP_F16
@reason The text does not say how the power is rounded. The card gives the nearest number, whatever MODE says.
@evidence assumed: captures exist only of V_EXP_F16 on gfx1100 and gfx1201
@measured gfx1100 gfx1201 V_EXP_F16
@witness V_EXP_F16 S0=0x11c5 => D0=0x00003c01
@replaces 0e90332600 4aee280461
D0.f16 = card_exp(S0.f16)

@correction
@op V_?(S_)EXP_F32
@reason The card approximates the power, and can be one unit in the last place from the nearest number.
@evidence assumed: captures exist only of V_EXP_F32 on gfx1100 and gfx1201
@measured gfx1100 gfx1201 V_EXP_F32
@witness V_EXP_F32 S0=0xb37fffff => D0=0x3f800000
@replaces 02d88c7d8b c2c37c2b5c
D0.f32 = card_exp(S0.f32)

@correction
@op V_?(S_)LOG_F16
@reason The text does not say how the logarithm is rounded. The card gives the nearest number, whatever MODE says.
@evidence assumed: captures exist only of V_LOG_F16 on gfx1100 and gfx1201
@measured gfx1100 gfx1201 V_LOG_F16
@witness V_LOG_F16 S0=0x4200 => D0=0x3e57
@replaces f910340fff b162987a9f
D0.f16 = card_log(S0.f16)

@correction
@op V_?(S_)LOG_F32
@reason The card approximates the logarithm, and can be one unit in the last place from the nearest number.
@evidence assumed: captures exist only of V_LOG_F32 on gfx1100 and gfx1201
@measured gfx1100 gfx1201 V_LOG_F32
@witness V_LOG_F32 S0=0x3f7c0001 => D0=0xbcba1f46
@replaces ae36e1fe4e 8e7cf0f234
D0.f32 = card_log(S0.f32)

@correction
@op V_SIN_F16
@reason Rounding the angle to radians loses its place in the turn. The card removes whole turns first, and then approximates.
@evidence measured: gfx1100 and gfx1201
@witness S0=0x1220 => D0=0x00001cd0
@replaces ed3f2e7e97 5e626945ff
D0.f16 = card_sin(S0.f16)

@correction
@op V_SIN_F32
@reason Rounding the angle to radians loses its place in the turn. The card removes whole turns first, and then approximates.
@evidence measured: gfx1100 and gfx1201
@witness S0=0x7fffff => D0=0x01c90fd3
@replaces c634da06e5 6bed70dca6
D0.f32 = card_sin(S0.f32)

@correction
@op V_COS_F16
@reason Rounding the angle to radians loses its place in the turn. The card removes whole turns first, and then approximates.
@evidence measured: gfx1100 and gfx1201
@witness S0=0x33ee => D0=0x00002312
@replaces bc654999c8 d221c8f7eb
D0.f16 = card_cos(S0.f16)

@correction
@op V_COS_F32
@reason Rounding the angle to radians loses its place in the turn. The card removes whole turns first, and then approximates.
@evidence measured: gfx1100 and gfx1201
@witness S0=0x39bfffff => D0=0x3f7fffd3
@replaces d5d568a2e4 d9f87ddf3a
D0.f32 = card_cos(S0.f32)

@correction
@op V_TRIG_PREOP_F64
@reason The text keeps the last bits of the shifted constant, not those that cross the point, and takes them from an
@reason f64 that has too few. It also leaves out the rounding toward zero.
@evidence prose: the description; LLVM folds the same values, as far as its own table goes
@witness S0=1.0 S1=0 => D0=0x3fe45f306dc9c882
@witness S0=1.0 S1=1 => D0=0x3c94a7f09d5f47d4
@replaces a62aba04d8 d6c6b129b4
field = exponent(S0.f64);
skipped = 53 * 32'I(S1.u32[4 : 0]) + (field > 1077 ? field - 1077 : 0);
segment = (TWO_OVER_PI << skipped)[1215 : 1163];
upper = ieee_convert(0.0, segment[52 : 32], NEAREST);
whole = ieee_fma(upper, 0x1p+32, ieee_convert(0.0, segment[31 : 0], NEAREST), NEAREST);
result = ieee_scale(whole, (field >= 1968 ? 75 : -53) - skipped, TOWARD_ZERO);
D0.f64 = keeps_outputs(result) ? result : flush(result)
