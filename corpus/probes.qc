// Small instructions of our own by which `qcode diff` compares the modifiers and MODE fields of two ISAs. Each
// is proved under both ISAs' rules, with the fields of @open at every value.

@probe MODE's rounding and denormal fields, and FP16_OVFL
D0[31 : 0].f32 = fma(S0.f32, S1.f32, S2.f32);
D0[47 : 32].f16 = S0.f16 * S1.f16

@probe MODE.IEEE, which makes results quiet
@open IEEE
D0.f32 = S0.f32 + S1.f32

@probe ABS and NEG
@open ABS NEG
D0.f32 = S0.f32 * S1.f32

@probe OMOD
@open OMOD IEEE
D0.f32 = trunc(S0.f32) == 0.0F ? 0.0F : 3.0F

@probe CLAMP on floats, and MODE.DX10_CLAMP
@open CLAMP
D0.f32 = S0.f32 + S1.f32

@probe The other half of a 16-bit result
D0.u16 = S0.u16 + S1.u16

@probe OPSEL on 16-bit sources
@open OPSEL
D0.u32 = { S1.u16, S0.u16 }

@probe DPP and SDWA
@open EXTENSION DPP_CTRL ROW_MASK BANK_MASK BOUND_CTRL FI SRC0_SEL SRC1_SEL SEXT DST_SEL DST_UNUSED
D0.u32 = S0.u32 + S1.u32
