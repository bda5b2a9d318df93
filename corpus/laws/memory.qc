// Flat, global, scratch, buffer, image and LDS instructions agree. The integer atomics are each held to their family's text,
// which shows who is at fault. The rest are held to the global form, at their own address.

@law atomic
@says an atomic does what its name says, in every kind of memory
@match (DS|(FLAT|GLOBAL|BUFFER)_ATOMIC)_(ADD|SUB|RSUB|MIN|MAX|AND|OR|XOR|INC|DEC|SWAP|STOREXCHG|WRXCHG)(_RTN)?_([BIU](32|64))

@law atomic
@says an atomic does what its name says, in every kind of memory
@match (FLAT|GLOBAL|BUFFER)_ATOMIC_(ADD|SUB|[SU]MIN|[SU]MAX|AND|OR|XOR|INC|DEC|SWAP)(_X2)?

@law like-global
@isa rdna
@says a flat, scratch or buffer instruction does what the global one does
@match (FLAT|SCRATCH|BUFFER)_((LOAD|STORE)_(D16_(HI_)?)?[BIU][0-9]+|ATOMIC_(CMPSWAP.*|CSUB.*|SUB_CLAMP.*|.*F[0-9]+))
CalcGlobalAddr = lambda(lane, base) (LANE_ADDRESS);
text_of(global_$2)

@law like-global
@isa cdna
@says a flat, scratch or buffer instruction does what the global one does
@match (FLAT|SCRATCH|BUFFER)_((LOAD|STORE)_([SU]?BYTE|[SU]?SHORT|DWORD).*|ATOMIC_(CMPSWAP.*|.*F[0-9]+))
CalcGlobalAddr = lambda(lane, base, offset) (LANE_ADDRESS);
text_of(global_$2)

@law like-global
@isa rdna
@says an image atomic does what the global one does
@match IMAGE_ATOMIC_(SWAP|CMPSWAP|AND|OR|XOR)
CalcGlobalAddr = lambda(lane, base) (LANE_ADDRESS);
text_of(global_atomic_$1_b32)

@law like-global
@isa rdna
@says an image atomic does what the global one does
@match IMAGE_ATOMIC_(U?(ADD|SUB|INC|DEC|MIN|MAX))(_UINT)?
CalcGlobalAddr = lambda(lane, base) (LANE_ADDRESS);
text_of(global_atomic_$2_u32)

@law like-global
@isa rdna
@says an image atomic does what the global one does
@match IMAGE_ATOMIC_(S(MIN|MAX)|(MIN|MAX)_INT)
CalcGlobalAddr = lambda(lane, base) (LANE_ADDRESS);
text_of(global_atomic_$2$3_i32)

@law returning
@says an LDS atomic that returns the old value stores what the plain one does
@match DS_(MSKOR|CMPST|CMPSTORE|SUB_CLAMP)_RTN_(.*)|DS_(.*)_RTN_(B?F[0-9]+)
text_of(ds_$1$3_$2$4)
