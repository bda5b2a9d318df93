// Rounding to an integer, and taking a float apart or putting it together.

@correction
@op [SV]_RNDNE_F16
@reason Adding one half rounds, so some results are off by one, and a negative zero is lost.
@evidence prose: the description
@witness V_RNDNE_F16 S0=-0.25 => D0=0x8000
@replaces 0fe30e28ef
D0.f16 = integral(S0.f16, NEAREST)

@correction
@op [SV]_RNDNE_F32
@reason Adding one half rounds, so some results are off by one, and a negative zero is lost.
@evidence prose: the description
@witness V_RNDNE_F32 S0=-0.25 => D0=0x80000000
@replaces 616503c5f4 d63ce447fe
D0.f32 = integral(S0.f32, NEAREST)

@correction
@op [SV]_RNDNE_F64
@reason Adding one half rounds, so some results are off by one, and a negative zero is lost.
@evidence prose: the description
@witness V_RNDNE_F64 S0=-0.25 => D0=0x8000000000000000
@replaces 4e97ced57f
D0.f64 = integral(S0.f64, NEAREST)

@correction
@op V_FRACT_F16
@reason The result stays below 1, and is +0 for an integer in every rounding mode.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness S0=0x8400 => D0=0x3bff
@replaces 6c13a99107
D0.f16 = fractional_part(S0.f16)

@correction
@op V_FRACT_F32
@reason The result stays below 1, and is +0 for an integer in every rounding mode.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness S0=0xb0000000 => D0=0x3f7fffff
@replaces 40b02c0bea 4549dcee9b
D0.f32 = fractional_part(S0.f32)

@correction
@op V_FRACT_F64
@reason The result stays below 1, and is +0 for an integer in every rounding mode.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness S0=0x8010000000000000 => D0=0x3fefffffffffffff
@replaces 31ebbfe4e3
D0.f64 = fractional_part(S0.f64)

@correction
@op V_FREXP_MANT_F16
@reason A signalling NaN is quieted, as in arithmetic.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness S0=0x7c01 => D0=0x7e01
@replaces 3bc9c2fbe8
D0.f16 = nan_passed(mantissa(S0.f16))

@correction
@op V_FREXP_MANT_F32
@reason A signalling NaN is quieted, as in arithmetic.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness S0=0x7f800001 => D0=0x7fc00001
@replaces 8b262f7e52 45155028d6
D0.f32 = nan_passed(mantissa(S0.f32))

@correction
@op V_FREXP_MANT_F64
@reason A signalling NaN is quieted, as in arithmetic.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness S0=0x7ff0000000000001 => D0=0x7ff8000000000001
@replaces 0154b6e6fa
D0.f64 = nan_passed(mantissa(S0.f64))

@correction
@op V_FREXP_EXP_I16_F16
@reason The raw exponent field is wrong for a zero and for a denormal.
@evidence prose: the note that this is C's frexp
@witness S0=0 => D0=0
@witness S0=0x1 => D0=0xffe9
@replaces 32dd77913d
D0.i16 = frexp_exponent(S0.f16)

@correction
@op V_FREXP_EXP_I32_F32
@reason The raw exponent field is wrong for a zero and for a denormal.
@evidence prose: the note that this is C's frexp
@witness S0=0 => D0=0
@witness S0=0x1 => D0=0xffffff6c
@replaces 1940ef3c71 f8c3bd3424
D0.i32 = frexp_exponent(S0.f32)

@correction
@op V_FREXP_EXP_I32_F64
@reason The raw exponent field is wrong for a zero and for a denormal.
@evidence prose: the note that this is C's frexp
@witness S0=0 => D0=0
@witness S0=0x1 => D0=0xfffffbcf
@replaces 1ab131fe88 d9bf49c2ba
D0.i32 = frexp_exponent(S0.f64)

@correction
@op V_LDEXP_F16
@reason The power of two can overflow or vanish by itself where the product does not.
@evidence prose: the note that this is C's ldexp
@witness S0=0x0400 S1=16 => D0=0x4400
@replaces be63e510cb
D0.f16 = ldexp(S0.f16, S1.i16)

@correction
@op V_LDEXP_F32
@reason The power of two can overflow or vanish by itself where the product does not.
@evidence prose: the note that this is C's ldexp
@witness S0=0x00800000 S1=128 => D0=0x40800000
@replaces b5ba607fe7 2267bde3c8
D0.f32 = ldexp(S0.f32, S1.i32)

@correction
@op V_LDEXP_F64
@reason The power of two can overflow or vanish by itself where the product does not.
@evidence prose: the note that this is C's ldexp
@witness S0=0x0010000000000000 S1=1024 => D0=0x4010000000000000
@replaces 1c74dfec45 88d0ae1b14
D0.f64 = ldexp(S0.f64, S1.i32)
