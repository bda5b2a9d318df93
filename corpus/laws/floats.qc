// Comparisons, and floats against IEEE 754. Which NaN comes out is the hardware's choice, so NaNs are left out
// wherever one would be the result. A law with no text takes that of the instruction's family in the core models.

@law comparison
@says a comparison is what its name says
@match [SV]_CMP_[A-Z]{1,3}_[FIU](16|32|64)

@law class
@says a class test agrees with IEEE 754
@match V_CMP_CLASS_F..

@law class
@isa rdna
@says a class test agrees with IEEE 754
@match V_CMPX_CLASS_F..

@law rounding
@says rounding to an integer agrees with IEEE 754
@match [SV]_(TRUNC|CEIL|FLOOR|RNDNE)_(F..)
@given !isNAN(S0.$2)
D0.$2 = law_$1(S0.$2)

@law fraction
@says a fractional part is less than 1
@match V_FRACT_(F..)
text_of($0);
if D0.$1 == 1.0 then
    D0.$1 = as(D0.$1, bits(D0.$1) - 1U)
endif

@law arithmetic
@says a float sum, difference or product is IEEE 754's
@match V_(ADD|SUB|MUL)_F..

@law fused
@says FMA rounds once
@match V_FMAC?_F..

@law extreme
@says of two unequal numbers, MIN gives the lower and MAX the higher
@match V_(MIN|MAX)(_NUM|IMUM)?_(F..)
@given S0.$3 <> S1.$3
D0.$3 = law_$1(S0.$3, S1.$3)

@law extreme
@says a choice among three unequal numbers is what its name says
@match V_(MIN3|MAX3|MED3|MINMAX|MAXMIN)(_NUM)?_(F..)
@given S0.$3 <> S1.$3 && S0.$3 <> S2.$3 && S1.$3 <> S2.$3
D0.$3 = law_$1(S0.$3, S1.$3, S2.$3)

@law operand-order
@says MIN and MAX of numbers do not depend on the order of their operands, since another order gives the second value
@match [SV]_(MIN|MAX)(_NUM|IMUM)?_(F..)
@given !isNAN(S0.$3) && !isNAN(S1.$3)
D0.$3 = $0(S1.$3, S0.$3)

// An exchange and a rotation generate every order.
@law operand-order
@says MED3, MIN3 and MAX3 of numbers do not depend on the order of their operands, since another order gives the second value
@match V_(MED|MIN|MAX)(IMUM)?3(_NUM)?_(F..)
@given !isNAN(S0.$4) && !isNAN(S1.$4) && !isNAN(S2.$4)
exchanged = $0(S1.$4, S0.$4, S2.$4);
D0.$4 = bits(exchanged) != bits($0(S0.$4, S1.$4, S2.$4)) ? exchanged : $0(S1.$4, S2.$4, S0.$4)
