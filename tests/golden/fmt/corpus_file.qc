@define
@isa  rdna
halve=lambda(x)(x>>1U)

@table aliases
V_ONE   V_OTHER

@encoding
S0=SRC0
