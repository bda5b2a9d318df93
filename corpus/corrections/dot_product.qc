// The float dot products. Their formats are in bindings/products.qc.

@correction
@isa rdna
@op V_DOT2_F32_@(F16|BF16) V_DOT4_F32_*
@reason The text rounds after each product, as MODE says. The card aligns all terms, cuts them short and rounds once.
@evidence measured: gfx1100 and gfx1201
@witness rdna3:V_DOT2_F32_F16 S0=0x3c003c00 S1=0x3c003c00 S2=-2.0 => D0=0x34000000
@witness rdna4:V_DOT2_F32_F16 S0=0x0c000c00 S1=0x0c000c00 S2=1.0 => D0=0x3f800001
@operand S2 D0 f32
@replaces 0d7b5cf576 8274ebcd29 776658fe3a 36a01d3baf 90f1ac55bd 15a13c9c1c dc24d05b5e 749c7e4236
D0.b32 = float_dot(S0.b32, S1.b32, S2.b32)

@correction
@isa rdna
@op V_DOT2ACC_F32_F16 V_DUAL_DOT2ACC_F32_@(F16|BF16)
@reason The text is missing, or rounds after each product. The card adds as it does in V_DOT2_F32_F16.
@evidence inferred: from the measured V_DOT2_F32_F16 and V_DOT2_F32_BF16
@witness rdna3:V_DOT2ACC_F32_F16 S0=0x3c003c00 S1=0x3c003c00 D0=-2.0 => D0=0x34000000
@witness rdna4:V_DUAL_DOT2ACC_F32_BF16 S0=0x39803980 S1=0x39803980 D0=1.0 => D0=0x3f800001
@operand D0 f32
@replaces 918edebcfe none 1c2b6421b1 eb5c88ae78
D0.b32 = float_dot(S0.b32, S1.b32, D0.b32)

@correction
@isa rdna
@op V_DOT2_F16_F16 V_DOT2_BF16_BF16
@reason The text rounds every product and sum to 16 bits. The card adds as for an f32 result, and narrows once.
@evidence inferred: from the measured V_DOT2_F32_F16 and V_DOT2_F32_BF16
@measured gfx1200 V_DOT2_BF16_BF16
@witness V_DOT2_F16_F16 S0=0x3c003c00 S1=0x3c003c00 S2=0x6800 => D0=0x6801
@witness V_DOT2_BF16_BF16 S0=0x3f803f80 S1=0x3f803f80 S2=0x4380 => D0=0x4381
@replaces 36eaf36cad 9df8f867df 89d5fbafad 1664fa49a5
D0.b16 = float_dot(S0.b32, S1.b32, S2.b16)

@correction
@isa cdna4-sums
@op V_DOT2_F32_BF16
@reason The text rounds after each product, and the manual has it flush. The card adds as one step of a matrix product does.
@evidence inferred: from rocjitsu's model of gfx950
@witness S0=0x39803980 S1=0x39803980 S2=0x3f800000 => D0=0x3f800001
@witness S0=0x0002 S1=0x3f80 => D0=0x00020000
@replaces fb9b88e951
D0.f32 = 32'F(float_dot(S0.b32, S1.b32, S2.b32))

@correction
@isa cdna4-sums
@op V_DOT2C_F32_BF16
@reason The text leaves out that NEG negates only the low factor of a source, and ABS the high one. It also rounds after
@reason each product, where V_DOT2_F32_BF16 does not.
@evidence inferred: from the instruction's notes, and from V_DOT2_F32_BF16
@witness S0=0x40003f80 S1=0x3f803f80 D0=8.0 ABS=1 => D0=0x40e00000
@reads NEG
@operand D0 f32
@replaces eb5c88ae78
signs = lambda(source) ({ ABS[source], 15'0U, NEG[source], 15'0U });
D0.b32 = float_dot(S0.b32 ^ signs(0), S1.b32 ^ signs(1), D0.b32)
