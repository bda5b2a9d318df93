// The shapes and operand sizes of the matrix instructions. A, B and sparse indices are stated as plain words.

// They run in all lanes, and give the modifier fields meanings of their own.
@define
@op V_@(WMMA|SWMMAC|MFMA|SMFMAC)_*
@source the manuals' chapters on matrix instructions
LANE_ENABLED = 1'1U;
IS_SPARSE = 1'0U;
modify_source = lambda(value, index, element, count) (value);
finish_result = lambda(value, index, element, count, old) (value)

@define
@op V_@(SWMMAC|SMFMAC)_*
IS_SPARSE = 1'1U

@define
@isa gfx11
@op V_WMMA_*_?(B)F16
@operand S0 S1 b32x8

@define
@isa gfx11
@op V_WMMA_*_IU8
@operand S0 S1 b32x4

@define
@isa gfx11
@op V_WMMA_*_IU4
@operand S0 S1 b32x2

@define
@isa gfx11
@op V_WMMA_F16_*
@operand S2 D0 f16x16/8

@define
@isa gfx11
@op V_WMMA_BF16_*
@operand S2 D0 bf16x16/8

@define
@op V_@(WMMA|SWMMAC)_F32_*
@operand S2 D0 f32x8/4

@define
@op V_@(WMMA|SWMMAC)_I32_*
@operand S2 D0 i32x8/4

@define
@isa gfx12
@op V_@(WMMA|SWMMAC)_F16_*
@operand S2 D0 f16x8/4

@define
@isa gfx12
@op V_@(WMMA|SWMMAC)_BF16_*
@operand S2 D0 bf16x8/4

@define
@op V_@(WMMA|SWMMAC)_*X16_*
MATRIX_DEPTH = 16

@define
@op V_@(WMMA|SWMMAC)_*X32_*
MATRIX_DEPTH = 32

@define
@op V_@(WMMA|SWMMAC)_*X64_*
MATRIX_DEPTH = 64

@define
@isa gfx12
@op V_WMMA_*_?(B)F16
@operand S0 S1 b32x4/2

@define
@isa gfx12
@op V_WMMA_*8 V_WMMA_*X32_IU4
@operand S0 S1 b32x2/1

@define
@isa gfx12
@op V_WMMA_*X16_IU4
@operand S0 S1 b32

@define
@op V_SWMMAC_*_?(B)F16
@operand S0 b32x4/2
@operand S1 b32x8/4

@define
@op V_SWMMAC_*8 V_SWMMAC_*X64_IU4
@operand S0 b32x2/1
@operand S1 b32x4/2

@define
@op V_SWMMAC_*X32_IU4
@operand S0 b32
@operand S1 b32x2/1

@define
@op V_@(MFMA|SMFMAC)_*_4X4X*
MATRIX_SIZE = 4;
MATRIX_BLOCKS = 1

@define
@op V_@(MFMA|SMFMAC)_*_16X16X*
MATRIX_SIZE = 16;
MATRIX_BLOCKS = 1

@define
@op V_@(MFMA|SMFMAC)_*_32X32X*
MATRIX_SIZE = 32;
MATRIX_BLOCKS = 1

@define
@op V_MFMA_*_2B_*
MATRIX_BLOCKS = 2

@define
@op V_MFMA_*_4B_*
MATRIX_BLOCKS = 4

@define
@op V_MFMA_*_16B_*
MATRIX_BLOCKS = 16

@define
@op V_@(MFMA|SMFMAC)_F32_@(4X4|16X16)X*
@operand S2 D0 f32x4

@define
@op V_@(MFMA|SMFMAC)_F32_32X32X* V_MFMA_F32_16X16X*_4B_*
@operand S2 D0 f32x16

@define
@op V_MFMA_F32_32X32X*_2B_*
@operand S2 D0 f32x32

@define
@op V_@(MFMA|SMFMAC)_I32_@(4X4|16X16)X*
@operand S2 D0 i32x4

@define
@op V_@(MFMA|SMFMAC)_I32_32X32X* V_MFMA_I32_16X16X*_4B_*
@operand S2 D0 i32x16

@define
@op V_MFMA_I32_32X32X*_2B_*
@operand S2 D0 i32x32

@define
@op V_MFMA_F64_4X4X*
@operand S0 S1 S2 D0 f64

@define
@op V_MFMA_F64_16X16X*
@operand S0 S1 f64
@operand S2 D0 f64x4

@define
@op V_MFMA_*_F32
@operand S0 S1 f32

@define
@op V_MFMA_*_@(F16|BF16|XF32|I8|FP8|BF8)
@operand S0 S1 b32x2

@define
@op V_MFMA_*B_I8
@operand S0 S1 b32

@define
@op V_MFMA_*_@(16X16X32|32X32X16)_?(B)F16 V_MFMA_*_@(16X16X64|32X32X32)_I8
@operand S0 S1 b32x4

// The 6-bit and 4-bit formats use only the first 6 or 4 registers.
@define
@op V_MFMA_*_F8F6F4
@operand S0 S1 b32x8
@operand SCALE_A SCALE_B b32
DEFAULT_OPSEL_HI = 0

@define
@op V_SMFMAC_*
@operand S0 b32x2
@operand S1 b32x4

@define
@op V_SMFMAC_*_@(16X16X64|32X32X32)_?(B)F16 V_SMFMAC_*_@(16X16X128|32X32X64)_*8
@operand S0 b32x4
@operand S1 b32x8

@define
@op V_@(SWMMAC|SMFMAC)_*
@operand S2 b32
