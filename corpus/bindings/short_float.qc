// The names and modifiers of the conversions to and from short floats.

@define
@isa cdna
@op V_CVT_?(PK_)F32_@(FP8|BF8)
@source the manual's table of SDWA fields
// The text picks the byte or half itself, and the other SDWA fields are ignored.
HAS_SDWA = 1'0U;
SDWA_SRC0_SEL = SRC0_SEL;
BYTE1 = 3'1U;
BYTE2 = 3'2U;
BYTE3 = 3'3U;
WORD1 = 3'5U

@define
@op V_CVT_SCALE* V_CVT_SR_* V_CVT_PK_@(FP8|BF8)_F32
@source the manuals' notes: these ignore OMOD and CLAMP
@reads OMOD CLAMP

@define
@isa rdna
@op V_CVT_?(PK_)F32_@(FP8|BF8)
@source the manual's chapter on conversions: these ignore OMOD and CLAMP
@reads OMOD CLAMP

// It takes ABS and NEG, though its text is untyped.
@define
@op V_CVT_F32_BF16
@operand S0 bf16

@define
@op V_CVT_SCALEF32_F16_FP8
CONVERTED_SMALL = LIKE_FP8

@define
@op V_CVT_SCALEF32_F16_BF8
CONVERTED_SMALL = LIKE_BF8
