// Integer instructions whose names say all that they do.

@law bitwise
@says a scalar bitwise instruction does what its name says, and sets SCC unless the result is zero
@match S_(N?AND|N?OR|XN?OR|(AND|OR)(_NOT1|N2))_B(32|64)
D0.u$4 = law_$1(S0.u$4, S1.u$4);
SCC = D0.u$4 != 0U

@law bitwise
@says a vector bitwise instruction does what its name says
@match V_(AND|OR|XN?OR)_B(16|32)
D0.u$2 = law_$1(S0.u$2, S1.u$2)

@law save-exec
@says SAVEEXEC keeps the old EXEC, combines it as the name says, and sets SCC unless the new one is zero
@match S_(.*)_SAVEEXEC_B(32|64)
before = EXEC.u$2;
EXEC.u$2 = law_$1(S0.u$2, before);
D0.u$2 = before;
SCC = EXEC.u$2 != 0U

@law shift
@says a scalar shift takes its count modulo the width, and sets SCC unless the result is zero
@match S_(LSHL|LSHR|ASHR)_([BI](32|64))
D0.$2 = law_$1(S0.$2, S1.u32 & ($3U - 1U));
SCC = D0.$2 != 0

@law shift
@says a REV shift moves its second operand by the first, modulo the width
@match V_(LSHL|LSHR|ASHR)REV_([BI](16|32|64))
D0.$2 = law_$1(S1.$2, S0[5 : 0] & ($3U - 1U))

@law arithmetic
@says an integer sum, difference, product, minimum or maximum is what its name says
@match V_(ADD|SUB|MUL_LO|MIN|MAX)(_NC)?_([IU](16|32))
D0.$3 = law_$1(S0.$3, S1.$3)

@law arithmetic
@says a choice among three integers is what its name says
@match V_(MIN3|MAX3|MED3|MINMAX|MAXMIN)_([IU](16|32))
D0.$2 = law_$1(S0.$2, S1.$2, S2.$2)

@law carry
@says the carry is bit 32 of the exact result
@match V_(ADD|SUB)_CO_U32
exact = law_$1(64'U(S0.u32), 64'U(S1.u32));
VCC.u64[laneId] = exact[32];
D0.u32 = exact.u32

@law carry
@says the carry is bit 32 of the exact result
@match V_(ADD|SUB)(_CO_CI|[BC]_CO)_U32
exact = law_$1(law_$1(64'U(S0.u32), 64'U(S1.u32)), 64'U(VCC.u64[laneId]));
VCC.u64[laneId] = exact[32];
D0.u32 = exact.u32

@law carry
@says the carry is bit 32 of the exact result
@match S_(ADD|SUB)(_CO)?_U32
exact = law_$1(64'U(S0.u32), 64'U(S1.u32));
SCC = exact[32];
D0.u32 = exact.u32

@law carry
@says the carry is bit 32 of the exact result
@match S_(ADD|SUB)(_CO_CI|[BC])_U32
exact = law_$1(law_$1(64'U(S0.u32), 64'U(S1.u32)), 64'U(SCC));
SCC = exact[32];
D0.u32 = exact.u32

@law signed-overflow
@says SCC tells whether the exact result fits in 32 signed bits
@match S_(ADD|SUB)(_CO)?_I32
exact = law_$1(64'I(S0.i32), 64'I(S1.i32));
SCC = exact[32] != exact[31];
D0.u32 = exact.u32

// Register 1 is MODE, all of whose bits can be read back.
@law register-field
@says writing a field of a hardware register leaves its other bits alone
@op S_SETREG_*
@given SIMM16[5 : 0] == 1U
before = MODE.u32;
inside = 32'U(((2ULL << SIMM16[15 : 11]) - 1ULL) << SIMM16[10 : 6]);
text_of($0);
MODE = (MODE.u32 & inside) | (before & ~inside)
