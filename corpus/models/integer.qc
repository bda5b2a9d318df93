// The vector unit's integer and bit instructions. A half of a dual instruction does what the plain one does.

// ---- Moves ----

@family V_{,DUAL_}MOV_{B16,B32,B64}
@says Copies S0 in each lane.
D0.$2 = S0.$2

@family V_ACCVGPR_{READ,WRITE,MOV}{,_B32}
@says Copies a word to or from an accumulation register.

@family V_{,DUAL_}CNDMASK_{B16,B32}
@says Selects S1 where the lane's bit of the mask is set, and otherwise S0.
D0.$2 = VCC[laneId] ? S1.$2 : S0.$2

@family V_SWAP_{B16,B32}
@says Exchanges two registers.
source = S0.$1;
S0.$1 = D0.$1;
D0.$1 = source

@family V_MOVRELS_B32
@says Copies the VGPR that lies M0 places after the source.

@family V_MOVRELD_B32
@says Copies S0 to the VGPR that lies M0 places after the destination.

@family V_MOVRELSD_B32
@says Copies a VGPR, with M0 added to the numbers of both the source and the destination.

@family V_MOVRELSD_2_B32
@says Copies a VGPR, with a 10-bit index for the source in M0's low half, and one for the destination in its high half.

@family V_SWAPREL_B32
@says Exchanges two VGPRs, with a 10-bit index for the source in M0's low half, and one for the destination in its high half.

// ---- Sums ----

@family V_{,DUAL_}{vector-sum}{,_NC}_{integer}
@says ${does} as $4 numbers, with no carry. CLAMP saturates.
D0.$4 = ${first}.$4 ${sign} ${second}.$4

@family V_ADD_CO_U32
@says Adds, with each lane's carry in a mask.
exact = 64'U(S0.u32) + S1.u32;
D0.u32 = exact;
VCC[laneId] = exact >= 0x100000000ULL

@family V_ADD{C_CO,_CO_CI}_U32
@says Adds two words and a carry from one mask, and gives the new carry in another.
exact = 64'U(S0.u32) + S1.u32 + VCC[laneId];
D0.u32 = exact;
VCC[laneId] = exact >= 0x100000000ULL

@family V_{vector-sum}_CO_U32
@except V_ADD_*
@says ${does}, with each lane's borrow in a mask.
D0.u32 = ${first}.u32 - ${second}.u32;
VCC[laneId] = ${first}.u32 < ${second}.u32

@words borrowing first second
SUB_CO_CI,SUBB_CO       ; S0 ; S1
SUBREV_CO_CI,SUBBREV_CO ; S1 ; S0

@family V_{borrowing}_U32
@says Subtracts ${second} and a borrow from one mask from ${first}, and gives the new borrow in another.
borrow = VCC[laneId];
D0.u32 = ${first}.u32 - ${second}.u32 - borrow;
VCC[laneId] = 64'U(${first}.u32) < 64'U(${second}.u32) + borrow

// Two operations in one. Each does the first on S0 and S1, and the second on that result and S2.
@words compound value does
ADD3_U32     ; S0.u32 + S1.u32 + S2.u32          ; Adds three words
OR3_B32      ; S0.b32 | S1.b32 | S2.b32          ; Gives the bits that are set in any of three words
XOR3_B32     ; S0.b32 ^ S1.b32 ^ S2.b32          ; Gives the exclusive or of three words
AND_OR_B32   ; (S0.b32 & S1.b32) | S2.b32        ; Gives the bits that are set in both S0 and S1, or in S2
XAD_U32      ; (S0.b32 ^ S1.b32) + S2.b32        ; Adds S2 to the exclusive or of S0 and S1
LSHL_ADD_U32 ; (S0.b32 << S1.u32[4 : 0]) + S2.b32 ; Shifts S0 left by S1 modulo 32, and adds S2
LSHL_OR_B32  ; (S0.b32 << S1.u32[4 : 0]) | S2.b32 ; Shifts S0 left by S1 modulo 32, and sets the bits of S2
ADD_LSHL_U32 ; (S0.b32 + S1.b32) << S2.u32[4 : 0] ; Adds S0 and S1, and shifts the sum left by S2 modulo 32

@family V_{compound}
@says ${does}.
D0.b32 = ${value}

@family V_LSHL_ADD_U64
@says Shifts S0 left by up to 4 places, and adds S2 in 64 bits.

// ---- Products ----

@family V_MUL_LO_{U16,U32}
@says Multiplies, and keeps the low half of the product.
D0.$1 = S0.$1 * S1.$1

@family {S,V}_MUL_HI_{signedness}32
@says Gives the high word of ${a_signed} product.
product = 64'${cast}(S0.${letter}32) * S1.${letter}32;
D0.b32 = product[63 : 32]

@family V_MUL_{signedness}32_{I,U}24
@says Gives the low word of ${a_signed} product of the sources' low 24 bits.
D0.${letter}32 = S0.${letter}24 * S1.${letter}24

@family V_MUL_HI_{signedness}32_{I,U}24
@says Gives the high word of ${a_signed} product of the sources' low 24 bits.
product = 64'${cast}(S0.${letter}24) * S1.${letter}24;
D0.b32 = product[63 : 32]

@family V_MAD_{signedness}32_{I,U}{16,24}
@says Multiplies the low $3 bits of S0 and S1, and adds S2 to that as ${a_signed} word.
D0.${letter}32 = S0.$2$3 * S1.$2$3 + S2.${letter}32

@family V_MAD_{I16,U16}
@says Multiplies two $1 numbers and adds a third.
D0.$1 = S0.$1 * S1.$1 + S2.$1

@family V_MAD_LEGACY_{I16,U16}
@says Multiplies two $1 numbers and adds a third. A result in the low half clears the high half.

@family V_MAD{,_CO}_{signedness}64_{I,U}32
@says Adds ${a_signed} product of two words to 64 bits, with each lane's bit 64 in a mask.

// ---- Dot products ----

@words dot-length last size
2 ; 1 ; 16
4 ; 3 ; 8
8 ; 7 ; 4

@words dot-addend addend to
  ; S2 ; S2
C ; D0 ; the destination

@family V_DOT{dot-length}{dot-addend}_{I32,U32}_{I16,U16,I8,U8,I4,U4}
@says Adds the dot product of two vectors of $1 $4 numbers to ${to}.
sum = ${addend}.$3;
for i in 0 : ${last} do
    sum += S0[${size} * i +: ${size}].$4 * S1[${size} * i +: ${size}].$4
endfor;
D0.$3 = sum

@family V_DOT{dot-length}_I32_IU{8,4}
@says Adds the dot product of two vectors of $1 numbers to S2. NEG says which of the two are signed.
element = lambda(word, i, signed) (signed ? 32'I(word[$2 * i +: $2].i$2) : 32'I(word[$2 * i +: $2]));
sum = S2.i32;
for i in 0 : ${last} do
    sum += element(S0.b32, i, NEG[0]) * element(S1.b32, i, NEG[1])
endfor;
D0.i32 = sum

// ---- Choosing ----

@family V_{extreme}_{integer}
@says Gives the ${which} of two $2 numbers.
D0.$2 = ${of_integers}(S0.$2, S1.$2)

@words chained first second gives
MIN3   ; lesser  ; lesser  ; the minimum of three $2 numbers
MAX3   ; greater ; greater ; the maximum of three $2 numbers
MINMAX ; lesser  ; greater ; the larger of S2 and the minimum of S0 and S1, as $2 numbers
MAXMIN ; greater ; lesser  ; the smaller of S2 and the maximum of S0 and S1, as $2 numbers

@family V_{chained}_{integer}
@says Gives ${gives}.
D0.$2 = ${second}(${first}(S0.$2, S1.$2), S2.$2)

@family V_MED3_{integer}
@says Gives the median of three $1 numbers.
least = lesser(S0.$1, S1.$1);
most = greater(S0.$1, S1.$1);
D0.$1 = greater(least, lesser(most, S2.$1))

// ---- Logic and shifts ----

@family V_{,DUAL_}{logic}_B{16,32}
@says Of S0 and S1, gives ${gives}.
D0.b$3 = ${before}S0.b$3 ${between} S1.b$3${after}

@family V_NOT_{B16,B32}
@says Inverts every bit.
D0.$1 = ~S0.$1

@family V_BITOP3_{B16,B32}
@says Combines the bits of three sources by a truth table, which is held in OMOD, ABS and NEG.

@family V_{,DUAL_}{shift}REV_B{size}
@says Shifts S1 ${direction} by S0 modulo $3, bringing in zeros.
D0.u$3 = S1.u$3 ${sign} (S0.u32 & ${top}U)

@family V_ASHRREV_I{size}
@says Shifts S1 right by S0 modulo $1, keeping its sign.
D0.i$1 = S1.i$1 >> (S0.u32 & ${top}U)

@family V_PRNG_B32
@says Gives the next pseudorandom number, by one step of a linear feedback shift register.
feedback = S0.b32[31] ? 0xc5U : 0U;
D0.b32 = (S0.b32 << 1) ^ feedback

// ---- Bits and fields ----

@family V_BFE_U32
@says Extracts a bit field of S2 bits from S0, from bit S1 up. Both counts are modulo 32.
D0.u32 = (S0.u32 >> S1[4 : 0]) & low_ones(0U, S2[4 : 0])

@family V_BFE_I32
@says Extracts a signed bit field of S2 bits from S0, from bit S1 up. Both counts are modulo 32.
D0.i32 = signext_from_bit(S0.i32 >> S1[4 : 0], S2[4 : 0])

@family V_BFI_B32
@says Inserts a bit field: takes each bit from S1 where S0 has a 1, and otherwise from S2.
mask = S0.b32;
D0.b32 = (mask & S1.b32) | (~mask & S2.b32)

@words alignment start unit
BIT  ; S2.u32[4 : 0]      ; bit S2 modulo 32
BYTE ; S2.u32[1 : 0] * 8U ; byte S2 modulo 4

@family V_ALIGN{alignment}_B32
@says Takes a word out of S0 above S1, from ${unit} up.
both = { S0.b32, S1.b32 };
D0.b32 = both >> (${start})

@family V_BCNT_U32_B32
@says Counts the set bits of S0, and adds S1.
D0.u32 = S1.u32 + count_ones(S0.b32)

@words mask-half lanes which
LO ; 31 : 0  ; low
HI ; 63 : 32 ; high

@family V_MBCNT_{mask-half}_U32_B32
@says Takes S0 as the ${which} half of a lane mask, counts its set bits for the lanes below this one, and adds S1.
below = low_ones(0ULL, 32'U(laneId));
D0.u32 = S1.u32 + count_ones(S0.b32 & below[${lanes}])

@family V_PERM_B32
@says Permutes bytes. Each byte of S2 selects one from S0 above S1, the sign of one of their halves, 0 or 0xff.
both = { S0.b32, S1.b32 };
selected = lambda(by) (
    filled = by < 12U ? both[by[1 : 0] * 16U + 15U] : by != 12U;
    by < 8U ? both[by[2 : 0] * 8U +: 8] : 8'B(filled.i1));
D0.b32 = { selected(S2[31 : 24]), selected(S2[23 : 16]), selected(S2[15 : 8]), selected(S2[7 : 0]) }

// ---- Bytes of pixels ----

@family V_LERP_U8
@says Averages four pairs of bytes. The lowest bit of each byte of S2 rounds that average up.
averages = 0U;
for i in 0 : 3 do
    averages[8 * i +: 8] = (S0[8 * i +: 8] + S1[8 * i +: 8] + S2.b32[8 * i]) >> 1
endfor;
D0.b32 = averages

@words sad-element last things
8  ; 3 ; four pairs of bytes
16 ; 1 ; two pairs of halves

@family V_SAD_U{sad-element}
@says Sums the absolute differences of ${things}, and adds S2.
sum = S2.u32;
for i in 0 : ${last} do
    a = S0[$1 * i +: $1].u$1;
    b = S1[$1 * i +: $1].u$1;
    sum += distance(a, b)
endfor;
D0.u32 = sum

@family V_SAD_U32
@says Adds the absolute difference of two unsigned words to S2.
D0.u32 = S2.u32 + distance(S0.u32, S1.u32)

@family V_SAD_HI_U8
@says Sums the absolute differences of four pairs of bytes, and adds that to the high half of S2.
sum = v_sad_u8(S0.b32, S1.b32, 0U);
D0.u32 = S2.u32 + (sum << 16)

@family V_MSAD_U8
@says Sums the absolute differences of four pairs of bytes, but for those whose byte of S1 is 0, and adds S2.
sum = S2.u32;
for i in 0 : 3 do
    reference = S1[8 * i +: 8];
    sum += reference == 0U ? 0U : distance(S0[8 * i +: 8], reference)
endfor;
D0.u32 = sum

@family V_{,M}QSAD_PK_U16_U8
@says Compares S1 with four windows of S0, a byte apart, and adds each sum of absolute differences to 16 bits of S2.

@family V_MQSAD_U32_U8
@says Compares S1 with four windows of S0, a byte apart, as V_MSAD_U8 does, and adds each sum to a word of S2.
sums = 128'0U;
for i in 0 : 3 do
    sums[32 * i +: 32] = v_msad_u8(S0[8 * i +: 32], S1.b32, S2[32 * i +: 32])
endfor;
D0.b128 = sums

@family V_SCREEN_PARTITION_4SE_B32
@says Tells which of four shader engines a small rectangle of the screen touches.
