// Instructions that are another form of a plain one.

@law reversed
@says a REV form is the plain form with its operands exchanged
@match V_(SUBB?)REV(.*_([FU][0-9]+))
plain = lambda(S0, S1) (text_of(v_$1$2));
plain(S1.$3, S0.$3)

@law cmpx
@isa rdna
@says CMPX tests what CMP does
@match V_CMPX_(.*)
test = lambda(D0) (text_of(v_cmp_$1); D0.u64[laneId]);
EXEC.u64[laneId] = test(0ULL)

@law cmpx
@isa cdna
@says CMPX tests what CMP does
@match V_CMPX_(.*)
text_of(v_cmp_$1);
EXEC.u64[laneId] = D0.u64[laneId]

@law packed
@says a packed form is the plain form twice
@match V_PK_(ADD|SUB|MUL|MUL_LO|MIN|MAX|MIN_NUM|MAX_NUM|MINIMUM|MAXIMUM|....REV)_([BFIU](16|32))
low = v_$1_$2(S0[0 +: $3].$2, S1[0 +: $3].$2).$2;
high = v_$1_$2(S0[$3 +: $3].$2, S1[$3 +: $3].$2).$2;
D0[0 +: 2 * $3] = { high, low }

@law packed
@says a packed form is the plain form twice
@match V_PK_(ADD|SUB)_([IU]16)
low = v_$1_nc_$2(S0[15 : 0].$2, S1[15 : 0].$2).$2;
high = v_$1_nc_$2(S0[31 : 16].$2, S1[31 : 16].$2).$2;
D0.b32 = { high, low }

@law packed
@says a packed form is the plain form twice
@match V_PK_(FMA|MAD)_([FIU](16|32))
low = v_$1_$2(S0[0 +: $3].$2, S1[0 +: $3].$2, S2[0 +: $3].$2).$2;
high = v_$1_$2(S0[$3 +: $3].$2, S1[$3 +: $3].$2, S2[$3 +: $3].$2).$2;
D0[0 +: 2 * $3] = { high, low }

@law dual
@says a dual or pseudo-scalar form is the plain form
@match V_(DUAL|S)_(.*)
text_of(v_$2)

@law scalar
@says the scalar form agrees with the vector form
@format SOP1 SOP2
@match S_(.*_F(16|32)|CVT_F32_[IU]32)
text_of(v_$1)

// SCC is left as the instruction's own text has it.
@law scalar
@says the scalar form agrees with the vector form
@match S_((MIN|MAX|MUL_HI|BFM)_([BIU]32))
text_of($0);
D0.$3 = v_$1(S0.$3, S1.$3)

@law scalar
@says the scalar form agrees with the vector form
@match S_((NOT|CTZ_I32|CLZ_I32|CLS)_([BIU]32))
text_of($0);
D0.b32 = v_$1(S0.$3)
