// Conversions to and from short floats.

@correction
@op V_CVT_SR_FP8_F32
@reason The text loses the carry out of the fraction, and then rounds to nearest where the card truncates.
@evidence measured: gfx1201
@witness cdna4: S0=0x3ff80000 S1=0x80000000 D0=0x11223344 OPSEL=4 => D0=0x11224044
@witness cdna3: S0=0x3ff80000 S1=0x80000000 D0=0x11223344 OPSEL=4 => D0=0x11224844
@replaces 8e66a46876
D0.b32[OPSEL[3 : 2] * 8U +: 8] = to_short_float_at_random(LIKE_FP8, S0.f32, S1.u32)

@correction
@op V_CVT_SR_BF8_F32
@reason The text loses the carry out of the fraction, and then rounds to nearest where the card truncates.
@evidence measured: gfx1201
@witness cdna4: S0=0x3ff00000 S1=0x80000000 D0=0x11223344 OPSEL=12 => D0=0x40223344
@witness cdna3: S0=0x3ff00000 S1=0x80000000 D0=0x11223344 OPSEL=12 => D0=0x44223344
@replaces 8d9b3460e9
D0.b32[OPSEL[3 : 2] * 8U +: 8] = to_short_float_at_random(LIKE_BF8, S0.f32, S1.u32)

@correction
@op V_CVT_SCALEF32_F16_@(FP8|BF8)
@reason The text overwrites the whole register, where OPSEL should choose one half and keep the other.
@evidence prose: a comment in the text; LLVM passes the old value in
@witness V_CVT_SCALEF32_F16_FP8 S0=0x3800 S1=2.0 D0=0x11112222 OPSEL=9 => D0=0x40002222
@witness V_CVT_SCALEF32_F16_BF8 S0=0x3c S1=0.5 D0=0x11112222 => D0=0x11113800
@operand S0 D0 b32
@replaces ddcb8a7f9f 165a9396c3
code = as(CONVERTED_SMALL, S0.b32[OPSEL[1 : 0] * 8U +: 8]);
D0.b32[OPSEL[3] * 16U +: 16] = from_small_scaled(16'0.0, code, exponent(S1.f32))

@amendment normalised-high-half
@isa cdna
@op V_CVT_NORM_[IU]16_F16
@reason The manual does not list these among the instructions that take OPSEL. With bit 3, the card writes the high half
@reason and keeps the low.
@evidence inferred: from gfx942
@measured gfx942
@witness V_CVT_NORM_U16_F16 S0=0x3c00 D0=0x11112222 OPSEL=8 => D0=0xffff2222
finish_result = lambda(value, index, element, count, old) (
    OPSEL[3] ? { value[15 : 0], old[15 : 0] } : { 16'0U, value[15 : 0] })
