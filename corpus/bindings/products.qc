// What the name of a dot or matrix product says: the formats of its factors and of its sums.

@define
@op V_@(DOT|DUAL_DOT|WMMA|SWMMAC|MFMA|SMFMAC)*_F16
A_FACTOR = B_FACTOR = 16'0.0

@define
@op V_@(DOT|DUAL_DOT|WMMA|SWMMAC|MFMA|SMFMAC)*_BF16
A_FACTOR = B_FACTOR = LIKE_BF16

@define
@op V_MFMA_*_XF32
A_FACTOR = B_FACTOR = 0.0F

@define
@op V_@(DOT|DUAL_DOT|WMMA|SWMMAC|MFMA|SMFMAC)*_@(FP8_??8|F8F6F4)
A_FACTOR = LIKE_FP8

@define
@op V_@(DOT|DUAL_DOT|WMMA|SWMMAC|MFMA|SMFMAC)*_BF8_??8
A_FACTOR = LIKE_BF8

@define
@op V_@(DOT|DUAL_DOT|WMMA|SWMMAC|MFMA|SMFMAC)*_@(FP8|F8F6F4)
B_FACTOR = LIKE_FP8

@define
@op V_@(DOT|DUAL_DOT|WMMA|SWMMAC|MFMA|SMFMAC)*_BF8
B_FACTOR = LIKE_BF8

@define
@op V_@(DOT|DUAL_DOT|WMMA|SWMMAC|MFMA|SMFMAC)*_I?(U)8
A_FACTOR = B_FACTOR = 8'0

@define
@op V_@(DOT|DUAL_DOT|WMMA|SWMMAC|MFMA|SMFMAC)*_IU4
A_FACTOR = B_FACTOR = 4'0

@define
@op V_@(DOT|DUAL_DOT|WMMA|SWMMAC|MFMA|SMFMAC)*_F32_*
SUM_ELEMENT = 0.0F

@define
@op V_@(DOT|DUAL_DOT|WMMA|SWMMAC|MFMA|SMFMAC)*_F64_*
SUM_ELEMENT = 0.0

@define
@op V_@(DOT|DUAL_DOT|WMMA|SWMMAC|MFMA|SMFMAC)*_I32_*
SUM_ELEMENT = 0

@define
@op V_@(DOT|DUAL_DOT|WMMA|SWMMAC|MFMA|SMFMAC)*_F16_*
SUM_ELEMENT = 16'0.0

@define
@op V_@(DOT|DUAL_DOT|WMMA|SWMMAC|MFMA|SMFMAC)*_BF16_*
SUM_ELEMENT = LIKE_BF16

@define
@op V_?(DUAL_)DOT2*_F16
@operand S0 S1 f16x2

@define
@op V_?(DUAL_)DOT2*_BF16
@operand S0 S1 bf16x2

@define
@op V_DOT2_F16_F16
@operand S2 D0 f16

@define
@op V_DOT2_BF16_BF16
@operand S2 D0 bf16

@define
@isa rdna
@op V_?(DUAL_)DOT*_@(F32|F16|BF16)_*
@source the manuals' lists of what ignores OMOD and CLAMP
@reads OMOD CLAMP

// Whatever MODE says, these round to nearest and flush.
@define
@isa cdna
@op V_DOT2?(C)_F32_*
@source the manual's note on rounding and denormal modes
rounding = lambda(x) (NEAREST);
keeps_inputs = mode_keeps_outputs = lambda(x) (1'0U);
flush_input = lambda(x) (flush(x))

@amendment dot-product-denormals
@isa dot2-denormals
@op V_DOT2?(C)_F32_F16
@reason The manual says that dot products flush denormals. The card keeps denormal f16 factors, whatever MODE says.
@evidence measured: gfx950; in LLVM pull 205101
@witness V_DOT2_F32_F16 S0=0x0002 S1=0x3c00 MODE=0 => D0=0x34000000
@witness V_DOT2C_F32_F16 S0=0x3c000000 S1=0x80010000 => D0=0xb3800000
keeps_inputs = lambda(x) (width(x) == 16);
flush_input = lambda(x) (width(x) == 16 ? x : flush(x))

// Its addend takes no modifiers.
@define
@isa cdna
@op V_DOT2_F32_BF16
@source the instruction's notes
@operand S2 b32
