// Integer instructions whose names say all that they do. A law with no text takes that of the instruction's family
// in the core models.

@law bitwise
@says a scalar bitwise instruction does what its name says, and sets SCC unless the result is zero
@match S_(N?AND|N?OR|XN?OR|(AND|OR)(_NOT1|N2))_B(32|64)

@law bitwise
@says a vector bitwise instruction does what its name says
@match V_(AND|OR|XN?OR)_B(16|32)

@law save-exec
@says SAVEEXEC keeps the old EXEC, combines it as the name says, and sets SCC unless the new one is zero
@match S_(.*)_SAVEEXEC_B(32|64)

@law shift
@says a scalar shift takes its count modulo the width, and sets SCC unless the result is zero
@match S_(LSHL|LSHR|ASHR)_([BI](32|64))

@law shift
@says a REV shift moves its second operand by the first, modulo the width
@match V_(LSHL|LSHR|ASHR)REV_([BI](16|32|64))

@law arithmetic
@says an integer sum, difference, product, minimum or maximum is what its name says
@match V_(ADD|SUB|MUL_LO|MIN|MAX)(_NC)?_([IU](16|32))

@law arithmetic
@says a choice among three integers is what its name says
@match V_(MIN3|MAX3|MED3|MINMAX|MAXMIN)_([IU](16|32))

@law carry
@says the carry is bit 32 of the exact result
@match V_(ADD|SUB)(_CO|_CO_CI|[BC]_CO)_U32|S_(ADD|SUB)(_CO|_CO_CI|[BC])?_U32

@law signed-overflow
@says SCC tells whether the exact result fits in 32 signed bits
@match S_(ADD|SUB)(_CO)?_I32

// Register 1 is MODE, all of whose bits can be read back.
@law register-field
@says writing a field of a hardware register leaves its other bits alone
@op S_SETREG_*
@given SIMM16[5 : 0] == 1U
before = MODE.u32;
inside = 32'U(((2ULL << SIMM16[15 : 11]) - 1ULL) << SIMM16[10 : 6]);
text_of($0);
MODE = (MODE.u32 & inside) | (before & ~inside)
