// Corrections of the vISA pages. docs/visa.md lists the misprints.

@correction
@isa visa
@op CBIT.*
@reason The text stores what is left of the source, which is always 0, and not the count.
@evidence prose
@witness CBIT.ud S0=0xf1 => D0=5
@replaces 795b7d4301 none
dst[laneId] = count_ones(src0[laneId])

@correction
@isa visa
@op LZD.*
@reason The result is stored under an index that is never defined.
@evidence prose
@witness LZD.ud S0=0 => D0=32
@replaces 4f75a199b2 none
dst[laneId] = leading_zeros(src0[laneId])

@correction
@isa visa
@op FBH.d
@reason The top bit is compared in its place with the sign as 0 or 1, so a negative number counts nothing.
@evidence prose
@witness FBH.d S0=0xfffffff0 => D0=28
@replaces 8a1bd71954 none
dst[laneId] = leading_signs(src0[laneId])

@correction
@isa visa
@op FBL.*
@reason A closing brace is missing.
@evidence prose
@witness FBL.ud S0=8 => D0=3
@replaces 9c9b254828 none
dst[laneId] = lowest_set_bit(src0[laneId])

@correction
@isa visa
@op BFE.ud
@reason The masks of the width and the offset lack their 0x.
@evidence inferred
@witness BFE.ud S0=4 S1=8 S2=0xf00 => D0=15
@replaces 00714d4501 none
dst[laneId] = bit_field(src2[laneId], src1[laneId], src0[laneId])

@correction
@isa visa
@op BFE.d
@reason The field is not sign-extended as the notes say, and the masks lack their 0x.
@evidence prose
@witness BFE.d S0=4 S1=8 S2=0xf00 => D0=0xffffffff
@replaces 00714d4501 none
dst[laneId] = bit_field(src2[laneId], src1[laneId], src0[laneId])

@correction
@isa visa
@op BFI.*
@reason The masks of the width and the offset lack their 0x.
@evidence inferred
@witness BFI.ud S0=4 S1=8 S2=0xff S3=1 => D0=0xf01
@replaces 85bd6e77c3 none
dst[laneId] = with_bit_field(src3[laneId], src2[laneId], src1[laneId], src0[laneId])

@correction
@isa visa
@op SHL.*
@reason The text shifts by the whole count, where the notes take its low 5 or 6 bits.
@evidence prose
@witness SHL.ud S0=1 S1=33 => D0=2
@replaces ab905aff8f none
dst[laneId] = shifted_left(src0[laneId], src1[laneId])

@correction
@isa visa
@op SHR.*
@reason The text shifts by the whole count, where the notes take its low 5 or 6 bits.
@evidence prose
@witness SHR.ud S0=4 S1=33 => D0=2
@replaces 480c038737 none
dst[laneId] = bits(src0[laneId]) >> shift_count(src1[laneId])

@correction
@isa visa
@op ASR.*
@reason The text shifts by the whole count, where the notes take its low 5 or 6 bits.
@evidence prose
@witness ASR.d S0=-4 S1=33 => D0=0xfffffffe
@replaces 480c038737 none
dst[laneId] = src0[laneId] >> shift_count(src1[laneId])

@correction
@isa visa
@op ROL.*
@except ROL.u[wdq]
@reason The right shift of a signed source brings in its sign, and a narrow source is not cut to its own width.
@evidence prose
@witness ROL.d S0=0x80000000 S1=1 => D0=1
@replaces 8543904549 none
dst[laneId] = rotated_right(src0[laneId], -src1[laneId])

@correction
@isa visa
@op ROR.*
@except ROR.u[wdq]
@reason The right shift of a signed source brings in its sign, and a narrow source is not cut to its own width.
@evidence prose
@witness ROR.d S0=0x80000000 S1=1 => D0=0x40000000
@replaces 6afe11b0ff none
dst[laneId] = rotated_right(src0[laneId], src1[laneId])

@correction
@isa visa
@op MUL.*
@reason The result is stored under an index that is never defined.
@evidence prose
@witness MUL.d S0=-3 S1=5 => D0=0xfffffff1
@replaces b663707ad1 none
dst[laneId] = src0[laneId] * src1[laneId]

@correction
@isa visa
@op MOD.*
@reason The result is stored under an index that is never defined.
@evidence prose
@witness MOD.d S0=-7 S1=2 => D0=0xffffffff
@replaces a3e5467c92 none
dst[laneId] = src0[laneId] % src1[laneId]

@correction
@isa visa
@op MAD.*
@reason The result is stored under an index that is never defined. A float result is rounded once, since the notes promise the hardware's fused instruction.
@evidence prose
@witness MAD.f S0=0x3f800001 S1=0x3f800001 S2=0xbf800002 => D0=0x28800000
@replaces 63d0d9967b none
dst[laneId] = multiply_add(src0[laneId], src1[laneId], src2[laneId])

@correction
@isa visa
@op MULH.*
@reason The choice of the high half is a remark that has lost its slashes, and the index of the result is never defined.
@evidence prose
@witness MULH.ud S0=0xffffffff S1=4 => D0=3
@replaces 4a6af719f6 none
dst[laneId] = high_product(src0[laneId], src1[laneId])

@correction
@isa visa
@op SUBB.*
@reason The loop takes every second channel, and leaves the others unwritten.
@evidence prose
@witness SUBB.ud laneId=1 S0=1 S1=2 => D0=0xffffffff VCC=2
@replaces 6af4954d45 none
dst[laneId] = src0[laneId] - src1[laneId];
borrow[laneId] = src0[laneId] < src1[laneId]

@correction
@isa visa
@op SIN.*
@reason The loop takes every second channel, and leaves the others unwritten.
@evidence prose
@witness SIN.f laneId=1 S0=0x3fc90fdb => D0=0x3f800000
@replaces 6b120937f2 none
dst[laneId] = sin(src0[laneId])

@correction
@isa visa
@op SQRT.* SQRTM.*
@reason The loop takes every second channel, and leaves the others unwritten.
@evidence prose
@witness SQRT.f laneId=1 S0=4.0 => D0=0x40000000
@witness SQRTM.f laneId=1 S0=4.0 => D0=0x40000000
@replaces c9479dcdaf 2f01d5e42e none
dst[laneId] = sqrt(src0[laneId])

@correction
@isa visa
@op RNDE.*
@reason Adding 1 to a floor of -1 loses the sign of a zero result.
@evidence inferred
@witness RNDE.f S0=-0.25 => D0=0x80000000
@replaces d2ec61c4fc none
dst[laneId] = integral(src0[laneId], NEAREST)

@correction
@isa visa
@op RNDZ.*
@reason Adding 1 to a floor of -1 loses the sign of a zero result.
@evidence inferred
@witness RNDZ.f S0=-0.25 => D0=0x80000000
@replaces d92664253c none
dst[laneId] = trunc(src0[laneId])

@correction
@isa visa
@op CMP.*
@reason A closing brace is missing, and the second source has lost its digit.
@evidence prose
@witness CMP.lt.d S0=-1 S1=0 => D0=0xffffffff
@witness CMP.lt.bool.f S0=1.0 S1=2.0 => D0=1
@replaces d9afce2ce7 none
dst[laneId] = as(RESULT_TYPE, relation(src0[laneId], src1[laneId]) ? -1 : 0)

@correction
@isa visa
@op MIN_MAX.min.*
@reason The text names both functions at once.
@evidence prose
@witness MIN_MAX.min.d S0=-1 S1=0 => D0=0xffffffff
@replaces bf7623da55 none
dst[laneId] = least_of(src0[laneId], src1[laneId])

@correction
@isa visa
@op MIN_MAX.max.*
@reason The text names both functions at once.
@evidence prose
@witness MIN_MAX.max.f S0=0x7fc00000 S1=1.0 => D0=0x3f800000
@replaces bf7623da55 none
dst[laneId] = greatest_of(src0[laneId], src1[laneId])

@correction
@isa visa
@op INVM.*
@reason The three classes that set the predicate are written as a quotient. The first approximation is not specified.
@evidence prose
@witness INVM.f S0=1.0 S1=0.0 => D0=0x7f800000 VCC=1
@replaces a31f5d4eed none
quotient = src0[laneId] / src1[laneId];
dst[laneId] = quotient;
preddst[laneId] = is_special(quotient)

@correction
@isa visa
@op RSQTM.*
@reason The three classes that set the predicate are written as a quotient. The first approximation is not specified.
@evidence prose
@witness RSQTM.f S0=4.0 => D0=0x3f000000 VCC=0
@replaces f51930ba6e none
inverse = power_of_two(src0[laneId], 0) / sqrt(src0[laneId]);
dst[laneId] = inverse;
preddst[laneId] = is_special(inverse)

@correction
@isa visa
@op DP4A.d DP4A.ud.d
@reason The text takes the bytes of a signed source as unsigned.
@evidence inferred
@witness DP4A.d S0=0 S1=0xff S2=2 => D0=0xfffffffe
@replaces 7fd039eefe none
sum = src0[laneId];
for index in 0 : 3 do
    sum += byte_of(src1[laneId], index) * byte_of(src2[laneId], index)
endfor;
dst[laneId] = sum

@correction
@isa visa
@op SAD2.*
@assumes the odd channels, which the page leaves undefined, keep their values
@reason The loop takes every channel, where the description takes pairs.
@evidence prose
@witness SAD2.ub S0=1 S1=4 S0[1]=9 S1[1]=2 => D0=10
@replaces 93994d5a4e none
if !laneId[0] then
    dst[laneId] = abs(src0[laneId] - src1[laneId]) + abs(src0[laneId + 1] - src1[laneId + 1])
endif

@correction
@isa visa
@op SAD2ADD.*
@assumes the odd channels, which the page leaves undefined, keep their values
@reason The text also writes the next channel's element, and qcode runs each channel by itself.
@evidence prose
@witness SAD2ADD.ub S0=1 S1=4 S0[1]=9 S1[1]=2 S2=100 => D0=110
@replaces f5384000f9 none
if !laneId[0] then
    dst[laneId] = abs(src0[laneId] - src1[laneId]) + abs(src0[laneId + 1] - src1[laneId + 1]) + src2[laneId]
endif

@correction
@isa visa
@op PLANE.*
@reason A closing brace is missing, and channels 8 to 15 index past their eight elements.
@evidence prose
@witness PLANE.f S0=2.0 S0[1]=3.0 S0[3]=1.0 S1=1.0 S1[8]=2.0 => D0=0x41100000
@replaces 8006a845f8 none
if laneId < 16U then
    place = laneId + (laneId & 8U);
    dst[laneId] = src0[0] * src1[place] + src0[1] * src1[place + 8U] + src0[3]
endif

@correction
@isa visa
@op DPAS?(W).*
@reason The page gives an outline among its prose.
@evidence prose
@witness DPAS.s8.u8 S0=1 S1=0x02ff S2=0x0403 => D0=6
@witness DPASW.hf.hf S0=1.0 S1=0x4000 S2=0x4200 => D0=0x40e00000
@replaces none
dst[laneId] = systolic_sum(src0[laneId])
