// Integer and bit instructions.

@correction
@op S_BCNT0_I32_B64
@reason SCC tests 64 bits of a result that has 32.
@evidence prose: the description
@witness S0=0xffffffffffffffff SCC=1 => D0=0 SCC=0
@replaces 35be30ab61 131d0a9e92
ones = bitCount(~S0.b64);
D0.i32 = ones;
SCC = ones > 0

@correction
@op S_BCNT1_I32_B64
@reason SCC tests 64 bits of a result that has 32.
@evidence prose: the description
@witness S0=0 SCC=1 => D0=0 SCC=0
@replaces bfdfcffb29 621ede44ad
ones = bitCount(S0.b64);
D0.i32 = ones;
SCC = ones > 0

@correction
@op V_BITOP3_B16
@reason The result is assigned to a misspelt name.
@evidence prose: the notes
@witness S0=0xf0f0 S1=0xcccc S2=0xaaaa OMOD=2 ABS=2 NEG=6 => D0=0x9696
@replaces b38957cd16
D0.b16 = by_truth_table({ OMOD, ABS, NEG }, S0.b16, S1.b16, S2.b16)

@correction
@op V_BITOP3_B32
@reason The result is assigned to a misspelt name.
@evidence prose: the notes
@witness S0=0xf0f0f0f0 S1=0xcccccccc S2=0xaaaaaaaa OMOD=3 ABS=5 NEG=2 => D0=0xeaeaeaea
@replaces 5870cead78
D0.b32 = by_truth_table({ OMOD, ABS, NEG }, S0.b32, S1.b32, S2.b32)

@correction
@op V_PK_MOV_B32
@reason The high words are taken from, and written to, 32-bit views that do not have them.
@evidence prose: the notes
@witness S0=0x1111111122222222 S1=0x3333333344444444 OPSEL=2 => D0=0x3333333322222222
@operand S0 S1 D0 b32x2
@replaces c042fb4217
D0.b64 = { OPSEL[1] ? S1.b64[63 : 32] : S1.b64[31 : 0], OPSEL[0] ? S0.b64[63 : 32] : S0.b64[31 : 0] }

@correction
@op V_LSHL_ADD_U64
@reason A count from 5 to 7 does not shift.
@evidence prose: the notes
@witness S0=1 S1=5 S2=0x10 => D0=0x11
@replaces b26ab86d44
count = S1.u32 & 7U;
D0.u64 = S2.u64 + (count > 4U ? S0.u64 : S0.u64 << count)

@correction
@op V_MAD_LEGACY_U16
@reason The sum is cut to 16 bits before CLAMP can saturate it.
@evidence prose: the notes
@witness S0=0x100 S1=0x100 S2=1 CLAMP=1 => D0=0xffff
@replaces 8da7ceb92d
sum.u16 = S2.u16 + S0.u16 * S1.u16;
D0 = in_legacy_half(sum)

@correction
@op V_MAD_LEGACY_I16
@reason The sum is cut to 16 bits before CLAMP can saturate it.
@evidence prose: the notes
@witness S0=0x100 S1=0x100 S2=1 CLAMP=1 => D0=0x7fff
@replaces c002337042
sum.i16 = S2.i16 + S0.i16 * S1.i16;
D0 = in_legacy_half(sum)

@correction
@op V_MAD?(_CO)_U64_U32
@reason The sum is cut to 64 bits before CLAMP can saturate it.
@evidence prose: the section on CLAMP
@witness rdna3:V_MAD_U64_U32 S0=2 S1=1 S2=0xffffffffffffffff CLAMP=1 => D0=0xffffffffffffffff VCC=1
@replaces b1eb940e10 235329e6e4
sum = 65'U(S2.u64) + 64'U(S0.u32) * 64'U(S1.u32);
D0.u64 = sum;
D1 = sum[64]

@correction
@op V_MAD?(_CO)_I64_I32
@reason The sum is cut to 64 bits before CLAMP can saturate it.
@evidence prose: the section on CLAMP
@witness rdna3:V_MAD_I64_I32 S0=2 S1=1 S2=0x7fffffffffffffff CLAMP=1 => D0=0x7fffffffffffffff
@replaces 3d392c1daa 7655745bf8
sum = 65'I(S2.i64) + 64'I(S0.i32) * 64'I(S1.i32);
D0.i64 = sum;
D1 = sum[64]

@correction
@op V_QSAD_PK_U16_U8
@reason Each sum is cut to 16 bits before CLAMP can saturate it.
@evidence prose: the section on CLAMP
@witness S0=0 S1=2 S2=0xffff CLAMP=1 => D0=0x000200020002ffff
@replaces 171d9ca21e 9d9507aba0
for i in 0 : 3 do
    sum = v_sad_u8(S0.b64[8 * i +: 32], S1.b32, 0U);
    D0.b64[16 * i +: 16].u16 = 16'U(sum[9 : 0]) + S2.b64[16 * i +: 16]
endfor

@correction
@op V_MQSAD_PK_U16_U8
@reason Each sum is cut to 16 bits before CLAMP can saturate it.
@evidence prose: the section on CLAMP
@witness S0=0 S1=2 S2=0xffff CLAMP=1 => D0=0x000200020002ffff
@replaces f4899ff6d5 a7e94041d4
for i in 0 : 3 do
    sum = v_msad_u8(S0.b64[8 * i +: 32], S1.b32, 0U);
    D0.b64[16 * i +: 16].u16 = 16'U(sum[9 : 0]) + S2.b64[16 * i +: 16]
endfor

@correction
@isa rdna3
@op V_SUBREV_CO_CI_U32
@reason The borrow is that of the subtraction with its operands not reversed.
@evidence edition: RDNA3.5
@witness S0=1 S1=5 VCC=0 => D0=4 VCC=0
@replaces 869e104ef2
difference = 64'I(S1.u32) - 64'I(S0.u32) - 64'I(VCC[laneId]);
D0.u32 = difference;
VCC[laneId] = difference < 0

@correction
@isa rdna3
@op V_ASHRREV_I16
@reason A slice has no sign, so the shift brings in zeros.
@evidence edition: RDNA3.5
@witness S0=1 S1=0x8000 => D0=0xc000
@replaces 745b804ac4
D0.i16 = S1.i16 >> (S0.u16 & 15U)
