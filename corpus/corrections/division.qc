// The steps of a division. prelude/float_division.qc has their rules.

@correction
@op V_DIV_SCALE_F32
@reason Most inputs leave the result unwritten, every lane but the first loses its flag, and the tests for a tiny
@reason quotient and a huge denominator are not the card's.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness S0=0x30800000 S1=0x62800000 S2=0x30800000 => D0=0x50800000 VCC=1
@witness S0=3.0 S1=2.0 S2=3.0 => D0=0x40400000 VCC=0
@replaces 26af2cb357 88f62bf83a
VCC[laneId] = quotient_needs_scaling(S1.f32, S2.f32);
D0.f32 = division_scaled(S0.f32, S1.f32, S2.f32)

@correction
@op V_DIV_SCALE_F64
@reason Most inputs leave the result unwritten, every lane but the first loses its flag, and the tests for a tiny
@reason quotient and a huge denominator are not the card's.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness S0=3.0 S1=2.0 S2=3.0 => D0=0x4008000000000000 VCC=0
@replaces 4bbaf1f5ac
VCC[laneId] = quotient_needs_scaling(S1.f64, S2.f64);
D0.f64 = division_scaled(S0.f64, S1.f64, S2.f64)

@correction
@op V_DIV_FMAS_F32
@reason The scale is twice as many powers of two as printed, goes down as well as up, and comes before the rounding.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness S0=0 S1=0 S2=1.0 VCC=1 => D0=0x1f800000
@replaces 3e79fd08fa 5d3d3856a4
D0.f32 = division_fma(S0.f32, S1.f32, S2.f32, VCC[laneId])

@correction
@op V_DIV_FMAS_F64
@reason The scale is twice as many powers of two as printed, goes down as well as up, and comes before the rounding.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness S0=0 S1=0 S2=1.0 VCC=1 => D0=0x37f0000000000000
@replaces 000bd94d29
D0.f64 = division_fma(S0.f64, S1.f64, S2.f64, VCC[laneId])

@correction
@op V_DIV_FIXUP_F16
@reason A quotient that overflowed to a NaN is not replaced, a denormal quotient must not be flushed, and a NaN
@reason operand is quieted only as MODE says.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness S0=0x7e00 S1=0x0400 S2=0x7800 => D0=0x7c00
@operand S0 f16
@replaces 372a95902c
D0.f16 = division_fixed(16'F(S0.b16), S1.f16, S2.f16)

@correction
@op V_DIV_FIXUP_F32
@reason A quotient that overflowed to a NaN is not replaced, a denormal quotient must not be flushed, and a NaN
@reason operand is quieted only as MODE says.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness S0=0x7fc00000 S1=0x00800000 S2=0x7f000000 => D0=0x7f800000
@operand S0 f32
@replaces ee43fa261a 583ebd8a88
D0.f32 = division_fixed(32'F(S0.b32), S1.f32, S2.f32)

@correction
@op V_DIV_FIXUP_F64
@reason A quotient that overflowed to a NaN is not replaced, a denormal quotient must not be flushed, and a NaN
@reason operand is quieted only as MODE says.
@evidence measured: gfx1100 and gfx1201; assumed for other cards
@witness S0=0x7ff8000000000000 S1=0x0010000000000000 S2=0x7fe0000000000000 => D0=0x7ff0000000000000
@operand S0 f64
@replaces ffb0e26eec
D0.f64 = division_fixed(64'F(S0.b64), S1.f64, S2.f64)

@correction
@op V_DIV_FIXUP_LEGACY_F16
@reason A quotient that overflowed to a NaN is not replaced, a denormal quotient must not be flushed, and a NaN
@reason operand is quieted only as MODE says.
@evidence inferred: V_DIV_FIXUP_F16 as measured
@witness S0=0x7e00 S1=0x0400 S2=0x7800 D0=0x12345678 => D0=0x7c00
@operand S0 f16
@replaces c26d7da2ca
D0 = in_legacy_half(division_fixed(16'F(S0.b16), S1.f16, S2.f16))
