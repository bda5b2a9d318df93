// The matrix instructions, for which the manuals give a formula or only prose. Their shapes are in bindings/matrix.qc.

@correction
@isa rdna
@op V_WMMA_*
@reason The text is a formula, which gives neither the layout nor the rounding.
@evidence measured: gfx1100 and gfx1201
@witness rdna3:V_WMMA_F32_16X16X16_F16 S0[*]=0x3c003c00 S1[*]=0x40004000 S2=1.0 => D0=0x4080000040800000408000004080000040800000408000004080000040a00000
@witness rdna4:V_WMMA_I32_16X16X16_IU8 WAVE=64 S0[*]=0xff S1[*]=3 S2=20 NEG=1 => D0=0xfffffff4fffffff4fffffff400000008
@witness rdna3:V_WMMA_I32_16X16X16_IU8 S0[*]=0xffff0101 S1[*]=0x01010101 S2=0x7fffffff NEG=3 CLAMP=1 => D0=0x7ffffffd
@replaces 69cc5f304c 07dea4e685 12cd4f31c6 dbc0878720 b8e3376841 ab97637c8e ef3bdda72c 8a921f4aa9 518e94dd66
@replaces 0506917235 a1c86a1373
D0 = wave_matrix_product()

@correction
@isa rdna
@op V_SWMMAC_*
@reason The text is a formula, which gives neither the layout nor the rounding.
@evidence measured: gfx1201
@witness V_SWMMAC_I32_16X16X32_IU8 WAVE=64 S0[*]=2 S1[*]=0x07050301 S2[*]=0x0e D0=1 => D0=0x00000028000000280000002800000029
@replaces 1693c66a2f eb569bd407 9c292d7402 0e331d5613 c7b07127d1 9125b5ebfd 37e1bba6ed d86d7e7e41 e1b2e57f02
@replaces 49354d18d7 e1f5fbcfb7
D0 = wave_matrix_product()

@correction
@op V_MFMA_*_@(F16|BF16|XF32|I8|FP8|BF8)
@reason There is no pseudocode.
@evidence inferred: the layouts are the manual's, and the sums follow rocjitsu's models of the cards
@measured gfx942 gfx950 V_MFMA_F32_*_@(F16|BF16|FP8|BF8)
@witness V_MFMA_F32_16X16X16_F16 S0[*]=0x3c003c00 S1[*]=0x40004000 S2=1.0 => D0=0x41800000418000004180000041880000
@replaces none
D0 = packed_mfma()

@correction
@op V_MFMA_*_F32
@reason There is no pseudocode.
@evidence prose: the chapter on matrix arithmetic
@witness V_MFMA_F32_16X16X4_F32 S0[*]=2.0 S1[*]=3.0 S2=1.0 => D0=0x41c0000041c0000041c0000041c80000
@replaces none
D0 = single_mfma()

@correction
@op V_MFMA_*_F64
@reason There is no pseudocode.
@evidence prose: the chapter on matrix arithmetic, and AMD's matrix calculator for the lanes of the 4 by 4 result
@witness V_MFMA_F64_4X4X4_4B_F64 S0[*]=2.0 S1[*]=3.0 S2=1.0 BLGP=4 => D0=0x4037000000000000
@replaces none
D0 = double_mfma()

@correction
@op V_MFMA_*_F8F6F4
@reason There is no pseudocode.
@evidence inferred: from rocjitsu's model of gfx950, which captures confirm only in part
@witness V_MFMA_F32_16X16X128_F8F6F4 S0[*]=2 S1[*]=4 CBSZ=4 BLGP=4 ABID=1 SCALE_A[*]=128 SCALE_B[*]=129 => D0=0x42800000428000004280000042800000
@replaces none
D0 = scaled_mfma()

@correction
@op V_SMFMAC_*
@reason There is no pseudocode.
@evidence inferred: the layouts are the manual's, and the sums follow rocjitsu's models of the cards
@witness V_SMFMAC_I32_16X16X64_I8 S0[*]=2 S1[*]=0x07050301 S2[*]=0x0e D0=1 => D0=0x00000028000000280000002800000029
@replaces none
D0 = sparse_mfma()

@amendment matrix-broadcast
@isa cdna
@op V_MFMA_*_@(F16|BF16|F32|XF32|I8|FP8|BF8) V_MFMA_*[0-9]@(F16|BF16|BF16_1K|F32|I8)
@reason The manual has CBSZ cut the wave into runs of lanes and repeat one of them. The card shares one block of A within
@reason each group of neighbouring blocks, as the manual's table of fields says.
@evidence inferred: from captures on gfx942, and AMD's matrix calculator
@measured gfx942
@witness V_MFMA_F32_4X4X1_16B_F32 S0[4]=3.0 S0[32]=5.0 S1[*]=1.0 CBSZ=1 ABID=1 => D0=0x40400000
shared_block = lambda() (
    group = ((1U << CBSZ) - 1U) & (MATRIX_BLOCKS - 1);
    read_lane(S0, (32'U(laneId) & ~(group * MATRIX_SIZE)) | (ABID & group) * MATRIX_SIZE))

// AccVGPRs are the VGPRs from 256 up, so the operands say which way the value moves.
@correction
@op V_ACCVGPR_@(READ|WRITE|MOV)?(_B32)
@reason There is no pseudocode.
@evidence prose: the instructions' descriptions
@witness V_ACCVGPR_READ S0=0x7f800001 => D0=0x7f800001
@replaces none
D0.b32 = S0.b32
