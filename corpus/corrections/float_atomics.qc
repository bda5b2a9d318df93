// The texts of float atomics use the ALU's operators, whose rules are not the memory's.

@correction
@op @(DS|@(FLAT|GLOBAL|BUFFER)_ATOMIC)_?(PK_)ADD_?(RTN_)@(F16|BF16|F32|F64)
@reason The sum is always rounded to nearest even and a NaN is always quieted. Outside LDS, MODE does not decide
@reason about denormals either.
@evidence prose: the chapter on float memory atomics
@witness rdna4:DS_ADD_F32 MODE=0xf1 MEM[0]=0x3f800000 DATA=0x33000000 => MEM[0]=0x3f800000
@witness rdna4:GLOBAL_ATOMIC_ADD_F32 MODE=0 MEM[0]=1 DATA=0x2 => MEM[0]=0x3 D0=0x1
@witness rdna3.5:GLOBAL_ATOMIC_ADD_F32 MEM[0]=1 DATA=0x2 => MEM[0]=0x0 D0=0x1
@witness cdna4:GLOBAL_ATOMIC_PK_ADD_BF16 MODE=0xff MEM[0]=0x3f813f80 DATA=0x3b803b80 => MEM[0]=0x3f823f80
@replaces 6292aca894 c4601ed5c7 823995c5ff 9003362cc3 5fcb82996b 0ad6731aa5 3fd9dfb610 9d0627e5ed f1e5a6d9e2
@replaces bc20611e46 b081bb4edd b9716f84eb 9cdb1418c8
update_floats(atomic_sum)

@correction
@isa gfx10 gfx11 cdna
@op @(DS|@(FLAT|GLOBAL|BUFFER)_ATOMIC)_MIN_?(RTN_)F@(32|64) @(FLAT|GLOBAL|BUFFER)_ATOMIC_FMIN?(_X2)
@reason A plain comparison keeps a quiet NaN that is in memory, ignores a signalling one that is sent, and takes the
@reason two zeros for equal.
@evidence prose: the chapter on float memory atomics
@witness rdna3.5:DS_MIN_F32 MEM[0]=0x7fc00000 DATA=2.0 => MEM[0]=0x40000000
@witness cdna4:DS_MIN_F32 MEM[0]=0 DATA=-0.0 => MEM[0]=0x80000000
@replaces e66a64cf66 412f43d384 660e4cb6d7 b7ea16915e 158d359701 19f1489440 4b7b7a5ea8 f2394c4b00
update_floats(lambda(old, data) (atomic_extreme(old, data, 1'0U)))

@correction
@isa gfx10 gfx11 cdna
@op @(DS|@(FLAT|GLOBAL|BUFFER)_ATOMIC)_MAX_?(RTN_)F@(32|64) @(FLAT|GLOBAL|BUFFER)_ATOMIC_FMAX?(_X2)
@reason As for the minimum: NaNs and the two zeros have an order that a plain comparison does not give.
@evidence prose: the chapter on float memory atomics
@witness rdna3:GLOBAL_ATOMIC_MAX_F32 MEM[0]=0x3f800000 DATA=0x7f800001 => MEM[0]=0x7fc00001
@witness cdna4:DS_MAX_F32 MODE=0 MEM[0]=0xbf800000 DATA=0x1 => MEM[0]=0x1
@replaces 00d9bd7ffb 896451b232 7ba0e65c13 fbe5b9b2a4 aff650bb22 c441955188 a8cd7eba8f 5a9c10b9ec
update_floats(lambda(old, data) (atomic_extreme(old, data, 1'1U)))

@correction
@op @(DS|@(FLAT|GLOBAL|BUFFER)_ATOMIC)_MIN_NUM_?(RTN_)F@(32|64)
@reason The old value is returned as it was. Only a DS instruction flushes, and then it flushes the value that it keeps.
@evidence prose: the chapter on float memory atomics
@witness rdna4:GLOBAL_ATOMIC_MIN_NUM_F32 MODE=0 MEM[0]=2 DATA=0x1 => MEM[0]=0x1 D0=0x2
@witness rdna4:DS_MIN_NUM_RTN_F32 MODE=0 MEM[0]=2 DATA=1.0 => MEM[0]=0x0 D0=0x2
@replaces b3d4938f9b 6b4f2f755e
update_floats(lambda(old, data) (atomic_extreme_number(old, data, 1'0U)))

@correction
@op @(DS|@(FLAT|GLOBAL|BUFFER)_ATOMIC)_MAX_NUM_?(RTN_)F@(32|64)
@reason As for the minimum: only a DS instruction flushes.
@evidence prose: the chapter on float memory atomics
@witness rdna4:GLOBAL_ATOMIC_MAX_NUM_F32 MODE=0 MEM[0]=1 DATA=0x2 => MEM[0]=0x2 D0=0x1
@replaces 91e183a1e9 426fe4ade4
update_floats(lambda(old, data) (atomic_extreme_number(old, data, 1'1U)))

@correction
@op DS_CMPSTORE_?(RTN_)F@(32|64)
@reason Where inputs are flushed, so is the value that stays in memory.
@evidence prose: the chapter on float memory atomics
@witness rdna3.5:DS_CMPSTORE_RTN_F32 MODE=0 MEM[0]=5 DATA=1.0 DATA2=2.0 => MEM[0]=0x0 D0=0x5
@replaces 554708e92c 8b3b872dcb ea10ed1da9
update_floats(lambda(old, data) (atomic_swap_if_equal(old, data, DATA2[0 +: width(old)])))

@correction
@op DS_CMPST_?(RTN_)F@(32|64)
@reason Where inputs are flushed, so is the value that stays in memory.
@evidence prose: the chapter on float memory atomics
@witness cdna4:DS_CMPST_RTN_F32 MODE=0 MEM[0]=5 DATA=1.0 DATA2=2.0 => MEM[0]=0x0 D0=0x5
@replaces c765c42b28 4073b11585
update_floats(lambda(old, data) (atomic_swap_if_equal(old, DATA2[0 +: width(old)], data)))

@correction
@op @(FLAT|GLOBAL|BUFFER)_ATOMIC_CMPSWAP_F32 @(FLAT|GLOBAL|BUFFER)_ATOMIC_FCMPSWAP?(_X2)
@reason Where inputs are flushed, so is the value that stays in memory.
@evidence prose: the chapter on float memory atomics
@witness rdna3.5:GLOBAL_ATOMIC_CMPSWAP_F32 MODE=0 MEM[0]=5 DATA=0x400000003f800000 => MEM[0]=0x0 D0=0x5
@replaces 3cb218a682 2e17c7e1d6
update_floats(lambda(old, data) (atomic_swap_if_equal(old, data, DATA[width(old) +: width(old)])))
