// CDNA2's matrix products. They lay out their operands as CDNA3's do, but a name does not count its blocks and has no
// underscore before the factors' type, and short floats are summed in another way.

@words mfma_old_shape
32X32X1,16X16X1,4X4X1,32X32X2,16X16X2,4X4X2,32X32X4,16X16X4,4X4X4,32X32X8,16X16X8,16X16X16

@family V_MFMA_{F32,I32}_{mfma_old_shape}{F16,BF16,BF16_1K,I8}
@says Multiplies matrices of $3 that the wave's lanes hold, and adds others of $1.
@assumes FP16_OVFL is clear in CDNA2's matrix products
D0 = packed_mfma()

@family V_MFMA_F32_{mfma_old_shape}F32
@says Multiplies matrices of f32 that the wave's lanes hold, and adds others.
@assumes FP16_OVFL is clear in CDNA2's matrix products
D0 = single_mfma()

// BLGP negates nothing here.
@family V_MFMA_F64_{mfma_old_shape}F64
@says Multiplies matrices of f64 that the wave's lanes hold, and adds others.
D0 = fused_mfma(64'F(S0.b64), 64'F(S1.b64), S2, lambda(c) (c), 1'0U)

// ---- Shapes ----

@define
@isa gfx90a
@op V_MFMA_F32_32X32X@(1F32|2BF16|4F16|4BF16_1K)
@operand S2 D0 f32x32
MATRIX_BLOCKS = 2

@define
@isa gfx90a
@op V_MFMA_I32_32X32X4I8
@operand S2 D0 i32x32
MATRIX_BLOCKS = 2

@define
@isa gfx90a
@op V_MFMA_F32_16X16X@(1F32|2BF16|4F16|4BF16_1K)
@operand S2 D0 f32x16
MATRIX_BLOCKS = 4

@define
@isa gfx90a
@op V_MFMA_I32_16X16X4I8
@operand S2 D0 i32x16
MATRIX_BLOCKS = 4

@define
@isa gfx90a
@op V_MFMA_[FI]32_4X4X*
MATRIX_BLOCKS = 16

@define
@isa gfx90a
@op V_MFMA_F64_4X4X4F64
MATRIX_BLOCKS = 4

// ---- Factors ----

@define
@isa gfx90a
@op V_MFMA_*[0-9]F32
@operand S0 S1 f32

@define
@isa gfx90a
@op V_MFMA_*I8
@operand S0 S1 b32
A_FACTOR = B_FACTOR = 8'0

@define
@isa gfx90a
@op V_MFMA_*[0-9]F16
@operand S0 S1 b32x2
A_FACTOR = B_FACTOR = 16'0.0;
FLOAT_STEP_WORDS = 2

@define
@isa gfx90a
@op V_MFMA_*BF16_1K
@operand S0 S1 b32x2
A_FACTOR = B_FACTOR = LIKE_BF16;
FLOAT_STEP_WORDS = 2

@define
@isa gfx90a
@op V_MFMA_*BF16
@operand S0 S1 b32
A_FACTOR = B_FACTOR = LIKE_BF16;
FLOAT_STEP_WORDS = 1

// A step adds the products of one lane's factors in pairs, and then adds that to c. Each product and each sum is an
// f32, rounded to nearest even and flushed. An input that is zero or denormal counts as +0.
@define
@isa gfx90a
@op V_MFMA_*16?(_1K)
@evidence inferred: from the model of CDNA2 in Microsoft's MMA-Sim, and the manual for the flushing
float_matrix_step = lambda(a, b, words, fractions, c, power, saturates) (
    factor = lambda(from, i) (
        code = from[i / 2][i % 2 * 16 +: 16];
        wide = is_ieee(A_FACTOR) ? bits(ieee_convert(0.0F, code.f16, NEAREST)) : { code, 16'0U };
        code[14 : fraction_bits(A_FACTOR)] == 0U ? 0.0F : 32'F(wide));
    product = lambda(i) (flush(ieee_multiply(factor(a, i), factor(b, i), NEAREST)));
    sum = lambda(x, y) (flush(ieee_add(x, y, NEAREST)));
    products = sum(product(0), product(1));
    if words == 2 then
        products = sum(products, sum(product(2), product(3)))
    endif;
    total = sum(exponent(c) == 0 ? 0.0F : c, products);
    is_nan(total) ? default_nan(c) : total)
