// What the description and the notes of each vISA page say, for every enabled channel. The page's semantics must agree.

@law sum
@isa visa
@op ADD.* ADDR_ADD.*
@says ADD is the sum of its sources
dst[laneId] = src0[laneId] + src1[laneId]

@law sum
@isa visa
@op ADD3.*
@says ADD3 is the sum of its sources
dst[laneId] = src0[laneId] + src1[laneId] + src2[laneId]

@law overflow
@isa visa
@op ADD3O.*
@says the overflow bit tells whether the exact sum fits the result
sum = src0[laneId] + src1[laneId] + src2[laneId];
dst[laneId] = sum;
P[laneId] = !fits_in(RESULT_TYPE, sum)

@law carry
@isa visa
@op ADDC.*
@says a sum carries just if it wraps to less than a source
dst[laneId] = src0[laneId] + src1[laneId];
carry[laneId] = src0[laneId] + src1[laneId] < src0[laneId]

@law borrow
@isa visa
@op SUBB.*
@says a difference borrows just if the exact one is negative
dst[laneId] = src0[laneId] - src1[laneId];
borrow[laneId] = exact(src0[laneId] - src1[laneId]) < 0

@law average
@isa visa
@op AVG.*
@says an average is half of the exact sum, rounded up
dst[laneId] = (src0[laneId] | src1[laneId]) - ((src0[laneId] ^ src1[laneId]) >> 1)

@law product
@isa visa
@op MUL.*
@says MUL is the product of its sources
dst[laneId] = src0[laneId] * src1[laneId]

@law product
@isa visa
@op MULH.*
@says MULH is the high half of the product
dst[laneId] = high_product(src0[laneId], src1[laneId])

@law product
@isa visa
@op MAD.*
@says MAD adds its third source to the product of the others
dst[laneId] = multiply_add(src0[laneId], src1[laneId], src2[laneId])

@law product
@isa visa
@op MADW.*
@says MADW adds its third source to the whole product of the others
dst[laneId] = src2[laneId] + src0[laneId] * src1[laneId]

@law quotient
@isa visa
@op DIV.* DIVM.*
@says a division gives the quotient of its sources
dst[laneId] = src0[laneId] / src1[laneId]

@law quotient
@isa visa
@op MOD.*
@says MOD gives the remainder of a division
dst[laneId] = src0[laneId] % src1[laneId]

@law quotient
@isa visa
@op INV.*
@says INV is one over its source
dst[laneId] = power_of_two(src0[laneId], 0) / src0[laneId]

@law root
@isa visa
@op SQRT.* SQRTM.*
@says a square root is what its name says
dst[laneId] = sqrt(src0[laneId])

@law root
@isa visa
@op RSQRT.*
@says RSQRT is one over the square root
dst[laneId] = power_of_two(src0[laneId], 0) / sqrt(src0[laneId])

@law function
@isa visa
@op @(SIN|COS).*
@match (SIN|COS)\..*
@says a sine or a cosine is what its name says
dst[laneId] = $1(src0[laneId])

@law function
@isa visa
@op @(EXP|LOG).*
@match (EXP|LOG)\..*
@says EXP and LOG have the base 2
dst[laneId] = $12(src0[laneId])

@law function
@isa visa
@op POW.*
@says POW raises its first source to the second
dst[laneId] = real_power(src0[laneId], src1[laneId])

@law interpolation
@isa visa
@op LRP.*
@says LRP weighs its other sources by the first, and by one less the first
weight = src0[laneId];
dst[laneId] = src1[laneId] * weight + src2[laneId] * (1.0F - weight)

@law fraction
@isa visa
@op FRC.*
@says FRC is what rounding down takes away
dst[laneId] = fract(src0[laneId])

@law rounding
@isa visa
@op RNDD.*
@says RNDD rounds down as IEEE 754 does
dst[laneId] = integral(src0[laneId], DOWNWARD)

@law rounding
@isa visa
@op RNDU.*
@says RNDU rounds up as IEEE 754 does
dst[laneId] = integral(src0[laneId], UPWARD)

@law rounding
@isa visa
@op RNDE.*
@says RNDE rounds to even as IEEE 754 does
dst[laneId] = integral(src0[laneId], NEAREST)

@law rounding
@isa visa
@op RNDZ.*
@says RNDZ rounds toward zero as IEEE 754 does
dst[laneId] = integral(src0[laneId], TOWARD_ZERO)

@law bitwise
@isa visa
@op AND.*
@says AND is what its name says
dst[laneId] = src0[laneId] & src1[laneId]

@law bitwise
@isa visa
@op OR.*
@says OR is what its name says
dst[laneId] = src0[laneId] | src1[laneId]

@law bitwise
@isa visa
@op XOR.*
@says XOR is what its name says
dst[laneId] = src0[laneId] ^ src1[laneId]

@law bitwise
@isa visa
@op NOT.*
@says NOT is what its name says
dst[laneId] = ~src0[laneId]

@law bitwise
@isa visa
@op BFN.*
@says BFN looks each bit up in its table, with the first source lowest
result = RESULT_TYPE;
for bit in 0 : width(result) - 1 do
    result[bit] = BooleanFuncCtrl[{ src2[laneId][bit], src1[laneId][bit], src0[laneId][bit] }]
endfor;
dst[laneId] = result

@law shift
@isa visa
@op SHL.*
@says a shift takes the low 5 bits of its count, or 6 for a 64-bit result
dst[laneId] = shifted_left(src0[laneId], src1[laneId])

@law shift
@isa visa
@op SHR.* ASR.*
@says a shift takes the low 5 bits of its count, or 6 for a 64-bit result
dst[laneId] = src0[laneId] >> shift_count(src1[laneId])

@law rotation
@isa visa
@op ROL.*
@says a rotation only moves the bits of its source round
dst[laneId] = rotated_right(src0[laneId], -src1[laneId])

@law rotation
@isa visa
@op ROR.*
@says a rotation only moves the bits of its source round
dst[laneId] = rotated_right(src0[laneId], src1[laneId])

@law bit-field
@isa visa
@op BFE.*
@says an extracted field is extended as the result's type says
dst[laneId] = bit_field(src2[laneId], src1[laneId], src0[laneId])

@law bit-field
@isa visa
@op BFI.*
@says an inserted field changes only its own bits
dst[laneId] = with_bit_field(src3[laneId], src2[laneId], src1[laneId], src0[laneId])

@law reversal
@isa visa
@op BFREV.*
@says BFREV reverses the bits
dst[laneId] = src0[laneId][0 : 31]

@law count
@isa visa
@op CBIT.*
@says CBIT counts the bits that are set
dst[laneId] = count_ones(src0[laneId])

@law count
@isa visa
@op LZD.*
@says LZD counts the leading zeros
dst[laneId] = leading_zeros(src0[laneId])

@law count
@isa visa
@op FBH.*
@says FBH counts the leading copies of the sign, and gives -1 if there is nothing else
dst[laneId] = leading_signs(src0[laneId])

@law count
@isa visa
@op FBL.*
@says FBL counts the trailing zeros, and gives -1 for 0
dst[laneId] = lowest_set_bit(src0[laneId])

@law move
@isa visa
@op MOV.* MOVS.* FCVT.* SETP.*
@says a move converts its source to the result's type
dst[laneId] = src0[laneId]

@law choice
@isa visa
@op SEL.*
@says SEL takes its first source where the predicate is set
dst[laneId] = !Pred[laneId] ? src1[laneId] : src0[laneId]

@law choice
@isa visa
@op MIN_MAX.min.*
@says MIN is the lesser source
dst[laneId] = least_of(src0[laneId], src1[laneId])

@law choice
@isa visa
@op MIN_MAX.max.*
@says MAX is the greater source
dst[laneId] = greatest_of(src0[laneId], src1[laneId])

@law comparison
@isa visa
@op CMP.*
@says a comparison gives all ones where it holds, and otherwise zeros
dst[laneId] = as(RESULT_TYPE, -32'I(relation(src0[laneId], src1[laneId])))

@law dot-product
@isa visa
@op DP4A.*
@confidence medium
@says DP4A adds the products of four bytes, which have their operand's signedness
sum = src0[laneId];
for index in 0 : 3 do
    sum += byte_of(src1[laneId], index) * byte_of(src2[laneId], index)
endfor;
dst[laneId] = sum
