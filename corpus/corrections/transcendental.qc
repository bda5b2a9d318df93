// Sines, cosines and reciprocal roots. prelude/float_transcendental.qc computes them.

@correction
@op V_SIN_F16
@reason Rounding the angle to radians loses its place in the turn. Whole turns are removed first, exactly.
@evidence prose: the examples, and the note that any input is allowed
@witness S0=0x7bff => D0=0
@replaces ed3f2e7e97 5e626945ff
D0.f16 = sine_of_turns(S0.f16)

@correction
@op V_SIN_F32
@reason Rounding the angle to radians loses its place in the turn. Whole turns are removed first, exactly.
@evidence prose: the examples, and the note that any input is allowed
@witness S0=0x7f7fffff => D0=0
@replaces c634da06e5 6bed70dca6
D0.f32 = sine_of_turns(S0.f32)

@correction
@op V_COS_F16
@reason Rounding the angle to radians loses its place in the turn. Whole turns are removed first, exactly.
@evidence prose: the examples, and the note that any input is allowed
@witness S0=0x7bff => D0=0x3c00
@replaces bc654999c8 d221c8f7eb
D0.f16 = cosine_of_turns(S0.f16)

@correction
@op V_COS_F32
@reason Rounding the angle to radians loses its place in the turn. Whole turns are removed first, exactly.
@evidence prose: the examples, and the note that any input is allowed
@witness S0=0x7f7fffff => D0=0x3f800000
@replaces d5d568a2e4 d9f87ddf3a
D0.f32 = cosine_of_turns(S0.f32)

@correction
@op V_?(S_)RSQ_F16
@reason Dividing by a rounded root can be wrong by more than one unit in the last place.
@evidence prose: the stated accuracy
@witness V_RSQ_F16 S0=0x3c01 => D0=0x3bff
@replaces 46bf08e3c9 cd70e2ef10
D0.f16 = reciprocal_root(S0.f16)

@correction
@op V_?(S_)RSQ_F32
@reason Dividing by a rounded root can be wrong by more than one unit in the last place.
@evidence prose: the stated accuracy
@witness V_RSQ_F32 S0=0x3f80b249 => D0=0x3f7f4e70
@replaces 8f08e0c136 c907880636
D0.f32 = reciprocal_root(S0.f32)

@correction
@op V_RSQ_F64
@reason Dividing by a rounded root can be wrong by more than one unit in the last place.
@evidence inferred: the narrower forms
@witness S0=0x3ff0000000000001 => D0=0x3fefffffffffffff
@replaces 2e03478760
D0.f64 = reciprocal_root(S0.f64)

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
