// The scalar unit's integer and bit instructions. Its floats are with the vector unit's.

// ---- Moves ----

@family S_MOV_{B32,B64}
@says Copies S0.
D0.$1 = S0.$1

@family S_CMOV_{B32,B64}
@says Copies S0 if SCC is set.
if SCC then
    D0.$1 = S0.$1
endif

@family S_MOVK_I32
@says Loads a signed 16-bit constant.
D0.i32 = 32'I(SIMM16.i16)

@family S_CMOVK_I32
@says Loads a signed 16-bit constant if SCC is set.
if SCC then
    D0.i32 = 32'I(SIMM16.i16)
endif

@family S_CSELECT_{B32,B64}
@says Selects S0 if SCC is set, and otherwise S1.
D0.$1 = SCC ? S0.$1 : S1.$1

@family S_MOVRELS_{B32,B64}
@says Copies the register that lies M0 places after the source.
D0.$1 = SGPR[32'U(SRC0) + M0].$1

@family S_MOVRELD_{B32,B64}
@says Copies S0 to the register that lies M0 places after the destination.
SGPR[32'U(DST) + M0].$1 = S0.$1

@family S_MOVRELSD_2_B32
@says Copies a register, with a 10-bit index for the source in M0's low half, and one for the destination in its high half.
word = SGPR[32'U(SRC0) + M0[9 : 0]].b32;
SGPR[32'U(DST) + M0[25 : 16]].b32 = word

@family S_SEXT_I32_{I8,I16}
@says Extends the sign of an $1.
D0.i32 = 32'I(S0.$1)

@words halves low high takes
LL ; 15 : 0  ; 15 : 0  ; the low halves of S0 and S1
LH ; 15 : 0  ; 31 : 16 ; the low half of S0 and the high half of S1
HL ; 31 : 16 ; 15 : 0  ; the high half of S0 and the low half of S1
HH ; 31 : 16 ; 31 : 16 ; the high halves of S0 and S1

@family S_PACK_{halves}_B32_B16
@says Packs ${takes} into a word, with that of S1 on top.
D0.b32 = { S1[${high}], S0[${low}] }

// ---- Arithmetic ----

@family S_ADD{,_CO}_U32
@says Adds, with the carry in SCC.
exact = 64'U(S0.u32) + 64'U(S1.u32);
D0.u32 = exact[31 : 0];
SCC = exact >= 0x100000000ULL

@family S_ADD{C,_CO_CI}_U32
@says Adds two words and SCC, with the carry in SCC.
exact = 64'U(S0.u32) + S1.u32 + SCC;
D0.u32 = exact[31 : 0];
SCC = exact >= 0x100000000ULL

@family S_SUB{,_CO}_U32
@says Subtracts S1 from S0, with the borrow in SCC.
D0.u32 = S0.u32 - S1.u32;
SCC = S0.u32 < S1.u32

@family S_SUB{B,_CO_CI}_U32
@says Subtracts S1 and SCC from S0, with the borrow in SCC.
borrow = SCC;
D0.u32 = S0.u32 - S1.u32 - borrow;
SCC = 64'U(S0.u32) < 64'U(S1.u32) + borrow

// A sum can overflow only if the signs are the same, and a difference only if they are not.
@words signed-sum sign signs does
ADD ; + ; == ; Adds S1 to S0
SUB ; - ; != ; Subtracts S1 from S0

@family S_{signed-sum}{,_CO}_I32
@says ${does}, and sets SCC if the signed result overflows.
result = S0.i32 ${sign} S1.i32;
D0.i32 = result;
SCC = S0[31] ${signs} S1[31] && S0[31] != result[31]

@family S_ADDK{,_CO}_I32
@says Adds a signed 16-bit constant to the destination, and sets SCC if the signed sum overflows.
before = D0.i32;
D0.i32 = before + SIMM16.i16;
SCC = before[31] == SIMM16[15] && before[31] != D0[31]

@family S_{sum}_NC_U64
@says ${does} in 64 bits, and leaves SCC alone.
D0.u64 = S0.u64 ${sign} S1.u64

@family S_LSHL{1,2,3,4}_ADD_U32
@says Shifts S0 left by $1 and adds S1. SCC says that the result needs more than 32 bits.
exact = (64'U(S0.u32) << $1) + S1.u32;
D0.u32 = exact[31 : 0];
SCC = exact >= 0x100000000ULL

@family S_MUL_{I32,U64}
@says Multiplies, and keeps the low half of the product.
D0.$1 = S0.$1 * S1.$1

@family S_MULK_I32
@says Multiplies the destination by a signed 16-bit constant.
D0.i32 = D0.i32 * SIMM16.i16

@family S_ABS_I32
@says Gives the absolute value. SCC says that it is not 0.
D0.i32 = abs(S0.i32);
SCC = D0.i32 != 0

@family S_ABSDIFF_I32
@says Gives the absolute value of a difference that wraps. SCC says that it is not 0.
D0.i32 = abs(S0.i32 - S1.i32);
SCC = D0.i32 != 0

@family S_MIN_{I32,U32}
@says Gives the minimum of two $1 numbers, and sets SCC if only S0 is that.
D0.$1 = lesser(S0.$1, S1.$1);
SCC = S0.$1 < S1.$1

@family S_MAX_{I32,U32}
@says Gives the maximum of two $1 numbers, and sets SCC if S0 is that. A tie sets SCC.
D0.$1 = greater(S0.$1, S1.$1);
SCC = S0.$1 >= S1.$1

// The manuals of these generations leave SCC clear on a tie.
@family S_MAX_{I32,U32}
@isa rdna2 rdna3 cdna2
@says Gives the maximum of two $1 numbers, and sets SCC if only S0 is that.
first = S0.$1 > S1.$1;
D0.$1 = first ? S0.$1 : S1.$1;
SCC = first

// ---- Logic and shifts ----

@family S_{logic}_B{32,64}
@says Of S0 and S1, gives ${gives}. SCC says that there are some.
result = ${before}S0.b$2 ${between} S1.b$2${after};
D0.b$2 = result;
SCC = result != 0U

@family S_NOT_B{32,64}
@says Inverts every bit. SCC says that the result is not 0.
result = ~S0.b$1;
D0.b$1 = result;
SCC = result != 0U

@family S_{shift}_B{size}
@says Shifts S0 ${direction} by S1 modulo $2, bringing in zeros. SCC says that the result is not 0.
result = S0.u$2 ${sign} S1[${places}];
D0.u$2 = result;
SCC = result != 0U

@family S_ASHR_I{size}
@says Shifts S0 right by S1 modulo $1, keeping its sign. SCC says that the result is not 0.
result = S0.i$1 >> S1[${places}];
D0.i$1 = result;
SCC = result != 0

// ---- Bits and fields ----

@family S_BFE_U{size}
@says Extracts a bit field from S0. S1 has its start in the low half, and its width in the high. SCC says that it is not 0.
field = (S0.u$1 >> S1[${places}]) & low_ones($1'0U, S1[22 : 16]);
D0.u$1 = field;
SCC = field != 0U

@family S_BFE_I{size}
@says Extracts a signed bit field from S0. S1 has its start in the low half, and its width in the high. SCC says that it is not 0.
size = S1[22 : 16];
field = signext_from_bit((S0.i$1 >> S1[${places}]) & low_ones($1'0, size), size);
D0.i$1 = field;
SCC = field != 0

@family {S,V}_BFM_B{size}
@says Makes a bit field mask of S0 ones, from bit S1 up. Both counts are modulo $2.
D0.b$2 = low_ones($2'0U, S0[${places}]) << S1[${places}]

@family S_BREV_B{size} V_BFREV_B{size}
@says Reverses the order of the bits.
D0.b$1 = S0.b$1[0 : ${top}]

@words bit-value invert state
0 ; ~ ; clear
1 ;   ; set

@family S_BITSET{bit-value}_B{size}
@says Leaves bit S0 of the destination ${state}.
D0.b$2[S0.u32[${places}]] = 1'$1U

@family S_BITCMP{bit-value}_B{size}
@says Sets SCC if bit S1 of S0 is ${state}.
SCC = ${invert}S0.b$2[S1.u32[${places}]]

@family S_BCNT{bit-value}_I32_B32
@says Counts the bits that are ${state}. SCC says that there are some.
D0.i32 = bitCount(${invert}S0.b32);
SCC = D0.i32 != 0

@family S_BCNT{bit-value}_I32_B64
@says Counts the bits that are ${state}. SCC says that there are some.

@family S_CTZ_I32_{B32,B64} S_FF1_I32_{B32,B64} V_CTZ_I32_{B32} V_FFBL_{B32}
@says Counts the trailing zeros below the lowest set bit, or gives -1 if none is set.
D0.i32 = lowest_set_bit(S0.$1)

@family S_FF0_I32_{B32,B64}
@says Counts the trailing ones below the lowest clear bit, or gives -1 if none is clear.
D0.i32 = lowest_set_bit(~S0.$1)

@family S_CLZ_I32_U{32,64} S_FLBIT_I32_B{32,64} V_CLZ_I32_U{32} V_FFBH_U{32}
@says Counts the leading zeros above the highest set bit, or gives -1 if none is set.
D0.i32 = highest_set_bit(S0.u$1)

@family S_CLS_I{32} S_FLBIT_I{32} S_CLS_I32_I{64} S_FLBIT_I32_I{64} V_CLS_I{32} V_FFBH_I{32}
@says Counts the leading bits that equal the sign, itself included, or gives -1 if all do.
D0.i32 = highest_set_bit(bits(S0.i$1 ^ (S0.i$1 >> ($1 - 1))))

@family S_BITREPLICATE_B64_B32
@says Doubles each bit of a word, into two neighbouring bits.
// Each step halves the groups of bits, and moves them apart.
spread = 64'U(S0.u32);
for step in 0 : 4 do
    gap = 16 >> step;
    spread = (spread | (spread << gap)) & (~0ULL / ((1ULL << gap) + 1ULL))
endfor;
D0.b64 = spread | (spread << 1)

@family S_QUADMASK_B{32,64}
@says Gives one bit for each group of four, which is set if any of them is. SCC says that the result is not 0.
quads = $1'0U;
for quad in 0 : $1 / 4 - 1 do
    quads[quad] = S0.b$1[4 * quad +: 4] != 0U
endfor;
D0.b$1 = quads;
SCC = quads != 0U

@family S_WQM_B{32,64}
@says Whole quad mode: sets all of each group of four bits in which any is set. SCC says that the result is not 0.
pairs = S0.u$1 | (S0.u$1 >> 1);
leaders = (pairs | (pairs >> 2)) & $1'U(0x1111111111111111ULL);
D0.u$1 = leaders * 15U;
SCC = S0.u$1 != 0U

// ---- EXEC ----

@family S_{logic}_SAVEEXEC_B{32,64}
@says Saves EXEC in the destination. Then of S0 and EXEC, it enables ${gives}. SCC says that some lane is left.
lanes = ${before}S0.b$2 ${between} EXEC.b$2${after};
D0.b$2 = EXEC.b$2;
EXEC.b$2 = lanes;
SCC = lanes != 0U

@family S_{logic}_WREXEC_B{32,64}
@says Of S0 and EXEC, puts ${gives} in both EXEC and the destination. SCC says that some lane is left.
lanes = ${before}S0.b$2 ${between} EXEC.b$2${after};
D0.b$2 = lanes;
EXEC.b$2 = lanes;
SCC = lanes != 0U
